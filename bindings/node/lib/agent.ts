import type { AgentOutline } from "./addon-agents.js";
import type {
  ActionContext,
  Context,
  MessageContext,
  ReactionContext,
  ToolApprovalContext,
} from "./context.js";
import { configError } from "./errors.js";
import type { MessageContent, MessageHandle } from "./message.js";
import { type OptionTypes, readOptions } from "./options.js";

/** Returned by `onError`, it shows the user nothing in place of Novu's notice. */
export const SUPPRESS: { readonly suppress: true } = Object.freeze({ suppress: true });

/** What a handler returns. Content becomes the turn's last reply; a message's handle, or nothing, posts nothing. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler may end by returning what a verb returned.
export type Answer = MessageContent | MessageHandle | null | undefined | void;

/** Handles one sort of event. */
export type Handler<Given extends Context = Context> = (ctx: Given) => Answer | PromiseLike<Answer>;

/** An agent's handlers. An event with no handler is acknowledged, and answered with nothing. */
export interface Handlers {
  /** A user wrote. */
  onMessage?: Handler<MessageContext> | undefined;
  /** A user clicked a button, or chose from a select. */
  onAction?: Handler<ActionContext> | undefined;
  /** A user added or removed a reaction. */
  onReaction?: Handler<ReactionContext> | undefined;
  /** The agent resolved the conversation. Resolving it again from here does nothing. */
  onResolve?: Handler | undefined;
  /** A user approved or denied a tool call. Without this handler the click goes to `onAction`. */
  onToolApproval?: Handler<ToolApprovalContext> | undefined;
  /** A user edited a message. */
  onMessageUpdated?: Handler<MessageContext> | undefined;
  /** A user deleted a message. */
  onMessageDeleted?: Handler<MessageContext> | undefined;
  /**
   * Another handler threw `error`, or an effect that it queued failed. Return content to show in
   * place of Novu's notice, {@link SUPPRESS} to show nothing, or nothing to let the notice through.
   */
  onError?:
    | ((error: unknown, ctx: Context) => Answer | typeof SUPPRESS | PromiseLike<Answer | typeof SUPPRESS>)
    | undefined;
}

/** The handlers of one of Novu's agents, as {@link agent} gives them. */
export interface Agent {
  /** The agent's identifier in Novu. */
  readonly id: string;
  /** Its handlers. */
  readonly handlers: Readonly<Handlers>;
}

const HANDLERS: OptionTypes<Handlers> = {
  onMessage: "a function",
  onAction: "a function",
  onReaction: "a function",
  onResolve: "a function",
  onToolApproval: "a function",
  onMessageUpdated: "a function",
  onMessageDeleted: "a function",
  onError: "a function",
};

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

/** Checks a list of agents, and gives what the core needs to know of each. */
export function outline(agents: readonly Agent[] | undefined): AgentOutline[] {
  if (!Array.isArray(agents) || agents.some((given) => typeof given?.id !== "string" || !given.handlers)) {
    throw configError("`agents` must be an array of what `agent(id, handlers)` returns.");
  }
  return agents.map(({ id, handlers }) => ({ id, handlers: Object.keys(agent(id, handlers).handlers) }));
}
