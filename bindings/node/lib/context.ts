import type { Invocation } from "./addon-agents.js";
import { call, callAsync } from "./call.js";
import { NovuError } from "./errors.js";
import type {
  Action,
  Attachment,
  Conversation,
  HistoryEntry,
  HumanResponse,
  Message,
  Platform,
  PlatformContext,
  Reaction,
  Subscriber,
  ToolCall,
  WorkflowNotification,
} from "./generated/index.js";
import type { MessageHandle } from "./message.js";
import { readOptions } from "./options.js";
import { Turn } from "./turn.js";
import type { Verbs } from "./verbs.js";

/** A file that a user sent. */
export interface ReceivedAttachment extends Attachment {
  /** Its bytes as a `Buffer`, up to 25 MiB. The link lasts 15 minutes, and is not sent the secret key. */
  download(options?: { signal?: AbortSignal | undefined }): Promise<Uint8Array>;
}

/** What a user wrote. */
export interface ReceivedMessage extends Message {
  /** Its files. */
  attachments: ReceivedAttachment[];
}

/** An emoji that a user added or removed. */
export interface ReceivedReaction extends Reaction {
  /** The message, if Novu has it. */
  message?: ReceivedMessage | undefined;
}

/** A user's answer to `requestToolApproval`. */
export interface ToolDecision {
  /** Whether the call may go ahead. */
  approved: boolean;
  /** The call. Its name is empty if the request has left the history that Novu sends. */
  toolCall: ToolCall & { input?: Record<string, unknown> | undefined };
  /** The card that was clicked, to edit or delete, if Novu named it. */
  approvalMessage: MessageHandle | undefined;
}

/** A message as the OpenAI and Anthropic SDKs take it. */
export interface LlmMessage {
  /** Who wrote it. */
  role: "user" | "assistant";
  /** Text that is not blank. */
  content: string;
}

/** A handler's turn, and the event that started it. */
export class Context extends Turn {
  /** The message that was written, edited or deleted. */
  readonly message: ReceivedMessage | undefined;
  /** An edited message as it was, if the platform tells. */
  readonly previousMessage: ReceivedMessage | undefined;
  /** The click. */
  readonly action: Action | undefined;
  /** The reaction. */
  readonly reaction: ReceivedReaction | undefined;
  /** The user's decision on a tool call. */
  readonly decision: ToolDecision | undefined;
  /** The answer to a human request, if this event carries one. */
  readonly humanResponse: HumanResponse | undefined;
  /** The user, if they are linked to a subscriber. */
  readonly subscriber: Subscriber | undefined;
  /** The conversation, as it was when Novu sent the event. */
  readonly conversation: Conversation;
  /** What was bound when the channel was connected. */
  readonly context: Record<string, unknown> | undefined;
  /** The workflow message that this conversation answers. */
  readonly notification: WorkflowNotification | undefined;
  /** Where the conversation is. */
  readonly platform: Platform;
  /** Where on that platform. */
  readonly platformContext: PlatformContext;
  readonly #invocation: Invocation;
  #history: HistoryEntry[] | undefined;
  #signal: AbortSignal | undefined;

  /** @internal */
  constructor(verbs: Verbs, invocation: Invocation) {
    super(verbs);
    this.#invocation = invocation;
    const data = JSON.parse(call(() => invocation.data()));
    this.message = data.message ?? undefined;
    this.previousMessage = data.previousMessage ?? undefined;
    this.action = data.action ?? undefined;
    this.reaction = data.reaction ?? undefined;
    const cardId = this.action?.sourceMessageId;
    this.decision = data.decision
      ? { ...data.decision, approvalMessage: cardId ? this.messageHandle(cardId) : undefined }
      : undefined;
    this.humanResponse = data.humanResponse ?? undefined;
    this.subscriber = data.subscriber ?? undefined;
    this.conversation = data.conversation;
    this.context = data.context ?? undefined;
    this.notification = data.notification ?? undefined;
    this.platform = data.platform;
    this.platformContext = data.platformContext;
    for (const message of [this.message, this.previousMessage, this.reaction?.message]) {
      if (!message) continue;
      message.attachments ??= [];
      for (const attachment of message.attachments) addDownload(attachment, invocation);
    }
  }

  /** The newest entries, oldest first. The message being delivered is among them. */
  get history(): HistoryEntry[] {
    this.#history ??= JSON.parse(call(() => this.#invocation.history())) as HistoryEntry[];
    return this.#history;
  }

  /** Aborts when the user's Stop, the deadline or a forced close cuts the turn off. Pass it to slow calls. */
  get signal(): AbortSignal {
    this.#signal ??= signalOf(this.#invocation);
    return this.#signal;
  }

  /** The history's messages as a language model takes them. The one being delivered is there once, last. */
  llmMessages(): LlmMessage[] {
    return JSON.parse(call(() => this.#invocation.llmMessages()));
  }
}

/** The context of `onMessage`, `onMessageUpdated` and `onMessageDeleted`. */
export interface MessageContext extends Context {
  readonly message: ReceivedMessage;
}

/** The context of `onAction`. */
export interface ActionContext extends Context {
  readonly action: Action;
}

/** The context of `onReaction`. */
export interface ReactionContext extends Context {
  readonly reaction: ReceivedReaction;
}

/** The context of `onToolApproval`. */
export interface ToolApprovalContext extends ActionContext {
  readonly decision: ToolDecision;
}

/** Not enumerable, so that the attachment stays plain data for metadata and payloads. */
function addDownload(attachment: Attachment, invocation: Invocation): void {
  const download: ReceivedAttachment["download"] = async (options = {}) => {
    const { signal } = readOptions(options, { signal: "an AbortSignal" });
    return await callAsync(signal, (cancellation) => invocation.download(attachment.url, cancellation));
  };
  Object.defineProperty(attachment, "download", { value: download });
}

function signalOf(invocation: Invocation): AbortSignal {
  const controller = new AbortController();
  const abortIfCutOff = (): void => {
    if (!invocation.isCancelled()) return;
    const message = "The turn was cut off by the user's Stop, its deadline or a forced close.";
    controller.abort(new NovuError(message, { kind: "turn_ended", outcome: "not_applied" }));
  };
  abortIfCutOff();
  invocation.over().then(abortIfCutOff, abortIfCutOff);
  return controller.signal;
}
