// A scripted model, for the tests and for trying the agent with no key.

import { randomUUID } from "node:crypto";
import { type LanguageModel, simulateReadableStream } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { findOrder } from "./shop.js";

type DoStream = MockLanguageModelV4["doStream"];
type Prompt = Parameters<DoStream>[0]["prompt"];
type Part = Awaited<ReturnType<DoStream>>["stream"] extends ReadableStream<infer Each> ? Each : never;

function finish(reason: "stop" | "tool-calls"): Part {
  const inputTokens = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { inputTokens, outputTokens: { total: 0, text: 0, reasoning: 0 } };
  return { type: "finish", finishReason: { unified: reason, raw: reason }, usage };
}

function say(delta: string): Part[] {
  const id = randomUUID();
  return [
    { type: "text-start", id },
    { type: "text-delta", id, delta },
    { type: "text-end", id },
    finish("stop"),
  ];
}

function respond(prompt: Prompt): Part[] {
  const last = prompt.at(-1)?.content.at(-1);
  if (typeof last === "object" && last.type === "tool-result") {
    return say(last.output.type === "text" ? last.output.value : "I have not refunded it.");
  }
  const order = typeof last === "object" && last.type === "text" ? findOrder(last.text) : undefined;
  if (order === undefined)
    return say("Which order should I refund? I only follow a script until you set MODEL.");
  const input = JSON.stringify({ order });
  return [{ type: "tool-call", toolCallId: randomUUID(), toolName: "refund", input }, finish("tool-calls")];
}

export function standIn(): LanguageModel {
  return new MockLanguageModelV4({
    doStream: async ({ prompt }) => ({ stream: simulateReadableStream({ chunks: respond(prompt) }) }),
  });
}
