// Calls handlers for the core, and gives it their answers.

import { call } from "./addon.js";
import type { Invocation } from "./addon-types.js";
import { type Agent, agent } from "./agent.js";
import { configError, fromAddon } from "./errors.js";
import { HandledEvent } from "./event.js";
import type { BridgeOptions } from "./generated/api/bridge-options.js";
import { Context } from "./generated/api/context.js";
import type { Handlers } from "./generated/api/handlers.js";
import { MessageHandle, Relayed } from "./generated/api/turn.js";
import { toJsonText } from "./json.js";
import { type HandlerHost, Link } from "./link.js";
import type { Fields } from "./logs.js";
import { around, type Middleware } from "./middleware.js";
import { forCore } from "./options.js";
import { observing, reportOf } from "./records.js";
import type { TurnReport } from "./report.js";
import type { RunEvents } from "./run-types.js";
import { Table } from "./table.js";
import { isIterable, Verbs } from "./verbs.js";
import type { Work } from "./work.js";

export class Handling implements HandlerHost {
  readonly link: Link;
  /** The agents, as the core takes them. */
  readonly outlines: string;
  /** The first is outermost. It is replaced and never changed, so a turn keeps the list that it began with. */
  middleware: readonly Middleware[] = [];
  readonly #agents: readonly Agent[];
  /** Also keeps a hung handler from the collector, as the core would take its thread to have ended. */
  readonly #running = new Table<HandledEvent>();
  readonly #onTurnEnd: BridgeOptions["onTurnEnd"];

  constructor({
    agents,
    logger,
    onTurnEnd,
  }: Partial<Pick<BridgeOptions, "agents" | "logger" | "onTurnEnd">>) {
    if (!Array.isArray(agents) || agents.some((given) => typeof given?.id !== "string" || !given.handlers)) {
      throw configError("`agents` must be an array of what `agent(id, handlers)` returns.");
    }
    this.#agents = agents.map(({ id, handlers, options }) => agent(id, handlers, options));
    const outline = ({ id, handlers, options = {} }: Agent) => ({
      id,
      handlers: Object.keys(handlers),
      ...JSON.parse(forCore(options)),
    });
    this.outlines = JSON.stringify(this.#agents.map(outline));
    this.link = new Link(logger, this);
    this.#onTurnEnd = onTurnEnd;
    if (onTurnEnd) call((core) => core.logAlso(false));
    for (const { id, handlers } of this.#agents) {
      for (const [name, { length }] of Object.entries(handlers as Record<string, () => unknown>)) {
        if (length < 2 || name === "onError") continue;
        const problem = `the \`${name}\` of the agent \`${id}\` has ${length} parameters, and is given one`;
        this.link.log.write(
          "warn",
          `${problem}. Write \`(ctx) => …\`, and read \`ctx.message\` or \`ctx.action\``,
        );
      }
    }
  }

  invoke(id: number, invocation: Invocation, work: Work): void {
    const event = new HandledEvent(invocation, this.link, work);
    const { observer } = observing;
    if (observer)
      observer.inTurn(this.link, event.deliveryId, () => this.#handle(id, invocation, event, work));
    else void this.#handle(id, invocation, event, work);
  }

  cancel(id: number): void {
    this.#running.get(id)?.abortIfCutOff();
    this.#running.delete(id);
  }

  report(fields: Fields, work: Work | undefined): void {
    if (!this.#onTurnEnd) return;
    const reported = this.#tell(reportOf(fields));
    if (work) work.reported = reported;
  }

  async #tell(report: TurnReport): Promise<void> {
    const { agentId, conversationId, deliveryId } = report;
    try {
      await this.#onTurnEnd?.call(undefined, report);
    } catch (thrown) {
      this.link.hookFailed("onTurnEnd", thrown, { agentId, conversationId, deliveryId });
    }
  }

  async #handle(id: number, invocation: Invocation, event: HandledEvent, work: Work): Promise<void> {
    this.#running.set(id, event);
    let isRun = false;
    try {
      const [agentId, name, failure, turn] = call(() => invocation.open());
      isRun = name === "onRun";
      const handlers = this.#agents.find((one) => one.id === agentId)?.handlers;
      const handler = handlers?.[name as keyof Handlers] as (...args: unknown[]) => unknown;
      const verbs = new Verbs(turn, work);
      const ctx = new Context(verbs, event);
      // Each attempt starts with none, and only its `onError` shares them.
      if (!failure) work.locals?.delete(event.deliveryId);

      const { middleware } = this;
      const send = async (depth: number): Promise<void> => {
        try {
          const answer = forAddon(await show(await enter(depth), ctx, isRun), verbs);
          await work.wait(undefined, () => invocation.sendAnswer(...answer));
        } catch (thrown) {
          if (isRun) event.abortRun(thrown);
          throw thrown;
        }
      };
      const enter = (depth: number): unknown => {
        const outer = middleware[depth];
        return outer ? around(outer, ctx, () => send(depth + 1)) : handler(ctx);
      };
      const returned = await (failure
        ? handler(fromAddon({ message: failure }, work.exceptions), ctx)
        : enter(0));
      const shown = typeof returned === "object" ? await show(returned, ctx, isRun) : returned;
      const answer = forAddon(shown, verbs);
      call(() => invocation.answer(...answer));
    } catch (thrown) {
      if (isRun) event.abortRun(thrown);
      invocation.fail(...work.keep(thrown));
    } finally {
      this.#running.delete(id);
    }
  }
}

/** Relays or streams what was returned, if it is a producer. */
function show(returned: unknown, ctx: Context, isRun: boolean): unknown {
  if (isRun && isIterable(returned)) return ctx.relay(returned as RunEvents);
  return isProducer(returned) ? ctx.stream(returned) : returned;
}

function forAddon(answer: unknown, verbs: Verbs): [value: string, isSuppress: boolean] {
  if (answer == null || answer instanceof MessageHandle || answer instanceof Relayed) return ["null", false];
  return [verbs.check(() => toJsonText(answer)), Object(answer).suppress === true];
}

/** A generator or a stream. A collection, such as an array or a Map, is a value. */
function isProducer(answer: unknown): answer is AsyncIterable<string> {
  const value = Object(answer);
  return Symbol.asyncIterator in value || (Symbol.iterator in value && typeof value.next === "function");
}
