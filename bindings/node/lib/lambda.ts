// Reads the HTTP events of AWS Lambda.

import { configError } from "./errors.js";

type Values<T> = { readonly [name: string]: T | undefined } | null | undefined;

/** What the bridge uses of an event from API Gateway, in either of its formats, or from a function URL. */
export interface LambdaEvent {
  readonly httpMethod?: string | undefined;
  readonly path?: string | undefined;
  readonly rawPath?: string | undefined;
  readonly rawQueryString?: string | undefined;
  readonly queryStringParameters?: Values<string>;
  readonly headers?: Values<string>;
  readonly requestContext?: unknown;
  readonly body?: string | null | undefined;
  readonly isBase64Encoded?: boolean | undefined;
}

/** What Lambda answers Novu with. */
export interface LambdaResponse {
  /** The HTTP status. */
  statusCode: number;
  /** The headers. */
  headers: Record<string, string>;
  /** The body, as JSON text. */
  body: string;
}

/** @internal */
export function fromLambda(event: LambdaEvent): Request {
  const method: unknown = event?.httpMethod ?? Object(event?.requestContext).http?.method;
  if (typeof method !== "string") {
    throw configError(
      "`lambdaHandler` takes the events of API Gateway and of function URLs, and this is neither.",
    );
  }
  const headers = new Headers(entries(event.headers));
  const url = new URL("https://localhost");
  url.host = headers.get("host") ?? url.host;
  url.pathname = event.rawPath ?? event.path ?? "/";
  url.search = event.rawQueryString ?? String(new URLSearchParams(entries(event.queryStringParameters)));
  const hasBody = event.body && method !== "GET" && method !== "HEAD";
  const body = hasBody ? Buffer.from(event.body, event.isBase64Encoded ? "base64" : "utf8") : null;
  return new Request(url, { method, headers, body });
}

function entries(values: Values<string>): [string, string][] {
  return Object.entries(values ?? {}).filter((entry): entry is [string, string] => entry[1] != null);
}
