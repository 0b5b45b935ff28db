// The contenders of "A model's answer". The mock model calls one tool, and then writes 200 tokens a second.

import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { isStepCount, streamText, tool } from "ai";
import { z } from "zod";

const [library, warmUpTurns] = process.argv.slice(2);
const TOKENS = 500;
const TOKEN_GAP_MS = 5;
const WORDS = "Your parcel left the depot at noon, and is due on Friday.".split(" ");
const usage = { inputTokens: { total: 1 }, outputTokens: { total: TOKENS } };
let answers = 0;

function* toolCall() {
  yield { type: "tool-call", toolCallId: "call_1", toolName: "lookup", input: '{"order":88}' };
  yield { type: "finish", usage, finishReason: { unified: "tool-calls" } };
}

async function* answer() {
  const isPaced = ++answers > Number(warmUpTurns);
  // The server that stands for Novu reads the time from this word.
  const firstWord = () => `Stamp${Math.round((performance.timeOrigin + performance.now()) * 1000)}`;
  yield { type: "text-start", id: "1" };
  for (let token = 0; token < TOKENS; token++) {
    if (isPaced) await setTimeout(TOKEN_GAP_MS);
    yield {
      type: "text-delta",
      id: "1",
      delta: token === 0 ? firstWord() : ` ${WORDS[token % WORDS.length]}`,
    };
  }
  yield { type: "text-end", id: "1" };
  yield { type: "finish", usage, finishReason: { unified: "stop" } };
}

const settings = {
  model: {
    specificationVersion: "v4",
    provider: "mock",
    modelId: "mock",
    supportedUrls: {},
    doStream: ({ prompt }) => ({
      stream: ReadableStream.from(prompt.at(-1).role === "tool" ? answer() : toolCall()),
    }),
  },
  tools: {
    lookup: tool({
      inputSchema: z.object({ order: z.number() }),
      execute: ({ order }) => ({ order, status: "shipped" }),
    }),
  },
  stopWhen: isStepCount(2),
};

async function bridgeHandler() {
  if (library === "@novu/framework") {
    const { default: express } = await import("express");
    const { Client, serve } = await import("@novu/framework/express");
    const { agent, toModelMessages } = await import("@novu/framework/ai-sdk");
    const helpdesk = agent("helpdesk", (_, ctx) =>
      streamText({ ...settings, messages: toModelMessages(ctx) }),
    );
    const client = new Client({ secretKey: process.env.NOVU_SECRET_KEY, strictAuthentication: true });
    return express().use(express.json(), serve({ agents: [helpdesk], client }));
  }
  const { agent, Bridge } = await import("novu-agents");
  const { runner } = await import("novu-agents/ai-sdk");
  const helpdesk = agent("helpdesk", { onRun: runner((run) => streamText({ ...settings, ...run })) });
  return new Bridge({ agents: [helpdesk] }).nodeHandler;
}

if (library === "ai") {
  createInterface({ input: process.stdin }).on("line", async () => {
    let length = 0;
    for await (const part of streamText({ ...settings, prompt: "Hello" }).stream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") length += part.text.length;
    }
    console.log(length);
  });
  console.log("ready");
} else {
  const server = createServer(await bridgeHandler());
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(`http://127.0.0.1:${server.address().port}`);
}
