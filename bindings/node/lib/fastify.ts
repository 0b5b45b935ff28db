import type { BridgeResponse, NodeRequest } from "./hosts.js";

/** What the plugin uses of a Fastify instance. */
export interface FastifyHost {
  removeAllContentTypeParsers(): unknown;
  addContentTypeParser(
    type: string,
    parser: (request: unknown, payload: unknown) => Promise<unknown>,
  ): unknown;
  all(
    path: string,
    handler: (request: { raw: NodeRequest }, reply: FastifyHostReply) => Promise<unknown>,
  ): unknown;
  addHook(name: "onClose", hook: () => Promise<void>): unknown;
}

interface FastifyHostReply {
  code(status: number): unknown;
  headers(values: Record<string, string>): unknown;
}

/** @internal */
export function mountOnFastify(
  app: FastifyHost,
  respond: (request: NodeRequest) => Promise<BridgeResponse>,
  close: () => Promise<unknown>,
): void {
  // The signature is of the raw body, so it is left unread. Fastify keeps a plugin's parsers to that plugin.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", async () => undefined);
  app.all("/", async (request, reply) => {
    const { status, headers, body } = await respond(request.raw);
    reply.code(status);
    reply.headers(headers);
    return body;
  });
  app.addHook("onClose", async () => void (await close()));
}
