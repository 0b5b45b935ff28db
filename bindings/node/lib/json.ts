// Turns the caller's values into text for the addon, and refuses any that would change on the way.

import { types } from "node:util";
import { addon, call, refuse } from "./addon.js";
import type { LongStrings } from "./addon-types.js";
import { NovuError } from "./errors.js";

const BROKEN_TEXT = "half of a surrogate pair; cut text between whole characters, or call `toWellFormed()`";

const LONG_STRING = 64 * 1024;

/**
 * Like `JSON.stringify`, but what that would alter or drop in silence is a `validation` error.
 * @param longStrings Takes the long strings out of the text, which spares a file's data three copies.
 */
export function toJsonText(value: unknown, longStrings?: LongStrings): string {
  try {
    return JSON.stringify(new Snapshot(longStrings).take(value));
  } catch (error) {
    // The walk's own frames would crowd the caller's line out of the stack.
    if (error instanceof NovuError) Error.captureStackTrace(error, toJsonText);
    throw error;
  }
}

/** Checks an argument that crosses as a string. */
export function toText(name: string, value: unknown): string {
  if (typeof value !== "string") refuse("wrong-type", name, "must be a string");
  if (!value.isWellFormed()) refuse("json-value", name, `holds ${BROKEN_TEXT}`);
  return value;
}

/** Copies a value to plain data. Each getter and `toJSON` runs once, so what is checked is what is sent. */
class Snapshot {
  readonly #limits = addon();
  readonly #ancestors: object[] = [];
  readonly #keys: (string | number)[] = [];
  #values = 0;
  #characters = 0;
  readonly #longStrings: LongStrings | undefined;

  constructor(longStrings: LongStrings | undefined) {
    this.#longStrings = longStrings;
  }

  take(given: unknown): unknown {
    const value = typeof given === "object" || typeof given === "bigint" ? this.#unwrap(given) : given;
    switch (typeof value) {
      case "string":
        return this.#string(value);
      case "number":
        return Number.isFinite(value) ? value : this.#refuseAs(String(value), "use a finite number or null");
      case "boolean":
        return value;
      case "object":
        return value === null ? null : this.#container(value);
      case "undefined":
        return this.#refuseAs("undefined", "use null or leave it out");
      case "bigint":
        return this.#refuseAs("a BigInt", "use a number or a string");
      default:
        return this.#refuseAs(`a ${typeof value}`, "leave it out");
    }
  }

  /** Honours `toJSON`, but not where it garbles: that of a Buffer, and of an invalid Date. */
  #unwrap(value: object | bigint | null): unknown {
    const toJSON = (value as { toJSON?: unknown } | null)?.toJSON;
    if (typeof toJSON !== "function" || ArrayBuffer.isView(value)) return value;
    if (types.isDate(value) && Number.isNaN(value.getTime())) {
      this.#refuseAs("an invalid Date", "use a valid one or null");
    }
    return toJSON.call(value, String(this.#keys.at(-1) ?? ""));
  }

  #string(text: string): string {
    this.#count(0, text.length);
    if (!text.isWellFormed()) this.#refuse(`holds ${BROKEN_TEXT}`);
    if (text.length < LONG_STRING || !this.#longStrings) return text;
    const steps = this.#keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`);
    this.#longStrings.push([steps.join(""), text]);
    return "";
  }

  #container(value: object): unknown {
    if (this.#ancestors.includes(value)) this.#refuse("contains itself; break the cycle");
    if (this.#ancestors.push(value) >= this.#limits.JSON_DEPTH) call((core) => core.refuseLimit(true));
    const copy = Array.isArray(value) ? this.#array(value) : this.#object(value as Record<string, unknown>);
    this.#ancestors.pop();
    return copy;
  }

  #array(elements: unknown[]): unknown[] {
    const { length } = elements;
    this.#count(length, 0);
    const copy: unknown[] = [];
    for (let index = 0; index < length; index++) {
      this.#keys.push(index);
      copy.push(this.take(elements[index]));
      this.#keys.pop();
    }
    return copy;
  }

  #object(members: Record<string, unknown>): object {
    if (Object.getPrototypeOf(members) !== Object.prototype) this.#refuseBuiltIn(members);
    if (typeof members.$$typeof === "symbol") this.#refuseAs("JSX", "build the card with `cards`");
    if ("textStream" in members && Symbol.asyncIterator in Object(members.textStream)) {
      this.#refuseAs("a model's streamed result", "return its `textStream`, or pass that to `stream`");
    }
    const copy: Record<string, unknown> = {};
    for (const key of Object.keys(members)) {
      const member = members[key];
      this.#count(1, key.length);
      if (member === undefined) continue;
      this.#keys.push(key);
      if (!key.isWellFormed()) this.#refuse(`has a name that holds ${BROKEN_TEXT}`);
      const value = this.take(member);
      // Assigning to this one name would set the prototype, and lose the member.
      if (key === "__proto__") Object.defineProperty(copy, key, { value, enumerable: true });
      else copy[key] = value;
      this.#keys.pop();
    }
    return copy;
  }

  /** An instance of the caller's own class is its fields. A Map and its like keep their data out of sight. */
  #refuseBuiltIn(value: object): void {
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      this.#refuseAs("binary data", "use base64 text, or `OutgoingFile.fromBytes` for a file");
    }
    const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (tag !== "Object" && tag !== "Module") {
      const fix = tag === "Promise" ? "await it first" : "convert it to a plain object, array or value";
      this.#refuseAs(`an instance of ${tag}`, fix);
    }
  }

  /** Gives up on what cannot fit, such as one array that appears a billion times. The core has the exact limit. */
  #count(values: number, characters: number): void {
    this.#values += values;
    this.#characters += characters;
    const { BODY_BYTES, JSON_TEXT_BYTES } = this.#limits;
    // With its comma, a value takes at least two bytes.
    if (2 * this.#values > BODY_BYTES || this.#characters > JSON_TEXT_BYTES) {
      call((core) => core.refuseLimit(false));
    }
  }

  #refuseAs(what: string, fix: string): never {
    return this.#refuse(`is ${what}, which JSON cannot hold; ${fix}`);
  }

  #refuse(message: string): never {
    return refuse("json-value", this.#limits.jsonPath(this.#keys), message);
  }
}
