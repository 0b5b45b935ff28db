// Stands in for your own code.

export const refunds: number[] = [];

export function findOrder(text: string): number | undefined {
  const number = text.match(/\d{1,9}/);
  return number ? Number(number[0]) : undefined;
}

export async function refund(order: number): Promise<string> {
  console.log(`Refunding order ${order}`);
  refunds.push(order);
  return `Order ${order} is refunded.`;
}
