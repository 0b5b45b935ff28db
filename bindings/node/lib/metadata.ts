import { call } from "./call.js";
import { toText } from "./json.js";
import type { Verbs } from "./verbs.js";

/**
 * A conversation's metadata as a turn sees it. A handler's turn starts with what Novu sent, and any
 * other turn with nothing. Changes are queued.
 */
export class Metadata {
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs) {
    this.#verbs = verbs;
  }

  /** A copy of every value, with this turn's changes applied. */
  get current(): Record<string, unknown> {
    return JSON.parse(call(() => this.#verbs.core.metadata()));
  }

  /** A copy of one value, with this turn's changes applied, or `undefined`. */
  get(key: string): unknown {
    const name = toText("key", key);
    const value = call(() => this.#verbs.core.metadataValue(name));
    return value === null ? undefined : JSON.parse(value);
  }

  /** Stores any JSON value but null. */
  set(key: string, value: unknown): void {
    this.#verbs.queue("setMetadata", { key, value });
  }

  /** Removes a value. */
  delete(key: string): void {
    this.#verbs.queue("deleteMetadata", { key });
  }

  /** Removes every value. */
  clear(): void {
    this.#verbs.queue("clearMetadata");
  }
}
