// Stands in for your own code.

export const refunds: number[] = [];

export function findOrder(text: string): number | undefined {
  const number = text.match(/\d{1,9}/);
  return number ? Number(number[0]) : undefined;
}

/** A real refund must first check that the order is this user's. `ctx.subscriber` says who that is. */
export async function refund(order: number): Promise<string> {
  console.log(`Refunding order ${order}`);
  refunds.push(order);
  return `Order ${order} is refunded.`;
}
