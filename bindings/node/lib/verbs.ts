// Passes a turn's verbs to the core.

import type { CorePending, CoreStreamWriter, CoreTurn } from "./addon-agents.js";
import { call, callAsync, refuse } from "./call.js";
import { NovuError } from "./errors.js";
import { toJsonText } from "./json.js";
import { Lazy } from "./lazy.js";
import { log } from "./logs.js";
import { type Chunks, checkChunks, pump } from "./stream.js";

type FromId<T> = (messageId: string | null) => T;

export class Verbs {
  readonly core: CoreTurn;
  readonly #streams: { result: Lazy<unknown>; pumped: Promise<unknown> }[] = [];

  constructor(core: CoreTurn) {
    this.core = core;
  }

  queue(verb: string, args: object = {}): string | null {
    const text = toJsonText(args);
    return call(() => this.core.queue(verb, text));
  }

  send(verb: string, args: object = {}): Promise<void> {
    return this.sendFor(verb, args, () => undefined);
  }

  sendFor<T>(verb: string, args: object, fromId: FromId<T>): Promise<T> {
    const text = toJsonText(args);
    try {
      const pending = call(() => this.core.start(verb, text));
      return new Lazy(() => wait(pending, fromId));
    } catch (error) {
      return tooLate(verb, error);
    }
  }

  stream<T>(chunks: Chunks, fromId: FromId<T>): Promise<T> {
    checkChunks(chunks);
    let writer: CoreStreamWriter;
    try {
      writer = call(() => this.core.stream());
    } catch (error) {
      return tooLate("stream", error);
    }
    const pumped = pump(chunks, writer);
    pumped.catch(() => {});
    const result = new Lazy(async () => wait(await pumped, fromId));
    this.#streams.push({ result, pumped });
    return result;
  }

  /** Lets the streams that nobody awaits run out, and throws what stopped one. */
  async drain(): Promise<void> {
    for (const { result, pumped } of this.#streams) if (!result.isAwaited) await pumped;
  }
}

async function wait<T>(pending: CorePending, fromId: FromId<T>): Promise<T> {
  return fromId(await callAsync(undefined, () => pending.wait()));
}

/** A verb after the turn's end may come from a timer, where a throw would end the process. */
function tooLate(verb: string, error: unknown): Promise<never> {
  if (!(error instanceof NovuError) || error.kind !== "turn_ended") throw error;
  const refused = new Lazy<never>(() => Promise.reject(error));
  setImmediate(() => refused.isAwaited || log("warn", `\`${verb}\` was not sent. ${error.message}`));
  return refused;
}

/** A copy of a verb's options, once no name in it is one that the core would overlook. */
export function known<Options extends object>(
  options: Options | undefined,
  ...names: (keyof Options)[]
): object {
  if (options === undefined || options === null) return {};
  const choices = names.join(", ");
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    refuse("wrong-type", "$", `takes a plain object, with any of: ${choices}`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name as keyof Options));
  if (unknown !== undefined) {
    refuse(
      "unknown-field",
      call((core) => core.jsonPath([unknown])),
      `is not known; use ${choices}`,
    );
  }
  return { ...options };
}
