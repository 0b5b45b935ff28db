// What the adapters write and read of AG-UI.

import { randomUUID } from "node:crypto";
import type { AgUiMessage, AgUiPart, RunEvent, RunInput } from "../run-types.js";
import { watch } from "../work.js";

/** An event, or a piece of text. */
export type Item = RunEvent | string;
export type AssistantMessage = Extract<AgUiMessage, { role: "assistant" }>;
export type Call = NonNullable<AssistantMessage["toolCalls"]>[number];
export type Interrupt = {
  id: string;
  reason: string;
  toolCallId?: string | undefined;
  message?: string | undefined;
};

/** What a model is told of a call that has not run. */
export const DENIED = "The user denied this call, so it did not run.";
export const NOT_RUN = "This call was not approved in time, so it did not run.";

/** One run's input, its first and last events, and the signal that its framework watches. */
export class Run {
  readonly #stop = new AbortController();
  readonly #unwatch: () => void;
  #hasFinished = false;

  constructor(
    readonly input: RunInput,
    turnSignal: AbortSignal,
  ) {
    turnSignal.throwIfAborted();
    this.#unwatch = watch(turnSignal, () => this.#stop.abort(turnSignal.reason));
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  start(): RunEvent {
    return { type: "RUN_STARTED", threadId: this.input.threadId, runId: this.input.runId };
  }

  finish(interrupts: Interrupt[]): RunEvent {
    this.#hasFinished = true;
    const outcome = interrupts.length > 0 ? { type: "interrupt", interrupts } : { type: "success" };
    return { type: "RUN_FINISHED", threadId: this.input.threadId, runId: this.input.runId, outcome };
  }

  /** Call it however the run ends. It stops a framework that is still at work. */
  close(): void {
    this.#unwatch();
    if (!this.#hasFinished) this.#stop.abort();
  }
}

/** Starts or goes on with a message. Plain strings then add to it, which costs less than an event for each. */
export function text(messageId: string, delta: string): RunEvent {
  return { type: "TEXT_MESSAGE_CHUNK", messageId, role: "assistant", delta };
}

export function toolCall(
  toolCallId: string,
  toolCallName: string,
  input: unknown,
  parentMessageId?: string,
): RunEvent[] {
  return [
    { type: "TOOL_CALL_START", toolCallId, toolCallName, parentMessageId },
    { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(input ?? {}) },
    { type: "TOOL_CALL_END", toolCallId },
  ];
}

export function toolResult(
  toolCallId: string,
  content: string,
  isError: boolean,
  messageId: string = randomUUID(),
): RunEvent {
  const metadata = isError ? { isError } : undefined;
  // A tool that cuts its text short may cut a character in half, which must not fail the run.
  return { type: "TOOL_CALL_RESULT", messageId, toolCallId, content: content.toWellFormed(), metadata };
}

/** The call's id is the interrupt's too, since an answer names only the interrupt. */
export function approval(toolCallId: string): Interrupt {
  return { id: toolCallId, reason: "tool_call", toolCallId };
}

/** Whether the user approved this call. It is undefined unless they have just decided. */
export function decision({ resume }: RunInput, toolCallId: string): boolean | undefined {
  const payload = resume?.find(({ interruptId }) => interruptId === toolCallId)?.payload;
  return typeof payload === "object" ? payload.approved : undefined;
}

/** The calls that the input's `resume` answers. */
export function openCalls({ messages }: RunInput): Call[] {
  const answered = new Set(messages.map((message) => message.role === "tool" && message.toolCallId));
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  return calls.filter(({ id }) => !answered.has(id));
}

export function textOf(content: string | AgUiPart[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

/** Undefined unless it is JSON. */
export function parsed(json: string | undefined): ReturnType<JSON["parse"]> {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    return undefined;
  }
}

/**
 * What a framework needs back with a message or a call, and AG-UI has no member for. It goes under the
 * framework's name, so that a conversation can move to another. Stores keep it, so its names are a format.
 */
export class Opaque<Value> {
  constructor(
    private readonly framework: string,
    private readonly subtype: "message" | "tool-call",
  ) {}

  event(entityId: string, value: Value): RunEvent {
    const encryptedValue = JSON.stringify({ [this.framework]: value });
    return { type: "REASONING_ENCRYPTED_VALUE", subtype: this.subtype, entityId, encryptedValue };
  }

  of(entity: { encryptedValue?: string }): Value | undefined {
    return parsed(entity.encryptedValue)?.[this.framework];
  }
}
