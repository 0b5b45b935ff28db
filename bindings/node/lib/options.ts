import { configError } from "./errors.js";
import type { Logger } from "./logs.js";

/** The options of a client. Each has a default. */
export interface ClientOptions {
  /** The environment's secret key. The default is `NOVU_SECRET_KEY`. */
  secretKey?: string | undefined;
  /** Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region. */
  apiUrl?: string | undefined;
  /** Which of Novu's clouds to use, in place of `apiUrl`. */
  region?: "us" | "eu" | undefined;
  /** How long one attempt may take, in milliseconds. The default is 30,000. */
  timeoutMs?: number | undefined;
  /** How often a request may be resent, where that is safe, within two minutes. The default is 4. */
  maxRetries?: number | undefined;
  /** Resend even a request that may have taken effect, at the risk of posting twice. */
  resendWhenUnsure?: boolean | undefined;
  /** A PEM file of certificates to trust in place of the system's and `SSL_CERT_FILE`. */
  caFile?: string | undefined;
  /**
   * Where log lines go. The default writes warnings and errors to the console. A process has one
   * log, so the logger that was given last gets every line.
   */
  logger?: Logger | undefined;
  /**
   * A dashboard user's token, for the routes that refuse a secret key. A function is called for a
   * fresh one before each attempt.
   */
  bearerToken?: string | (() => string | PromiseLike<string>) | undefined;
  /**
   * The environment that the token acts in. The default is `NOVU_ENVIRONMENT_ID`, or else the secret
   * key's environment, or else the only one that the token sees.
   */
  environmentId?: string | undefined;
}

/** The options of one call. */
export interface CallOptions {
  /** The `Idempotency-Key` to send in place of a random one. Novu ignores it unless idempotency is on. */
  idempotencyKey?: string | undefined;
  /** How long one attempt of this call may take, in milliseconds. */
  timeoutMs?: number | undefined;
  /** Stops the call, which rejects with the signal's reason. A request that has left may still take effect. */
  signal?: AbortSignal | undefined;
}

const IS = {
  "a string": (value: unknown) => typeof value === "string",
  "a number": (value: unknown) => typeof value === "number",
  "true or false": (value: unknown) => typeof value === "boolean",
  "a function": (value: unknown) => typeof value === "function",
  "a string or a function": (value: unknown) => typeof value === "string" || typeof value === "function",
  "an array": Array.isArray,
  "an object": (value: unknown) => typeof value === "object",
  "an object with `error` and `warn`": (value: unknown) =>
    typeof (value as Logger).error === "function" && typeof (value as Logger).warn === "function",
  // Not `instanceof`: test runners and DOM shims bring an `AbortSignal` of their own.
  "an AbortSignal": (value: unknown) => typeof (value as AbortSignal).throwIfAborted === "function",
};

/** What each option must be. */
export type OptionTypes<Options> = Record<keyof Options & string, keyof typeof IS>;

/** What a client and a bridge both take. */
export type SharedOptions = Omit<ClientOptions, "bearerToken" | "environmentId">;

export const SHARED_OPTIONS: OptionTypes<SharedOptions> = {
  secretKey: "a string",
  apiUrl: "a string",
  region: "a string",
  timeoutMs: "a number",
  maxRetries: "a number",
  resendWhenUnsure: "true or false",
  caFile: "a string",
  logger: "an object with `error` and `warn`",
};

const CLIENT_OPTIONS: OptionTypes<ClientOptions> = {
  ...SHARED_OPTIONS,
  bearerToken: "a string or a function",
  environmentId: "a string",
};

const CALL_OPTIONS: OptionTypes<CallOptions> = {
  idempotencyKey: "a string",
  timeoutMs: "a number",
  signal: "an AbortSignal",
};

/** Checks names and types. The core checks the values. */
export function readClientOptions(given: ClientOptions): ClientOptions {
  const options = readOptions(given, CLIENT_OPTIONS);
  // In a worker or under Jest, `process.env` is a copy that the core cannot see.
  options.secretKey ??= process.env.NOVU_SECRET_KEY?.trim() || undefined;
  options.environmentId ??= process.env.NOVU_ENVIRONMENT_ID?.trim() || undefined;
  if (options.region === undefined) options.apiUrl ??= process.env.NOVU_API_URL?.trim() || undefined;
  return options;
}

/** Checks names and types. The core checks the values. */
export function readCallOptions(given: CallOptions | undefined): CallOptions | undefined {
  return given === undefined ? undefined : readOptions(given, CALL_OPTIONS);
}

/** No message shows a value, since it may be the secret key in the wrong place. */
export function readOptions<Options extends object>(
  given: Options,
  types: OptionTypes<Options>,
): Partial<Options> {
  const names = Object.keys(types) as (keyof Options & string)[];
  if (Object.prototype.toString.call(given) !== "[object Object]") {
    throw configError(`Options go in a plain object, with any of: ${names.join(", ")}.`);
  }
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(types, name));
  if (unknown !== undefined) {
    throw configError(`There is no option \`${unknown.slice(0, 24)}\`; use ${names.join(", ")}.`);
  }
  const options: Partial<Options> = {};
  for (const name of names) {
    const value = given[name];
    if (value === undefined || value === null) continue;
    if (!IS[types[name]](value)) throw configError(`The option \`${name}\` must be ${types[name]}.`);
    if (typeof value === "string" && !value.isWellFormed()) {
      throw configError(`The option \`${name}\` holds half of a surrogate pair; give it whole characters.`);
    }
    options[name] = value;
  }
  return options;
}
