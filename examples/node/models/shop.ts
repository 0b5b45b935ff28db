// Stands in for your own code.

import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

const refunded = new Set<number>();

export async function lookUp(order: number): Promise<string> {
  return refunded.has(order) ? `Order ${order} was refunded.` : `Order ${order} has shipped.`;
}

export async function refund(order: number): Promise<string> {
  if (refunded.has(order)) return `Order ${order} cannot be refunded twice.`;
  refunded.add(order);
  return `Order ${order} is refunded.`;
}

export function listen(server: Server): void {
  server.listen(Number(process.env.PORT ?? 4000), process.env.HOST ?? "127.0.0.1", () => {
    console.log(`Listening on port ${(server.address() as AddressInfo).port}`);
  });
}
