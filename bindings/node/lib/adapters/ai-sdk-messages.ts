// A run's input as the AI SDK's messages.

import type * as ai from "ai" with { "resolution-mode": "import" };
import type { AgUiMessage, AgUiPart, RunInput } from "../run-types.js";
import {
  type AssistantMessage,
  type Call,
  DENIED,
  decision,
  NOT_RUN,
  Opaque,
  parsed,
  textOf,
} from "./ag-ui.js";

type AssistantPart = Exclude<ai.AssistantContent, string>[number];
type Result = Extract<AgUiMessage, { role: "tool" }>;
export type Provided = { providerOptions?: ai.ProviderMetadata | undefined };
export type TextBlock = Provided & { length: number };
export type KeptCall = Provided & {
  providerExecuted?: boolean | undefined;
  request?: ai.ToolApprovalRequest;
};

export const REASONING = new Opaque<Provided>("ai", "message");
/** The blocks that a message's text came in. */
export const TEXT = new Opaque<TextBlock[]>("ai", "message");
export const CALL = new Opaque<KeptCall>("ai", "tool-call");
/** What a tool's `toModelOutput` made of its result. */
export const MODEL_OUTPUT = new Opaque<string>("ai", "message");

export function toModelMessages(input: RunInput): ai.ModelMessage[] {
  const results = new Map<string, Result>();
  for (const message of input.messages) if (message.role === "tool") results.set(message.toolCallId, message);
  const messages: ai.ModelMessage[] = [];
  let parts: AssistantPart[] = [];
  for (const message of input.messages) {
    if (message.role === "user") {
      const { content } = message;
      messages.push({ role: "user", content: typeof content === "string" ? content : content.map(userPart) });
    } else if (message.role === "reasoning") {
      parts.push({ type: "reasoning", text: message.content, ...provided(REASONING.of(message)) });
    } else if (message.role === "assistant") {
      const answers: ai.ToolContent = [];
      parts.push(...textParts(message));
      for (const call of message.toolCalls ?? []) {
        addCall(call, results.get(call.id) ?? decision(input, call.id), parts, answers);
      }
      messages.push({ role: "assistant", content: parts });
      if (answers.length > 0) messages.push({ role: "tool", content: answers });
      parts = [];
    }
  }
  return messages;
}

function provided(kept: Provided | undefined): { providerOptions?: ai.ProviderMetadata } {
  return kept?.providerOptions ? { providerOptions: kept.providerOptions } : {};
}

function userPart(part: AgUiPart): ai.TextPart | ai.FilePart {
  if (part.type === "text") return part;
  const { type, value, mimeType } = part.source;
  return {
    type: "file",
    data: type === "url" ? new URL(value) : value,
    mediaType: mimeType,
    ...part.metadata,
  };
}

function textParts(message: AssistantMessage): ai.TextPart[] {
  let rest = message.content ?? "";
  const parts: ai.TextPart[] = [];
  for (const block of TEXT.of(message) ?? []) {
    parts.push({ type: "text", text: rest.slice(0, block.length), ...provided(block) });
    rest = rest.slice(block.length);
  }
  return rest ? [...parts, { type: "text", text: rest }] : parts;
}

/** @param outcome Its result, or else the user's decision if they made one. */
function addCall(
  call: Call,
  outcome: Result | boolean | undefined,
  parts: AssistantPart[],
  answers: ai.ToolContent,
): void {
  const kept = CALL.of(call);
  const names = { toolCallId: call.id, toolName: call.function.name };
  const part = {
    type: "tool-call",
    ...names,
    input: parsed(call.function.arguments) ?? {},
    ...provided(kept),
  } as const;
  const answer = (output: ai.ToolResultPart["output"]) =>
    ({ type: "tool-result", ...names, output }) as const;
  const byProvider = kept?.providerExecuted ? { providerExecuted: true } : {};

  if (typeof outcome === "boolean") {
    // The AI SDK runs an approved call by itself, before it asks the model.
    const request = kept?.request ?? {
      type: "tool-approval-request",
      approvalId: call.id,
      toolCallId: call.id,
    };
    const { approvalId } = request;
    const reason = outcome ? {} : { reason: DENIED };
    parts.push({ ...part, ...byProvider }, request);
    answers.push({ type: "tool-approval-response", approvalId, approved: outcome, ...reason, ...byProvider });
  } else if (outcome === undefined) {
    parts.push(part);
    answers.push(answer({ type: "execution-denied", reason: NOT_RUN }));
  } else {
    const value = MODEL_OUTPUT.of(outcome) ?? textOf(outcome.content);
    // A provider takes its own tool's result only whole, and in the assistant's message.
    const whole = kept?.providerExecuted && outcome.error === undefined ? parsed(value) : undefined;
    if (whole !== undefined) {
      parts.push({ ...part, ...byProvider }, answer({ type: "json", value: whole }));
    } else {
      parts.push(part);
      answers.push(answer({ type: outcome.error === undefined ? "text" : "error-text", value }));
    }
  }
}
