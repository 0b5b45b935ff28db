// Shares a route with Novu's workflows.

import { Readable } from "node:stream";
import { type BridgeResponse, isFetchRequest, type NodeRequest, nodeBody, queryOf } from "./hosts.js";

export type Fallback = (request: Request) => Response | PromiseLike<Response>;

/** These describe the bytes as the fallback held them. The host frames the text anew. */
const FRAMING = ["content-length", "content-encoding", "transfer-encoding"];

/** What a request asks for. As in the core, the last `action` counts, and each method has a default. */
export function actionOf(request: NodeRequest | Request): string {
  const named = new URLSearchParams(queryOf(request)).getAll("action").at(-1);
  return named ?? (request.method === "POST" ? "agent-event" : "health-check");
}

export function toFetchRequest(request: NodeRequest | Request): Request {
  if (isFetchRequest(request)) return request;
  const headers = new Headers();
  for (const [name, value] of Object.entries(request.headers)) {
    // HTTP/2's own headers, such as `:path`, are not the Fetch API's.
    if (value !== undefined && !name.startsWith(":")) headers.set(name, String(value));
  }
  // Express takes a mount's path out of `url`.
  const target = (request as { originalUrl?: string }).originalUrl ?? request.url ?? "/";
  const url = new URL("http://localhost");
  url.host = headers.get("host") ?? url.host;
  url.pathname = target.replace(/\?.*/s, "");
  url.search = queryOf(request);
  const method = request.method ?? "GET";
  const body =
    method === "GET" || method === "HEAD" ? null : Readable.toWeb(Readable.from(nodeBody(request)));
  return new Request(url, { method, headers, body, duplex: "half" });
}

/**
 * The fallback's response, with what the bridge has to add.
 * @param ask Gives the bridge's own answer to a `GET` of an action.
 */
export async function askFallback(
  fallback: Fallback,
  request: Request,
  ask: (action: string) => BridgeResponse,
): Promise<BridgeResponse> {
  const action = request.method === "GET" ? actionOf(request) : undefined;
  const response = await fallback(request);
  const headers = Object.fromEntries([...response.headers].filter(([name]) => !FRAMING.includes(name)));
  const theirs = { status: response.status, headers, body: await response.text() };
  if (action === "health-check") {
    const ours = ask(action);
    return ours.status === 200 && response.ok ? theirs : ours;
  }
  // A refusal stays one. A sync that found only the agents would delete the workflows.
  if (action !== "discover" || !response.ok) return theirs;
  const { agents } = JSON.parse(ask(action).body);
  return { ...theirs, body: JSON.stringify({ ...JSON.parse(theirs.body), agents }) };
}
