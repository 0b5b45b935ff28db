// Passes a turn's verbs to the core.

import { addon, call } from "./addon.js";
import type { CoreStream, CoreTurn, CoreWait } from "./addon-types.js";
import { NovuError } from "./errors.js";
import type { ConversationRef } from "./generated/index.js";
import { toJsonText, toText } from "./json.js";
import { Lazy } from "./lazy.js";
import { Writer } from "./stream-writer.js";
import type { Work } from "./work.js";

type Chunks = AsyncIterable<unknown> | Iterable<unknown>;
type FromId<T> = (messageId: string | null) => T;

/** A string is not one, although JavaScript can iterate it. */
export function isIterable(value: unknown): value is Chunks {
  return (
    typeof value === "object" && value !== null && (Symbol.asyncIterator in value || Symbol.iterator in value)
  );
}

/** Tells a producer at once when nothing more can be shown, where a loop would wait for its next event. */
function stoppedAtEnd(events: Chunks, stream: CoreStream): Chunks {
  if (!(Symbol.asyncIterator in events)) return events;
  return {
    [Symbol.asyncIterator]() {
      const iterator = events[Symbol.asyncIterator]();
      const stop = async () => await iterator.return?.();
      // The run has its outcome by then, so a failure to stop changes nothing.
      stream.ended().then(stop).catch(ignore);
      return iterator;
    },
  };
}

const ignore = (): void => {};

export class Verbs {
  constructor(
    private readonly core: CoreTurn,
    private readonly work: Work,
  ) {}

  conversationRef(): ConversationRef {
    return JSON.parse(call(() => this.core.conversationRef()));
  }

  /** One value, or else all of them. */
  metadata<T>(key?: string): T {
    return JSON.parse(call(() => this.core.metadata(key))) ?? undefined;
  }

  queue(verb: string, args: object): CoreWait | string | null {
    const text = this.check(() => toJsonText(args));
    return call(() => this.core.call(verb, text));
  }

  send(verb: string, args: object): Promise<void> {
    return this.sendFor(verb, args, () => undefined);
  }

  sendFor<T>(verb: string, args: object, fromId: FromId<T>): Promise<T> {
    return this.#start(verb, fromId, () => this.queue(verb, args) as CoreWait);
  }

  stream<T>(chunks: Chunks, fromId: FromId<T>): Promise<T> {
    if (!(Symbol.asyncIterator in Object(chunks) || Symbol.iterator in Object(chunks))) {
      const examples = "an array, an async generator or a model result's `textStream`";
      this.#refuse("wrong-type", "chunks", `must be an iterable of strings, such as ${examples}`);
    }
    return this.#start("stream", fromId, () => {
      const [sent, stream] = call(() => this.core.stream());
      void this.#pump(chunks, stream, () => this.#refuse("wrong-type", "chunk", "must be a string"));
      return sent;
    });
  }

  writer<T>(fromId: FromId<T>): Writer<T> {
    const [sent, stream] = call(() => this.core.streamWriter());
    const toText = (given: unknown): string =>
      typeof given === "string" ? given : this.#refuse("wrong-type", "text", "must be a string");
    return new Writer(stream, this.work, toText, async () => fromId(await sent.wait()));
  }

  relay<T>(events: Chunks, fromRun: (messageId: string | null, text: string) => T): Promise<T> {
    if (!isIterable(events)) {
      const examples = "an array or an async generator; call a generator function first";
      this.#refuse(
        "wrong-type",
        "events",
        `must be an iterable of AG-UI events or strings, such as ${examples}`,
      );
    }
    let run: CoreStream;
    const pushEvent = (event: unknown): void => {
      const text = this.check(() => toJsonText(event));
      call(() => run.pushEvent(this.core, text));
    };
    const start = (): CoreWait => {
      const [sent, stream] = call(() => this.core.relay());
      run = stream;
      void this.#pump(stoppedAtEnd(events, stream), stream, pushEvent);
      return sent;
    };
    return this.#start("relay", (id) => fromRun(id, run.text()), start);
  }

  #start<T>(verb: string, fromId: FromId<T>, start: () => CoreWait): Promise<T> {
    try {
      const sent = start();
      return new Lazy(async () => fromId(await this.work.wait(undefined, () => sent.wait())));
    } catch (error) {
      // A verb after the turn's end may come from a timer, where a throw would end the process.
      if (!(error instanceof NovuError) || error.kind !== "turn_ended") throw error;
      const refused = new Lazy<never>(() => Promise.reject(error));
      setImmediate(
        () => refused.isAwaited || this.work.log.write("warn", `\`${verb}\` was not sent. ${error.message}`),
      );
      return refused;
    }
  }

  async #pump(chunks: Chunks, stream: CoreStream, pushOther: (chunk: unknown) => void): Promise<void> {
    // Were a hung producer collected as garbage, the core would take its text to be whole.
    const hold = (): CoreStream => stream;
    this.work.atEnd.add(hold);
    try {
      for await (const chunk of chunks) {
        if (typeof chunk === "string" || chunk == null) call(() => stream.push(chunk));
        else pushOther(chunk);
      }
      stream.finish();
    } catch (thrown) {
      stream.fail(...this.work.keep(thrown));
    }
    this.work.atEnd.delete(hold);
  }

  /** A copy of a verb's options, once no name in it is one that the core would overlook. */
  known<Options extends object>(options: Options | undefined, ...names: (keyof Options & string)[]): object {
    if (options === undefined || options === null) return {};
    if (Object.prototype.toString.call(options) !== "[object Object]") {
      this.#refuse("wrong-type", "$", `takes a plain object, with any of: ${names.join(", ")}`);
    }
    for (const name of Object.keys(options).filter((name) => !(names as string[]).includes(name))) {
      this.#refuse("unknown-field", addon().jsonPath([name]), `is not known; use ${names.join(", ")}`);
    }
    return { ...options };
  }

  text(name: string, value: unknown): string {
    return this.check(() => toText(name, value));
  }

  /** Gives a refusal the outcome of the turn, which may have taken effect in part. */
  check(convert: () => string): string {
    try {
      return convert();
    } catch (error) {
      const [violation] = error instanceof NovuError ? error.violations : [];
      if (violation) this.#refuse(violation.rule, violation.path, violation.message);
      throw error;
    }
  }

  #refuse(rule: string, path: string, message: string): never {
    return call(() => this.core.refuse(rule, path, message));
  }
}
