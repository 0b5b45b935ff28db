// Reads the requests of `node:http` and of the Fetch API.

import { addon } from "./addon.js";
import type { CoreRequest } from "./addon-agents.js";
import { configError } from "./errors.js";

/** What the bridge uses of an `IncomingMessage` of `node:http`, which Express's request is too. */
export interface NodeRequest {
  readonly method?: string | undefined;
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly readableDidRead: boolean;
  iterator(options: { destroyOnReturn: boolean }): AsyncIterable<Uint8Array>;
  resume(): unknown;
}

/** What the bridge uses of a `ServerResponse` of `node:http`. */
export interface NodeResponse {
  readonly headersSent: boolean;
  writeHead(status: number, headers: Record<string, string>): unknown;
  end(body: string): unknown;
}

/** What to answer Novu, for `writeHead` and `end` or for `new Response(response.body, response)`. */
export interface BridgeResponse {
  /** The HTTP status. */
  status: number;
  /** The headers. */
  headers: Record<string, string>;
  /** JSON text. */
  body: string;
}

const SIGNATURE = "novu-signature";
const UNVERIFIABLE =
  "The request's body was read before the bridge got it, so its signature cannot be checked.";

/** @throws {NovuError} Of kind `config`, if the raw body is gone. */
export async function readRequest(request: NodeRequest | Request): Promise<CoreRequest> {
  const isFetch = "bodyUsed" in request;
  const signature = isFetch ? request.headers.get(SIGNATURE) : request.headers[SIGNATURE];
  return {
    method: request.method ?? "",
    query: /\?([^#]*)/.exec(request.url ?? "")?.[1] ?? "",
    signature: signature?.toString(),
    body: await (isFetch ? fetchBody(request) : nodeBody(request)),
  };
}

async function fetchBody(request: Request): Promise<Uint8Array> {
  if (request.bodyUsed)
    throw configError(`${UNVERIFIABLE} Give the bridge \`request.clone()\`, made before reading it.`);
  return request.body ? await collect(request.body) : new Uint8Array();
}

async function nodeBody(request: NodeRequest & { rawBody?: unknown; body?: unknown }): Promise<Uint8Array> {
  const kept = [request.rawBody, request.body].find(
    (body) => ArrayBuffer.isView(body) || typeof body === "string",
  );
  if (kept !== undefined) return Buffer.from(kept as Uint8Array | string);
  if (request.readableDidRead) {
    throw configError(
      `${UNVERIFIABLE} Mount the bridge's route before \`express.json()\`, or keep the bytes as \`req.rawBody\`. ` +
        "In Next.js's Pages Router, set `bodyParser: false`.",
    );
  }
  const body = await collect(request.iterator({ destroyOnReturn: false }));
  // The sender of too large a body reads the refusal only once the rest is off its hands.
  request.resume();
  return body;
}

/** Stops just past the limit, which is enough for the core to refuse it. */
async function collect(body: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const { DELIVERY_BYTES } = addon();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > DELIVERY_BYTES) break;
  }
  return Buffer.concat(chunks);
}
