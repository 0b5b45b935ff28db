// The same agent with no framework: a loop over Anthropic's SDK, which yields text and AG-UI's events.

import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { agent, Bridge, type RunContext, type RunEvent } from "novu-agents";
import { listen, lookUp, refund } from "./shop.js";

const MOST_STEPS = 10;
const claude = new Anthropic();
const input_schema: Anthropic.Tool.InputSchema = {
  type: "object",
  properties: { order: { type: "number" } },
  required: ["order"],
};
const settings = {
  model: "claude-sonnet-4-6",
  max_tokens: 4096,
  system: "You help a shop's customers with their orders.",
  tools: [
    { name: "lookup", description: "Finds an order", input_schema },
    { name: "refund", description: "Refunds an order", input_schema },
  ],
};

async function callTool(toolCallId: string, name: string, json: string): Promise<RunEvent> {
  const content = await (name === "refund" ? refund : lookUp)(JSON.parse(json).order);
  return { type: "TOOL_CALL_RESULT", messageId: `${toolCallId}-result`, toolCallId, content };
}

async function* onRun(ctx: RunContext): AsyncGenerator<RunEvent | string> {
  const { threadId, runId, messages, resume = [] } = await ctx.runInput({ files: "none" });
  yield { type: "RUN_STARTED", threadId, runId };

  // After the user's decisions, the approved calls run first. The model is told of the others for us.
  const earlierCalls = messages.flatMap(
    (message) => (message.role === "assistant" && message.toolCalls) || [],
  );
  for (const { id, function: call } of earlierCalls) {
    const payload = resume.find(({ interruptId }) => interruptId === id)?.payload;
    if (typeof payload === "object" && payload.approved) yield await callTool(id, call.name, call.arguments);
  }

  const interrupts = [];
  for (let step = 0; step < MOST_STEPS && interrupts.length === 0; step++) {
    // These hold the user's pictures and PDFs, and all that this run has yielded so far.
    const messages = await ctx.modelMessages("anthropic");
    const stream = claude.messages.stream({ ...settings, messages }, { signal: ctx.signal });
    for await (const event of stream) {
      if (event.type === "content_block_delta" && event.delta.type === "text_delta") yield event.delta.text;
    }
    const calls = (await stream.finalMessage()).content.filter((block) => block.type === "tool_use");
    if (calls.length === 0) break;
    for (const { id, name, input } of calls) {
      yield { type: "TOOL_CALL_CHUNK", toolCallId: id, toolCallName: name, delta: JSON.stringify(input) };
    }
    for (const { id, name, input } of calls) {
      if (name === "refund") interrupts.push({ id, reason: "tool_call", toolCallId: id });
      else yield await callTool(id, name, JSON.stringify(input));
    }
  }
  const outcome = interrupts.length > 0 ? { type: "interrupt", interrupts } : { type: "success" };
  yield { type: "RUN_FINISHED", threadId, runId, outcome };
}

listen(createServer(new Bridge({ agents: [agent("helpdesk", { onRun })] }).nodeHandler));
