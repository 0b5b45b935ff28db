import { configError } from "./errors.js";
import type { Logger } from "./logs.js";

/** The options of one call. */
export interface CallOptions {
  /** The `Idempotency-Key` to send in place of a random one. Novu ignores it unless idempotency is on. */
  idempotencyKey?: string | undefined;
  /** How long one attempt of this call may take, in milliseconds. The default is the client's. */
  timeoutMs?: number | undefined;
  /** Stops the call, which rejects with the signal's reason. A request that has left may still take effect. */
  signal?: AbortSignal | undefined;
}

const isText = (value: unknown): boolean => typeof value === "string" && value.isWellFormed();

const IS = {
  "a string": (value: unknown) => typeof value === "string",
  "a number": (value: unknown) => typeof value === "number",
  "true or false": (value: unknown) => typeof value === "boolean",
  "a function": (value: unknown) => typeof value === "function",
  "a string or a function": (value: unknown) => typeof value === "string" || typeof value === "function",
  "any value": () => true,
  "an array": Array.isArray,
  "an array of strings": (value: unknown) => Array.isArray(value) && value.every(isText),
  "an object": (value: unknown) => typeof value === "object",
  "an object with `error` and `warn`": (value: unknown) =>
    typeof (value as Logger).error === "function" && typeof (value as Logger).warn === "function",
  // Not `instanceof`: test runners and DOM shims bring an `AbortSignal` of their own.
  "an AbortSignal": (value: unknown) => typeof (value as AbortSignal).throwIfAborted === "function",
};

/** What each option must be. */
export type OptionTypes<Options> = Record<keyof Options & string, keyof typeof IS>;

/** The default of a frequent call, which needs no checking. */
export const NO_OPTIONS = Object.freeze({});

export const CALL_OPTIONS: OptionTypes<CallOptions> = {
  idempotencyKey: "a string",
  timeoutMs: "a number",
  signal: "an AbortSignal",
};

/** Checked options as the core takes them: JSON text with no hooks, and with seconds for milliseconds. */
export function forCore(options: object): string {
  const entries = Object.entries(options).map(([name, value]) => {
    if (typeof value === "object") return [name, IS["an array of strings"](value) ? value : undefined];
    if (typeof value !== "number") return [name, value];
    return name.endsWith("Ms") ? [name.slice(0, -2), toSeconds(value)] : [name, finite(value)];
  });
  return JSON.stringify(Object.fromEntries(entries));
}

/** JSON has neither NaN nor Infinity. The core refuses a negative number in the same words as NaN. */
const finite = (value: number): number =>
  Number.isNaN(value) || value < 0 ? -1 : Math.min(value, Number.MAX_VALUE);

export const toSeconds = (milliseconds: number): number => finite(milliseconds) / 1000;

/** Checks names and types. No message shows a value, since it may be the secret key in the wrong place. */
export function readOptions<Options extends object>(
  given: Options,
  types: OptionTypes<Options>,
): Partial<Options> {
  if (given === NO_OPTIONS) return given;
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
