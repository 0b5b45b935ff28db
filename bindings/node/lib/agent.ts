import { configError } from "./errors.js";
import { HANDLERS, type Handlers } from "./generated/api/handlers.js";
import { readOptions } from "./options.js";

/** The handlers of one of Novu's agents, as {@link agent} gives them. */
export interface Agent {
  /** The agent's identifier in Novu. */
  readonly id: string;
  /** Its handlers. */
  readonly handlers: Readonly<Handlers>;
}

/**
 * Defines an agent, for a `Bridge` to serve.
 * @param id The agent's identifier in Novu.
 * @throws {NovuError} Of kind `config`, for a handler with an unknown name.
 */
export function agent(id: string, handlers: Handlers): Agent {
  if (typeof id !== "string") throw configError("An agent's id must be a string: its identifier in Novu.");
  const checked = Object.entries(readOptions(handlers, HANDLERS) as Record<string, () => unknown>);
  const bound = checked.map(([name, handler]) => [name, handler.bind(handlers)]);
  return Object.freeze({ id, handlers: Object.freeze(Object.fromEntries(bound)) });
}
