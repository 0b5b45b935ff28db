// Reads the requests of `node:http` and of the Fetch API.

import type { CoreBridge, CoreRequest } from "./addon-types.js";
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
  /** The body, as JSON text. */
  body: string;
}

const UNVERIFIABLE =
  "The request's body was read before the bridge got it, so its signature cannot be checked.";

export const isFetchRequest = (request: NodeRequest | Request): request is Request => "bodyUsed" in request;

export const queryOf = ({ url }: NodeRequest | Request): string => /\?([^#]*)/.exec(url ?? "")?.[1] ?? "";

/** @throws {NovuError} Of kind `config`, if the raw body is gone. */
export async function readRequest(request: NodeRequest | Request, bridge: CoreBridge): Promise<CoreRequest> {
  const isFetch = isFetchRequest(request);
  const header = (name: string) => (isFetch ? request.headers.get(name) : request.headers[name])?.toString();
  const length = Number(header("content-length")) || 0;
  const read = bridge.request(request.method ?? "", queryOf(request), header("novu-signature"), length);
  if (read.wantsMore()) {
    for await (const chunk of isFetch ? fetchBody(request) : nodeBody(request)) if (!read.push(chunk)) break;
  }
  // The sender of a refused body reads the refusal only once the rest is off its hands.
  if (!isFetch) request.resume?.();
  return read;
}

type Chunks = AsyncIterable<Uint8Array> | Uint8Array[];

function fetchBody(request: Request): Chunks {
  if (request.bodyUsed)
    throw configError(`${UNVERIFIABLE} Give the bridge \`request.clone()\`, made before reading it.`);
  return request.body ?? [];
}

export function nodeBody(request: NodeRequest & { rawBody?: unknown; body?: unknown }): Chunks {
  const kept = [request.rawBody, request.body].find(
    (body) => ArrayBuffer.isView(body) || typeof body === "string",
  );
  if (kept !== undefined) return [Buffer.from(kept as Uint8Array | string)];
  if (request.readableDidRead) {
    throw configError(
      `${UNVERIFIABLE} Mount the bridge's route before \`express.json()\`, or keep the bytes as \`req.rawBody\`. ` +
        "In Fastify, register `bridge.fastify`. In Next.js's Pages Router, set `bodyParser: false`.",
    );
  }
  return request.iterator({ destroyOnReturn: false });
}
