// A script's model and tools in LangChain.

import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import { importInstalled } from "./installed.mjs";
import { TOOLS } from "./script.mjs";

export const { runner } = await importInstalled("novu-agents/langchain");

// LangChain sends traces to LangSmith if one of its variables says so.
for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name];

export function model(script) {
  return new (class extends BaseChatModel {
    _llmType() {
      return "script";
    }

    bindTools() {
      return this;
    }

    _generate() {
      throw new Error("the adapter must stream");
    }

    async *_streamResponseChunks(messages, { signal }, run) {
      const response = script.respond(messages);
      const call = ({ id, name, input }, index) => ({
        tool_call_chunks: [{ id, name, args: JSON.stringify(input), index }],
      });
      const chunks = [
        ...(response.reasoning
          ? [{ content: [{ type: "reasoning", reasoning: response.reasoning, index: 0 }] }]
          : []),
        ...(response.text ?? []).map((text) => ({ content: [{ type: "text", text, index: 1 }] })),
        ...(response.calls ?? []).map(call),
      ];
      for (const fields of chunks) {
        const message = new AIMessageChunk({ content: [], ...fields });
        const chunk = new ChatGenerationChunk({ message, text: message.text });
        yield chunk;
        await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
      }
      await script.end(response, signal);
    }
  })({});
}

export function tools(script) {
  const schema = z.object({ order: z.number().optional() });
  return TOOLS.map((name) => tool((input, { signal }) => script.call(name, input, signal), { name, schema }));
}

export function brain(script, approvals) {
  const middleware = [humanInTheLoopMiddleware({ interruptOn: { refund: true }, ...approvals })];
  return createAgent({ model: model(script), tools: tools(script), middleware });
}

export const onRun = (script, approvals) => runner(brain(script, approvals));

/** The text and the files that the model was given. */
export function read(messages) {
  const files = messages.flatMap((message) => message.contentBlocks).filter((block) => block.data);
  return {
    text: messages.map((message) => message.text).join("\n"),
    files: files.map(({ mimeType, data }) => [mimeType, data]),
  };
}
