// A stand-in for Anthropic's Messages API, which streams the answers that it is given.

import { json } from "node:stream/consumers";
import { listen } from "../../../../bindings/node/test/support/bridge.mjs";

// A block is how it starts, and then its deltas.
export const text = (words) => [
  { type: "text", text: "" },
  ...words.split(/(?<= )/).map((text) => ({ type: "text_delta", text })),
];
export const toolUse = (id, name, input) => [
  { type: "tool_use", id, name, input: {} },
  { type: "input_json_delta", partial_json: JSON.stringify(input) },
];
export const thinking = (thinking, signature) => [
  { type: "thinking", thinking: "", signature: "" },
  { type: "thinking_delta", thinking },
  { type: "signature_delta", signature },
];

/** The API refuses a call that the next message does not answer. */
function isUnanswered(messages) {
  const blocks = (message, type) => [message?.content ?? []].flat().filter((block) => block.type === type);
  return messages.some((message, index) => {
    const answered = blocks(messages[index + 1], "tool_result").map(({ tool_use_id }) => tool_use_id);
    return blocks(message, "tool_use").some(({ id }) => !answered.includes(id));
  });
}

function* events(id, model, blocks) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  yield {
    type: "message_start",
    message: { id, type: "message", role: "assistant", model, content: [], usage },
  };
  for (const [index, [content_block, ...deltas]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block };
    for (const delta of deltas) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const stop_reason = blocks.some(([{ type }]) => type === "tool_use") ? "tool_use" : "end_turn";
  yield { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage };
  yield { type: "message_stop" };
}

/** Gives its URL, and the bodies of the requests so far. */
export async function serveAnthropic(t, answers) {
  const requests = [];
  const url = await listen(t, async (request, response) => {
    const body = await json(request);
    const blocks = answers[requests.push(body) - 1];
    if (!blocks || !request.url.startsWith("/v1/messages") || isUnanswered(body.messages)) {
      const error = { type: "invalid_request_error", message: "The stand-in did not expect this request." };
      return response
        .writeHead(400, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(`msg_${requests.length}`, body.model, blocks)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  return { url, requests };
}
