// What a handler's context reads of its event.

import { call } from "./addon.js";
import type { CoreRemoteRunner, CoreWork, Invocation } from "./addon-types.js";
import { configError, NovuError } from "./errors.js";
import type { MessageHandle, Turn } from "./generated/api/turn.js";
import type { Action, Attachment, Message, Reaction, ToolCall } from "./generated/index.js";
import type { Link } from "./link.js";
import type { Locals } from "./locals.js";
import { forCore, readOptions } from "./options.js";
import type { CancelReason } from "./report.js";
import { MODEL_MESSAGE_OPTIONS, type ModelMessageOptions, type RunInput } from "./run-types.js";
import type { Work } from "./work.js";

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

/** @internal */
export class HandledEvent {
  // Most handlers need none of these, so each is made on first use.
  #controller: AbortController | undefined;
  #members: Map<string, unknown> | undefined;
  #locals: Locals | undefined;

  constructor(
    private readonly invocation: Invocation,
    private readonly link: Link,
    private readonly work: Work,
  ) {}

  get signal(): AbortSignal {
    const { signal } = this.#watched();
    this.abortIfCutOff();
    return signal;
  }

  get cancelReason(): CancelReason | undefined {
    return this.invocation.cancelReason() ?? undefined;
  }

  get deliveryId(): string {
    return this.lazy("deliveryId");
  }

  /** The work keeps them, since `onError` has an event of its own. */
  get locals(): Locals {
    if (this.#locals) return this.#locals;
    this.work.locals ??= new Map();
    this.#locals = this.work.locals.get(this.deliveryId) ?? {};
    this.work.locals.set(this.deliveryId, this.#locals);
    return this.#locals;
  }

  abortIfCutOff(): void {
    const controller = this.#controller;
    if (!controller || !this.invocation.isCancelled()) return;
    const message =
      "The turn was cut off by the user's Stop, a newer message, its deadline or a forced close.";
    const reason = new NovuError(message, { kind: "turn_ended", outcome: "not_applied" });
    this.work.inContext(() => controller.abort(reason));
  }

  /** Stops whatever a run that has failed still waits for, such as a slow tool. */
  abortRun(cause: unknown): void {
    const controller = this.#watched();
    this.abortIfCutOff();
    const details = { kind: "turn_ended", outcome: "not_applied", cause } as const;
    controller.abort(new NovuError("The run has failed, so no more of it can be shown.", details));
  }

  #watched(): AbortController {
    if (this.#controller) return this.#controller;
    // The producer of a stream may watch the signal after the handler has returned.
    this.work.atEnd.add(() => this.abortIfCutOff());
    this.#controller = new AbortController();
    return this.#controller;
  }

  get #lazyMembers(): Map<string, unknown> {
    this.#members ??= new Map();
    return this.#members;
  }

  /** One member, or else all that are not lazy, in the form of their generated types. */
  members(name?: string): ReturnType<JSON["parse"]> {
    return JSON.parse(call(() => this.invocation.members(name)));
  }

  lazy<T>(name: string): T {
    if (!this.#lazyMembers.has(name)) this.#lazyMembers.set(name, this.members(name) ?? undefined);
    return this.#lazyMembers.get(name) as T;
  }

  messages(name: string): ReceivedMessage[] {
    const all = this.#lazyMembers.get(name) ?? this.members(name).map((one: Message) => this.message(one));
    this.#lazyMembers.set(name, all);
    return all;
  }

  async once<T>(key: string, run: () => T | PromiseLike<T>): Promise<T> {
    if (typeof key !== "string" || typeof run !== "function") {
      throw configError('`once` takes a key and a function, as in `ctx.once("refund", () => refund())`.');
    }
    const remembered = await this.link.perform<T[]>(undefined, (work) =>
      this.invocation.beginOnce(work, key),
    );
    if (remembered.length > 0) return remembered[0] as T;
    const result = JSON.stringify(await run()) ?? "null";
    return await this.link.perform(undefined, (work) => this.invocation.finishOnce(work, key, result));
  }

  llmMessages(): LlmMessage[] {
    return JSON.parse(call(() => this.invocation.llmMessages()));
  }

  async modelMessages<T>(format: string, options: ModelMessageOptions = {}): Promise<T> {
    const text = forCore(readOptions(options, MODEL_MESSAGE_OPTIONS));
    const start = (work: CoreWork) => this.invocation.modelMessages(work, String(format), text);
    return await this.link.perform(undefined, start);
  }

  async runInput(options: ModelMessageOptions = {}): Promise<RunInput> {
    const text = forCore(readOptions(options, MODEL_MESSAGE_OPTIONS));
    return await this.link.perform(undefined, (work) => this.invocation.runInput(work, text));
  }

  async runRemote(runner: CoreRemoteRunner): Promise<void> {
    await this.link.perform(undefined, (work) => this.invocation.runRemote(work, runner));
  }

  message(given: Message | null | undefined): ReceivedMessage | undefined {
    if (!given) return undefined;
    return { ...given, attachments: (given.attachments ?? []).map((one) => this.#attachment(one)) };
  }

  reaction(given: Reaction | null): ReceivedReaction | undefined {
    if (given?.message) given.message = this.message(given.message);
    return (given ?? undefined) as ReceivedReaction | undefined;
  }

  decision(given: ToolDecision | null, click: Action | null, turn: Turn): ToolDecision | undefined {
    const cardId = click?.sourceMessageId;
    return given ? { ...given, approvalMessage: cardId ? turn.messageHandle(cardId) : undefined } : undefined;
  }

  #attachment(given: Attachment): ReceivedAttachment {
    const download: ReceivedAttachment["download"] = async (options = {}) => {
      const { signal } = readOptions(options, { signal: "an AbortSignal" });
      const work = this.link.work(signal);
      return await work.wait(signal, () => this.invocation.download(given.url, work.core));
    };
    // Not enumerable, so that the attachment stays plain data for metadata and payloads.
    return Object.defineProperty(given, "download", { value: download }) as ReceivedAttachment;
  }
}
