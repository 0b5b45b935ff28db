import { call } from "./call.js";
import type {
  Addressees,
  Card,
  Choice,
  ConversationRef,
  HumanPrompt,
  Recipients,
  ToolApprovalCard,
  ToolCall,
  ToolResult,
  TopicRecipient,
} from "./generated/index.js";
import { toText } from "./json.js";
import { type EditOptions, type MessageContent, MessageHandle } from "./message.js";
import { Metadata } from "./metadata.js";
import { known, type Verbs } from "./verbs.js";

/** The options of a new message. */
export interface ReplyOptions extends EditOptions {
  /** The platform's id of a message to quote, on WhatsApp and Telegram. */
  quote?: string | undefined;
  /** Names the message within its turn, in place of its position. One key posts once. */
  key?: string | undefined;
}

/** The options of a trigger. */
export interface TriggerOptions {
  /** Who is notified. The default is the conversation's subscriber. */
  to?: Recipients | TopicRecipient | undefined;
  /** The workflow's input. */
  payload?: object | undefined;
}

/** What to ask a person: text, the wording for Novu's own card, or a whole card. */
export type Question = string | HumanPrompt | Card;

/** The options of a human request. */
export interface QuestionOptions {
  /** Up to 50 subscribers to ask. The default is the conversation's. */
  to?: Addressees | undefined;
  /** Who is asking. */
  sender?: string | undefined;
  /** How long the request stays open, from a minute to five days. The default is a day. */
  ttlSeconds?: number | undefined;
  /** The request's id, in place of a random one. A whole card needs it for its buttons' ids. */
  requestId?: string | undefined;
}

/**
 * One stretch of speaking in a conversation. Its effects go out in the order of the calls.
 *
 * A verb checks its arguments when it is called, and throws a `validation` error there. One that
 * returns a promise is sent at once, awaited or not; the others ride with the next request. A
 * failure that nobody awaited is reported when the turn ends.
 */
export class Turn {
  /** The conversation's metadata. */
  readonly metadata: Metadata;
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs) {
    this.#verbs = verbs;
    this.metadata = new Metadata(verbs);
  }

  /** Names this conversation, for a later `client.turn`. It is plain data, and holds no secret. */
  get conversationRef(): ConversationRef {
    return JSON.parse(call(() => this.#verbs.core.conversationRef()));
  }

  /** Posts a message. */
  reply(content: MessageContent, options?: ReplyOptions): Promise<MessageHandle> {
    const args = { content, ...known(options, "files", "quote", "key") };
    return this.#verbs.sendFor("reply", args, (id) => this.messageHandle(id as string));
  }

  /**
   * Shows markdown as it is produced: by paced edits where the platform allows them, and else as
   * typing and then the whole text. If the producer throws, the text so far stays.
   * @returns The last message, unless the text was blank.
   */
  stream(chunks: AsyncIterable<string> | Iterable<string>): Promise<MessageHandle | undefined> {
    return this.#verbs.stream(chunks, (id) => (id === null ? undefined : this.messageHandle(id)));
  }

  /** A handle on an earlier message, by the id of its own handle or by its platform's id. */
  messageHandle(id: string): MessageHandle {
    return new MessageHandle(this.#verbs, toText("id", id));
  }

  /** Shows that the agent is typing. Slack also shows the status. */
  typing(status?: string): Promise<void> {
    return this.#verbs.send("typing", { status });
  }

  /** Stops the typing indicator. The turn's end does so too. */
  stopTyping(): Promise<void> {
    return this.#verbs.send("stopTyping");
  }

  /**
   * Asks the user to approve a tool call.
   * @param options.card Other wording for Novu's card, or a whole card whose buttons have the ids
   * `tool-approval:approve:<call id>` and `tool-approval:deny:<call id>`.
   */
  requestToolApproval(
    toolCall: ToolCall,
    options?: { card?: ToolApprovalCard | Card | undefined },
  ): Promise<void> {
    return this.#verbs.send("requestToolApproval", { toolCall, ...known(options, "card") });
  }

  /** Shows a running step on the plan card, where the platform has one. */
  toolStarted(toolCall: ToolCall): Promise<void> {
    return this.#verbs.send("toolStarted", { toolCall });
  }

  /** Keeps what a tool returned in the history. */
  toolResult(result: ToolResult): Promise<void> {
    return this.#verbs.send("toolResult", known(result, "toolCallId", "toolName", "output", "preview"));
  }

  /** Sends an event of your own to web chat clients. `data` may take 64 KiB. */
  emit(name: string, data?: unknown): Promise<void> {
    return this.#verbs.send("emit", { name, data });
  }

  /** Sends what is queued, except `resolve`. Failures are still reported when the turn ends. */
  flush(): Promise<void> {
    return this.#verbs.send("flush");
  }

  /** Starts a Novu workflow. */
  trigger(workflowId: string, options?: TriggerOptions): void {
    this.#verbs.queue("trigger", { workflowId, ...known(options, "to", "payload") });
  }

  /** Marks the conversation as resolved, after the turn's last message. */
  resolve(summary?: string): void {
    this.#verbs.queue("resolve", { summary });
  }

  /** Puts an emoji, such as `thumbs_up`, on a message. */
  addReaction(messageId: string, emoji: string): void {
    this.#verbs.queue("addReaction", { messageId, emoji });
  }

  /** Takes the agent's emoji off a message. */
  removeReaction(messageId: string, emoji: string): void {
    this.#verbs.queue("removeReaction", { messageId, emoji });
  }

  /** Deletes a message. */
  deleteMessage(messageId: string): void {
    this.#verbs.queue("deleteMessage", { messageId });
  }

  /** Asks a person for free text. Returns the id that the answer will carry. */
  ask(question: Question, options?: QuestionOptions): string {
    return this.#human("ask", { prompt: question }, options);
  }

  /** Asks a person for yes or no. Returns the id that the answer will carry. */
  askApproval(question: Question, options?: QuestionOptions): string {
    return this.#human("askApproval", { prompt: question }, options);
  }

  /** Asks a person for one of two to ten choices. Returns the id that the answer will carry. */
  askChoice(question: Question, choices: readonly Choice[], options?: QuestionOptions): string {
    return this.#human("askChoice", { prompt: question, options: choices }, options);
  }

  /** Tells a person something that needs no answer. Returns the request's id. */
  tell(notice: Question, options?: QuestionOptions): string {
    return this.#human("tell", { prompt: notice }, options);
  }

  #human(verb: string, args: object, options: QuestionOptions | undefined): string {
    return this.#verbs.queue(verb, {
      ...args,
      ...known(options, "to", "sender", "ttlSeconds", "requestId"),
    }) as string;
  }
}
