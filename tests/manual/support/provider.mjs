// A scripted model on loopback, with OpenAI's Responses API.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** An item of a response: how it starts, the events between, and what it has at its end. */
function message(text) {
  const part = { type: "output_text", text: "", annotations: [] };
  return [
    { type: "message", role: "assistant", content: [] },
    [
      { type: "response.content_part.added", content_index: 0, part },
      { type: "response.output_text.delta", content_index: 0, delta: text, logprobs: [] },
    ],
    { content: [{ ...part, text }] },
  ];
}

function call(name, input) {
  return [
    { type: "function_call", call_id: `call_${randomUUID()}`, name, arguments: "" },
    [{ type: "response.function_call_arguments.delta", delta: input }],
    { arguments: input },
  ];
}

function respond({ input, tools = [] }) {
  const last = input.at(-1);
  if (last.type === "function_call_output") return message(last.output);
  const text = JSON.stringify(last.content);
  const [order] = text.match(/\d+/) ?? [];
  const name = /refund/i.test(text) ? "refund" : "lookup";
  const canCall = order && tools.some((tool) => tool.name === name);
  return canCall ? call(name, `{"order":${order}}`) : message("Hello! How can I help?");
}

function* events([start, between, end]) {
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  const response = {
    id: `resp_${randomUUID()}`,
    object: "response",
    created_at: 1,
    model: "scripted",
    output: [],
  };
  const item = { id: `item_${randomUUID()}`, status: "in_progress", ...start };
  const done = { ...item, ...end, status: "completed" };
  yield { type: "response.created", response: { ...response, status: "in_progress" } };
  yield { type: "response.output_item.added", output_index: 0, item };
  for (const event of between) yield { ...event, output_index: 0, item_id: item.id };
  yield { type: "response.output_item.done", output_index: 0, item: done };
  yield { type: "response.completed", response: { ...response, status: "completed", output: [done], usage } };
}

/** Gives the value of `OPENAI_BASE_URL`. */
export async function startProvider(t) {
  const server = createServer(async (request, response) => {
    const item = respond(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(item)) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
