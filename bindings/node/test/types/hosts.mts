import { createServer } from "node:http";
import { Bridge } from "novu-agents";

const bridge = new Bridge({ agents: [], logger: console });
createServer(bridge.nodeHandler);
createServer(async (req, res) => {
  const { response } = await bridge.accept(req);
  res.writeHead(response.status, response.headers).end(response.body);
});
export const POST: (request: Request) => Promise<Response> = bridge.fetch;

declare module "novu-agents" {
  interface Locals {
    tenant?: string;
  }
}
bridge.use(async (ctx, next) => {
  ctx.locals.tenant satisfies string | undefined;
  await next();
});
