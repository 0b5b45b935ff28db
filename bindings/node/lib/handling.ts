// Calls handlers for the core, and gives it their answers.

import { call } from "./addon.js";
import type { Invocation } from "./addon-types.js";
import { type Agent, agent } from "./agent.js";
import { configError, fromAddon } from "./errors.js";
import { HandledEvent } from "./event.js";
import { Context } from "./generated/api/context.js";
import type { Handlers } from "./generated/api/handlers.js";
import { MessageHandle, Relayed } from "./generated/api/turn.js";
import { toJsonText } from "./json.js";
import { type HandlerHost, Link } from "./link.js";
import type { Logger } from "./logs.js";
import { forCore } from "./options.js";
import type { RunEvents } from "./run-types.js";
import { Table } from "./table.js";
import { isIterable, Verbs } from "./verbs.js";
import type { Work } from "./work.js";

export class Handling implements HandlerHost {
  readonly link: Link;
  /** The agents, as the core takes them. */
  readonly outlines: string;
  readonly #agents: readonly Agent[];
  /** Also keeps a hung handler from the collector, as the core would take its thread to have ended. */
  readonly #running = new Table<() => void>();

  constructor(agents: readonly Agent[] | undefined, logger: Logger | undefined) {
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
    for (const { id, handlers } of this.#agents) {
      for (const [name, { length }] of Object.entries(handlers as Record<string, () => unknown>)) {
        if (length < 2 || name === "onError") continue;
        const problem = `the \`${name}\` of the agent \`${id}\` has ${length} parameters, and is given one`;
        this.link.log("warn", `${problem}. Write \`(ctx) => …\`, and read \`ctx.message\` or \`ctx.action\``);
      }
    }
  }

  async invoke(id: number, invocation: Invocation, work: Work): Promise<void> {
    const event = new HandledEvent(invocation, this.link);
    const cancel = (): void => work.inContext(() => event.abortIfCutOff());
    this.#running.set(id, cancel);
    // The producer of a stream may watch the signal after the handler has returned.
    work.atEnd.add(cancel);
    let isRun = false;
    try {
      const [agentId, name, failure, turn] = call(() => invocation.open());
      isRun = name === "onRun";
      const handlers = this.#agents.find((one) => one.id === agentId)?.handlers;
      const handler = handlers?.[name as keyof Handlers] as (...args: unknown[]) => unknown;
      const verbs = new Verbs(turn, work);
      const errors = failure ? [fromAddon({ message: failure }, work.exceptions)] : [];
      const ctx = new Context(verbs, event);
      let answer = (await handler(...errors, ctx)) ?? null;
      if (isRun && isIterable(answer)) answer = await ctx.relay(answer as RunEvents);
      else if (isProducer(answer)) answer = (await ctx.stream(answer)) ?? null;
      const isShown = answer instanceof MessageHandle || answer instanceof Relayed;
      const value = isShown ? "null" : verbs.check(() => toJsonText(answer));
      call(() => invocation.answer(value, Object(answer).suppress === true));
    } catch (thrown) {
      if (isRun) event.abortRun(thrown);
      invocation.fail(...work.keep(thrown));
    } finally {
      this.#running.delete(id);
    }
  }

  cancel(id: number): void {
    this.#running.get(id)?.();
    this.#running.delete(id);
  }
}

/** A generator or a stream. A collection, such as an array or a Map, is a value. */
function isProducer(answer: unknown): answer is AsyncIterable<string> {
  const value = Object(answer);
  return Symbol.asyncIterator in value || (Symbol.iterator in value && typeof value.next === "function");
}
