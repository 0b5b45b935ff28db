import { configError } from "./errors.js";
import { HANDLERS, type Handlers } from "./generated/api/handlers.js";
import { readOptions } from "./options.js";

/** The options of an agent. */
export interface AgentOptions {
  /**
   * What happens to a message that arrives while a handler is running. With `queue`, the default, it is
   * handled afterwards. With `merge`, all that waited are handled together. With `interrupt` it cancels a
   * handler that is answering a message, and the next call gets both.
   */
  overlap?: "queue" | "merge" | "interrupt" | undefined;
  /**
   * Waits until the user has paused for this many milliseconds before it handles a message. By default there
   * is no wait.
   */
  quietMs?: number | undefined;
}

/** The handlers of one of Novu's agents, as {@link agent} gives them. */
export interface Agent {
  /** The agent's identifier in Novu. */
  readonly id: string;
  /** Its handlers. */
  readonly handlers: Readonly<Handlers>;
  /** Its options. */
  readonly options?: Readonly<AgentOptions> | undefined;
}

/**
 * Defines an agent, for a `Bridge` to serve. Handling one event is called a turn, and what the handler
 * returns is the turn's last reply.
 * ```ts
 * const helpdesk = agent("helpdesk", {
 *   onMessage: (ctx) => `You said ${ctx.message.text}`,
 * });
 * ```
 * @param id The agent's identifier in Novu.
 * @throws {NovuError} Of kind `config`, for a handler or an option with an unknown name.
 */
export function agent(id: string, handlers: Handlers, options: AgentOptions = {}): Agent {
  if (typeof id !== "string") throw configError("An agent's id must be a string: its identifier in Novu.");
  const checked = Object.entries(readOptions(handlers, HANDLERS) as Record<string, () => unknown>);
  const bound = checked.map(([name, handler]) => [name, handler.bind(handlers)]);
  return Object.freeze({
    id,
    handlers: Object.freeze(Object.fromEntries(bound)),
    options: Object.freeze(readOptions(options, { overlap: "a string", quietMs: "a number" })),
  });
}
