// Calls handlers for the core, and gives it their answers.

import type { Dispatch, Invocation } from "./addon-agents.js";
import type { Agent, Handlers, SUPPRESS } from "./agent.js";
import { call } from "./call.js";
import { Context } from "./context.js";
import { fromAddon } from "./errors.js";
import { toJsonText } from "./json.js";
import { describe } from "./logs.js";
import { MessageHandle } from "./message.js";
import { Verbs } from "./verbs.js";

/** Starts the message of an error from the addon that stands for a handler's exception. Its number follows. */
const MARK = "Thrown:";

export class Handling {
  readonly #agents: readonly Agent[];
  /** The core knows an exception only by its place here. */
  readonly #thrown: unknown[] = [];
  /** Were a hung handler collected as garbage, the core would take its thread to have ended. */
  readonly #running = new Set<Invocation>();

  constructor(agents: readonly Agent[]) {
    this.#agents = agents;
  }

  /** Resolves when the turn is over, which a handler that ignores its signal may outlive. */
  async follow(dispatch: Dispatch): Promise<void> {
    for (let invocation = await dispatch.next(); invocation; invocation = await dispatch.next()) {
      void this.invoke(invocation);
    }
  }

  /** Never rejects. */
  async invoke(invocation: Invocation): Promise<void> {
    this.#running.add(invocation);
    try {
      const [agentId, name, failure] = invocation.target();
      const handlers = this.#agents.find(({ id }) => id === agentId)?.handlers;
      const handler = handlers?.[name as keyof Handlers] as (...args: unknown[]) => unknown;
      const verbs = new Verbs(invocation.turn());
      const ctx = new Context(verbs, invocation);
      const answer = await (failure === null
        ? handler(ctx)
        : handler(this.original(new Error(failure)), ctx));
      await verbs.drain();
      const isSuppress = (answer as Partial<typeof SUPPRESS> | undefined)?.suppress === true;
      const isNothing = answer === undefined || answer === null || answer instanceof MessageHandle;
      const content = isSuppress || isNothing ? undefined : toJsonText(answer);
      call(() => (isSuppress ? invocation.suppress() : invocation.answer(content)));
    } catch (thrown) {
      invocation.fail(this.#thrown.push(thrown) - 1, describe(thrown));
    } finally {
      this.#running.delete(invocation);
    }
  }

  /** Converts a turn's failure as the addon gave it. */
  original(failure: unknown): unknown {
    const { message } = failure as Error;
    return message.startsWith(MARK) ? this.#thrown[Number(message.slice(MARK.length))] : fromAddon(failure);
  }
}
