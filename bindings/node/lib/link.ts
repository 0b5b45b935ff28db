// Pulls the core's steps. Nothing waits while there is no work, so an idle client or bridge holds no handle.

import { AsyncResource } from "node:async_hooks";
import { call } from "./addon.js";
import type { Addon, CoreWork, Invocation, MustPull, Step } from "./addon-types.js";
import { type Log, type Logger, logTo } from "./logs.js";
import { Table } from "./table.js";
import { Work } from "./work.js";

/** What runs a link's handlers. Neither method throws. */
export interface HandlerHost {
  invoke(id: number, invocation: Invocation, work: Work): void;
  cancel(id: number): void;
}

export class Link {
  readonly log: Log;
  /** Kept from the collector for as long as steps are pulled. */
  owner: object | undefined;
  readonly #core = call((core) => new core.Link());
  readonly #host: HandlerHost | undefined;
  readonly #open = new Table<Work>();
  /** A turn from the store must not run in the context of whichever request started the pulling. */
  readonly #outside = new AsyncResource("novu-agents", { requireManualDestroy: true }).emitDestroy();
  #lastTicket = 0;

  constructor(logger: Logger | undefined, host?: HandlerHost) {
    this.log = logTo(logger);
    this.#host = host;
  }

  get isIdle(): boolean {
    return this.#open.size === 0;
  }

  work(ticket = ++this.#lastTicket): Work {
    return new Work(ticket, this.#core.work(ticket), this.log);
  }

  /** Calls the addon for something that does not wait, and may log. */
  call<T>(run: (core: Addon) => T): T {
    const result = call(run);
    for (const [level, line] of call((core) => core.looseLines())) this.log(level, line);
    return result;
  }

  /** Starts a call, and gives its result. */
  perform<T>(signal: AbortSignal | undefined, start: (work: CoreWork) => MustPull): Promise<T> {
    const work = this.work();
    return work.wait(signal, () => this.follow(work, start(work.core))).then(JSON.parse);
  }

  /** The end of work that has just started, as a promise of the addon's. */
  follow(work: Work, mustPull: MustPull): Promise<string> {
    if (mustPull) void this.#pull();
    this.#open.set(work.ticket, work);
    return work.open();
  }

  take(steps: Step[]): void {
    for (const step of steps) {
      const work = this.#open.get(step.ticket) ?? this.work();
      work.inContext(() => {
        if (step.type === "Log") this.log(step.level, step.line);
        else if (step.type === "Begin")
          this.#outside.runInAsyncScope(() => this.follow(this.work(step.ticket), false));
        else if (step.type === "Respond") work.respond?.(step.response);
        else if (step.type === "Invoke") this.#host?.invoke(step.id, step.invocation, work);
        else if (step.type === "Cancel") this.#host?.cancel(step.id);
        else if (this.#open.delete(step.ticket)) work.end(step.value, step.failure);
      });
    }
  }

  async #pull(): Promise<void> {
    for (;;) {
      const [steps, hasMore] = await this.#core.next();
      this.take(steps);
      if (!hasMore) return;
    }
  }
}
