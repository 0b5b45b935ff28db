// A run's input as LangChain's messages, and what is kept of those that a graph adds.

import type * as lc from "@langchain/core/messages";
import type { AgUiMessage, AgUiPart } from "../run-types.js";
import { type AssistantMessage, type Call, Opaque, parsed, textOf } from "./ag-ui.js";

/** The user's own copy of the module, which is either ESM or CommonJS. */
export type MessageClasses = typeof lc;
export type ToolCall = { id: string; name: string; args: Record<string, unknown> };

/** Where providers put thinking, signatures and encrypted reasoning. */
interface Kept {
  content: lc.ContentBlock[] | undefined;
  additional_kwargs: Record<string, unknown>;
  response_metadata: Record<string, unknown>;
}

export const PROVIDER_PARTS = new Opaque<Kept>("langchain", "message");
/** Blocks that repeat `tool_calls`, from which each provider makes them anew. */
const CALL_BLOCKS = ["tool_call", "tool_call_chunk", "tool_use", "input_json_delta", "functionCall"];

/** Undefined if its text and its calls say it all. */
export function providerParts(message: lc.AIMessage): Kept | undefined {
  const { tool_calls, function_call, ...additional_kwargs } = message.additional_kwargs;
  const { model_provider, output_version } = message.response_metadata;
  const blocks =
    typeof message.content === "string"
      ? []
      : message.content.filter(({ type }) => !CALL_BLOCKS.includes(type));
  const isPlain = blocks.every(
    ({ type, text, index, ...others }) => type === "text" && Object.keys(others).length === 0,
  );
  if (isPlain && Object.keys(additional_kwargs).length === 0) return undefined;
  return {
    content: isPlain ? undefined : blocks,
    additional_kwargs,
    response_metadata: { model_provider, output_version },
  };
}

export function toToolCall({ id, function: { name, arguments: json } }: Call): ToolCall {
  return { id, name, args: parsed(json) ?? {} };
}

/** @param unanswered What to say of each call that has no result, and is not to run. */
export function toMessages(
  classes: MessageClasses,
  given: AgUiMessage[],
  unanswered: Map<string, string>,
): lc.BaseMessage[] {
  const names = new Map<string, string>();
  const result = (tool_call_id: string, content: string, status: "success" | "error") =>
    new classes.ToolMessage({ tool_call_id, name: names.get(tool_call_id) ?? "", content, status });

  return given.flatMap((message): lc.BaseMessage[] => {
    if (message.role === "user") {
      const { id, content } = message;
      const fields = typeof content === "string" ? { content } : { contentBlocks: content.map(userBlock) };
      return [new classes.HumanMessage({ id, ...fields })];
    }
    if (message.role === "tool") {
      return [
        result(
          message.toolCallId,
          textOf(message.content),
          message.error === undefined ? "success" : "error",
        ),
      ];
    }
    if (message.role !== "assistant") return [];
    const calls = message.toolCalls ?? [];
    for (const call of calls) names.set(call.id, call.function.name);
    const closed = calls.filter(({ id }) => unanswered.has(id));
    return [
      assistant(classes, message),
      ...closed.map(({ id }) => result(id, unanswered.get(id) ?? "", "error")),
    ];
  });
}

function assistant(classes: MessageClasses, message: AssistantMessage): lc.AIMessage {
  const kept = PROVIDER_PARTS.of(message);
  const tool_calls = (message.toolCalls ?? []).map((call) => ({
    type: "tool_call" as const,
    ...toToolCall(call),
  }));
  return new classes.AIMessage({
    ...kept,
    id: message.id,
    content: kept?.content ?? message.content ?? "",
    tool_calls,
  });
}

function userBlock(part: AgUiPart): lc.ContentBlock.Standard {
  if (part.type === "text") return part;
  const { type, value, mimeType } = part.source;
  const file = { mimeType, ...(type === "url" ? { url: value } : { data: value }) };
  return part.type === "image"
    ? { type: "image", ...file }
    : { type: "file", ...file, metadata: { ...part.metadata } };
}
