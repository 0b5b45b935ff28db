import { AsyncResource } from "node:async_hooks";
import type { CoreResponse, CoreWork } from "./addon-types.js";
import { fromAddon } from "./errors.js";
import type { Locals } from "./locals.js";
import { describe, type Log } from "./logs.js";

/** The core knows an exception only by a number. */
let lastException = 0;

const MANUAL_DESTROY = { requireManualDestroy: true };

/** One call or turn that the core has been given, and what JavaScript keeps for it meanwhile. */
export class Work {
  // Most work needs none of these, so each is made on first use.
  exceptions: Map<number, unknown> | undefined;
  /** Each turn's `ctx.locals`, by its delivery. A test kit's work has many turns. */
  locals: Map<string, Locals> | undefined;
  #atEnd: Set<() => void> | undefined;
  /** Takes a response that was not known at once. */
  respond: ((response: CoreResponse) => void) | undefined;
  /** The end of its latest call of `onTurnEnd`. */
  reported: Promise<void> | undefined;
  /**
   * While it is open, the async context of the code that started it, for its handlers and log lines.
   * @internal So that our types need none of Node's.
   */
  context: AsyncResource | undefined;
  /** Not one closure: V8 takes one that is assigned to a member to be long-lived, and would keep the whole turn. */
  #settle: { resolve(value: string): void; reject(reason: unknown): void } | undefined;

  constructor(
    readonly core: CoreWork,
    readonly log: Log,
  ) {}

  /** Called at its end. Until then, the collector leaves whatever they hold. */
  get atEnd(): Set<() => void> {
    this.#atEnd ??= new Set();
    return this.#atEnd;
  }

  /** Gives its end, as a promise of the addon's. */
  open(): Promise<string> {
    this.context = new AsyncResource("novu-agents", MANUAL_DESTROY);
    return new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
  }

  response(): Promise<CoreResponse> {
    return new Promise((resolve) => {
      this.respond = resolve;
    });
  }

  end(value?: string, failure?: string): void {
    if (this.#atEnd) for (const atEnd of this.#atEnd) atEnd();
    this.context?.emitDestroy();
    if (value) this.#settle?.resolve(value);
    else this.#settle?.reject({ message: failure });
  }

  inContext(run: () => void): void {
    if (this.context) this.context.runInAsyncScope(run);
    else run();
  }

  /** Keeps an exception, and gives what the core needs of it. */
  keep(thrown: unknown): [number: number, description: string] {
    this.exceptions ??= new Map();
    this.exceptions.set(++lastException, thrown);
    return [lastException, describe(thrown)];
  }

  /**
   * Waits for a promise of the addon's. An abort cancels the work, and rejects with the signal's reason
   * once the core has stopped, or else `atOnce`. A call that had succeeded by then keeps its result.
   */
  wait<T>(signal: AbortSignal | undefined, start: () => Promise<T>, atOnce = false): Promise<T> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    try {
      return this.#waitFor(start(), signal, atOnce);
    } catch (thrown) {
      return this.#waitFor(Promise.reject(thrown), signal, atOnce);
    }
  }

  /** Apart from `wait`, since `start` holds a request's body, which the core has copied by now. */
  async #waitFor<T>(started: Promise<T>, signal: AbortSignal | undefined, atOnce: boolean): Promise<T> {
    let unwatch: (() => void) | undefined;
    try {
      if (!signal) return await started;
      return await new Promise<T>((resolve, reject) => {
        started.then(resolve, reject);
        unwatch = watch(signal, () => {
          this.core.canceller?.cancel();
          if (atOnce) reject();
        });
      });
    } catch (thrown) {
      throw signal?.aborted ? signal.reason : fromAddon(thrown, this.exceptions);
    } finally {
      unwatch?.();
    }
  }
}

/** Those that wait on each signal share one listener, as Node warns of a leak past ten. */
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function tellWatchers(this: AbortSignal): void {
  for (const onAbort of watchers.get(this) ?? []) onAbort();
}

/** Calls `onAbort` on an abort, until the function that it returns is called. */
export function watch(signal: AbortSignal, onAbort: () => void): () => void {
  const all = watchers.get(signal) ?? new Set();
  watchers.set(signal, all.add(onAbort));
  signal.addEventListener("abort", tellWatchers);
  return () => {
    all.delete(onAbort);
    if (all.size === 0) signal.removeEventListener("abort", tellWatchers);
  };
}
