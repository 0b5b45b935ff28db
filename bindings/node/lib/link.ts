// Pulls the core's steps. Nothing waits while there is no work, so an idle client or bridge holds no handle.

import { AsyncResource } from "node:async_hooks";
import { addon, call } from "./addon.js";
import type { Addon, CoreRecord, CoreWork, Invocation, MustPull, Step } from "./addon-types.js";
import { describe, type Fields, Log, type Logger } from "./logs.js";
import { fieldsOf, observing } from "./records.js";
import { Table } from "./table.js";
import { Work } from "./work.js";

/** What runs a link's handlers. No method throws. */
export interface HandlerHost {
  invoke(id: number, invocation: Invocation, work: Work): void;
  cancel(id: number): void;
  report(fields: Fields, work: Work | undefined): void;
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
    this.log = new Log(logger);
    this.#host = host;
    if (this.log.wantsDebug) addon().logAlso(true);
  }

  get isIdle(): boolean {
    return this.#open.size === 0;
  }

  /** Only work that is given its signal here can be stopped by it. */
  work(signal?: AbortSignal, ticket = ++this.#lastTicket): Work {
    return new Work(
      { link: this.#core, ticket, canceller: signal && this.#core.canceller(ticket) },
      this.log,
    );
  }

  /** Calls the addon for something that does not wait, and may log. */
  call<T>(run: (core: Addon) => T): T {
    const result = call(run);
    this.logAll(addon().looseRecords());
    return result;
  }

  logAll(records: CoreRecord[] | null): void {
    if (records) for (const record of records) this.#record(record, undefined);
  }

  /** A hook of the user's failed, which harms no request or turn. */
  hookFailed(hook: string, thrown: unknown, ids?: Fields): void {
    for (const { level, line } of addon().hookFailed(hook, describe(thrown))) {
      this.log.write(level, line, { ...ids, err: thrown });
    }
  }

  /** Starts a call, and gives its result. */
  perform<T>(signal: AbortSignal | undefined, start: (work: CoreWork) => MustPull): Promise<T> {
    const work = this.work(signal);
    return work.wait(signal, () => this.follow(work, start(work.core))).then(JSON.parse);
  }

  /** The end of work that has just started, as a promise of the addon's. */
  follow(work: Work, mustPull: MustPull): Promise<string> {
    if (mustPull) void this.#pull();
    this.#open.set(work.core.ticket, work);
    return work.open();
  }

  take(steps: Step[]): void {
    for (const step of steps) {
      const work = this.#open.get(step.ticket);
      if (work?.context) work.context.runInAsyncScope(this.#step, this, step, work);
      else this.#step(step, undefined);
    }
  }

  /** For a process that is exiting: logs and reports what nobody will pull. */
  takeLastRecords(): void {
    this.take(this.#core.lastSteps().filter((step) => step.type === "Log"));
  }

  #step(step: Step, work: Work | undefined): void {
    if (step.type === "End") this.#end(work, step.value, step.failure);
    else if (step.type === "Invoke") this.#host?.invoke(step.id, step.invocation, work ?? this.work());
    else if (step.type === "Respond") work?.respond?.(step.response);
    else if (step.type === "Cancel") this.#host?.cancel(step.id);
    else if (step.type === "Log") this.#record(step.record, work);
    else this.#outside.runInAsyncScope(() => this.follow(this.work(undefined, step.ticket), false));
  }

  #end(work: Work | undefined, value: string | undefined, failure: string | undefined): void {
    if (work && this.#open.delete(work.core.ticket)) work.end(value, failure);
  }

  #record(record: CoreRecord, work: Work | undefined): void {
    const { level, name, line } = record;
    const fields = fieldsOf(record, work?.exceptions);
    const report = (): void => {
      // The turn's error has had a line of its own.
      const { err, ...others } = fields;
      this.log.write(level, line, level === "debug" ? others : fields);
      if (name === "turn.end") this.#host?.report(fields, work);
    };
    if (observing.observer) observing.observer.record(this, name, fields, report);
    else report();
  }

  async #pull(): Promise<void> {
    for (;;) {
      const [steps, hasMore] = await this.#core.next();
      this.take(steps);
      if (!hasMore) return;
    }
  }
}
