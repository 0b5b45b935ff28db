import { configError } from "./errors.js";
import { HANDLERS, type Handlers } from "./generated/api/handlers.js";
import { readOptions } from "./options.js";

/** The options of an agent. */
export interface AgentOptions {
  /**
   * What becomes of a message that arrives during a turn. With `queue`, the default, it gets its own turn
   * afterwards. With `merge`, all that waited become one turn. With `interrupt` it cancels a turn that is
   * answering a message, and the next turn has both.
   */
  overlap?: "queue" | "merge" | "interrupt" | undefined;
  /** Holds a message's turn until the user has paused for this many milliseconds. */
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
 * Defines an agent, for a `Bridge` to serve.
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
