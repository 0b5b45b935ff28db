// A script's model and tools in the AI SDK.

import { isStepCount, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { importInstalled } from "./installed.mjs";
import { TOOLS } from "./script.mjs";

export const { runner } = await importInstalled("novu-agents/ai-sdk");

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** A response may also have `parts`, which come first, in the providers' own form. */
async function* parts(script, response, signal) {
  yield* response.parts ?? [];
  for (const [kind, chunks] of Object.entries({ reasoning: response.reasoning, text: response.text })) {
    if (!chunks) continue;
    yield { type: `${kind}-start`, id: kind };
    for (const delta of [chunks].flat()) yield { type: `${kind}-delta`, id: kind, delta };
    yield { type: `${kind}-end`, id: kind };
  }
  for (const { id, name, input, ...more } of response.calls ?? []) {
    yield { type: "tool-call", toolCallId: id, toolName: name, input: JSON.stringify(input), ...more };
  }
  try {
    await script.end(response, signal);
  } catch (error) {
    if (signal.aborted) throw error;
    return yield { type: "error", error };
  }
  yield { type: "finish", usage, finishReason: { unified: response.calls ? "tool-calls" : "stop" } };
}

function model(script) {
  return new MockLanguageModelV4({
    async doStream({ prompt, abortSignal }) {
      const response = script.respond(prompt);
      if (!response.text && response.then === "fail") await script.end(response);
      return { stream: ReadableStream.from(parts(script, response, abortSignal)) };
    },
  });
}

function settings(script) {
  const inputSchema = z.object({ order: z.number().optional() });
  const own = (name) =>
    tool({ inputSchema, execute: (input, { abortSignal }) => script.call(name, input, abortSignal) });
  return {
    model: model(script),
    tools: Object.fromEntries(TOOLS.map((name) => [name, own(name)])),
    toolApproval: { refund: "user-approval" },
    stopWhen: isStepCount(10),
    onError() {},
  };
}

export const starter = (script, more) => (run) => streamText({ ...settings(script), ...run, ...more });
export const onRun = (script, more) => runner(starter(script, more));

/** The text and the files that the model was given. */
export function read(prompt) {
  const all = prompt.flatMap(({ content }) => content);
  const files = all.filter(({ type }) => type === "file");
  return {
    text: all.map((part) => part.text ?? part.output?.value ?? part.output?.reason).join("\n"),
    files: files.map(({ mediaType, data }) => [mediaType, data.data]),
  };
}
