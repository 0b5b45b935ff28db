// It must compile, and never runs.

import type { AGUIEvent, Message, RunAgentInput } from "@ag-ui/core";
import type Anthropic from "@anthropic-ai/sdk";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { generateText, jsonSchema, type LanguageModel, streamText, ToolLoopAgent } from "ai";
import { createAgent } from "langchain";
import { agent, type Card, cardSchema, type RunContext, remoteRunner } from "novu-agents";
import { runner as aiSdk } from "novu-agents/ai-sdk";
import { runner as langchain } from "novu-agents/langchain";
import type OpenAI from "openai";

declare const openai: OpenAI, claude: Anthropic, model: LanguageModel, events: AsyncIterable<AGUIEvent>;

export async function messages(ctx: RunContext): Promise<[Message[], RunAgentInput]> {
  await openai.chat.completions.create({
    model: "any",
    messages: await ctx.modelMessages("openai"),
    tools: [{ type: "function", function: { name: "card", parameters: cardSchema() } }],
  });
  await claude.messages.create({
    model: "any",
    max_tokens: 1,
    messages: await ctx.modelMessages("anthropic", { files: "url", maxBytes: 1000 }),
    tools: [{ name: "card", input_schema: cardSchema() }],
  });
  jsonSchema<Card>(cardSchema());
  // @ts-expect-error: the formats differ.
  await claude.messages.create({ model: "any", max_tokens: 1, messages: await ctx.modelMessages("openai") });
  // @ts-expect-error: there is no such format.
  await ctx.modelMessages("gemini");
  // @ts-expect-error: a string is not a run.
  await ctx.relay("Hello");
  return [await ctx.modelMessages("ag-ui"), await ctx.runInput()];
}

const graph = new StateGraph(MessagesAnnotation);
agent("a", { onRun: () => events });
agent("a", { onRun: (ctx) => (ctx.message ? ctx.relay(events) : ctx.action?.actionId) });
agent("a", { onRun: () => ["Hi", { type: "TOOL_CALL_END", toolCallId: "1" }] });
agent("a", { onMessage: (ctx) => ctx.relay(events) });
// @ts-expect-error: only `onRun` relays what it returns.
agent("a", { onMessage: () => events });
agent("a", { onRun: remoteRunner("http://localhost:8000", { headers: { authorization: "Bearer 1" } }) });
agent("a", {
  onRun: aiSdk((settings, ctx) => streamText({ model, instructions: ctx.platform, ...settings })),
});
agent("a", { onRun: aiSdk((settings) => new ToolLoopAgent({ model }).stream(settings), { files: "none" }) });
// @ts-expect-error: it does not stream.
aiSdk((settings) => generateText({ model, ...settings }));
agent("a", {
  onRun: langchain(createAgent({ model: "any" }), { config: (ctx) => ({ tags: [ctx.platform] }) }),
});
agent("a", { onRun: langchain(async () => graph.compile()) });
// @ts-expect-error: it is not compiled.
langchain(graph);
