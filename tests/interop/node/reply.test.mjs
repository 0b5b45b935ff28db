// Novu's own SDK is the judge of the emulator, and of our JSON wherever its own is right.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Novu } from "@novu/api";
import { setUp } from "../../../bindings/node/test/support/fixtures.mjs";

const { novu, client: ours } = await setUp();
const theirs = new Novu({
  secretKey: novu.secretKey,
  serverURL: novu.url,
  retryConfig: { strategy: "none" },
});

/** Sends the actions through their SDK and then ours. Returns their result or error, and the requests. */
async function sendBoth(actions) {
  const request = { ...novu.address, ...actions };
  const answer = await theirs.agents.sendReply(request, novu.agentId).catch((error) => error);
  const [theirRequest] = await novu.requests();
  const { messages } = await novu.conversation();
  await novu.reset();
  await ours.sendReply(novu.agentId, request);
  return { answer, messages, theirRequest, ourRequest: (await novu.requests())[0] };
}

const messageId = "1730000000.000100";
const reply = { markdown: "Your parcel **left** at noon. 📦" };
const card = { type: "card", title: "Friday", children: [{ type: "button", id: "ok", label: "OK" }] };
const files = [
  { filename: "code.txt", mimeType: "text/plain", data: "NDcxMQ==" },
  { filename: "customs.pdf", url: "https://example.com/customs.pdf" },
];

const MESSAGES = {
  markdown: { reply },
  "a card": { reply: { card } },
  files: { reply: { ...reply, files } },
  "a reply that resolves": { reply, resolve: { summary: "Delivered" } },
  "a tool approval": {
    toolApprovalRequest: { approvalId: "ap-1", toolCallId: "call-1", name: "refund", input: { euros: 12 } },
    reply: { toolApprovalCard: { type: "tool-approval-card", title: "Refund?" } },
  },
};

for (const [name, actions] of Object.entries(MESSAGES)) {
  test(`${name}: the same JSON, and they read the emulator's answer`, async () => {
    const { answer, messages, theirRequest, ourRequest } = await sendBoth(actions);
    assert.deepEqual(ourRequest.body, theirRequest.body);
    assert.equal(answer.result.messageId, messages[0].id);
  });
}

// Their SDK sends these rightly, but throws on the documented `{"data":null}` that most get back.
const EFFECTS = {
  "an edit": { edit: { messageId, content: reply } },
  typing: { typing: { status: "Looking…" } },
  "the end of typing": { typing: "stop" },
  "a reaction": { addReactions: [{ messageId, emojiName: "check" }] },
  "a delete": { deleteMessages: [{ messageId }] },
  "a trigger": { signals: [{ type: "trigger", workflowId: "late", to: "ada", payload: { days: [2] } }] },
  "a metadata delete": { signals: [{ type: "metadata", action: "delete", key: "draft" }] },
  "a metadata clear": { signals: [{ type: "metadata", action: "clear" }] },
  "a tool result with no output": { toolResults: [{ toolCallId: "call-1", preview: "Done" }] },
  "a resolve": { resolve: {} },
  "an error": { error: true },
};

for (const [name, actions] of Object.entries(EFFECTS)) {
  test(`${name}: the same JSON, and the emulator accepts theirs`, async () => {
    const { theirRequest, ourRequest } = await sendBoth(actions);
    assert.deepEqual(ourRequest.body, theirRequest.body);
    assert.equal(theirRequest.status, 200);
  });
}

test("they empty a metadata value and a tool's output, and we do not", async () => {
  const actions = (value) => ({
    signals: [{ type: "metadata", action: "set", key: "order", value }],
    toolResults: [{ toolCallId: "call-1", output: value }],
  });
  const { theirRequest, ourRequest } = await sendBoth(actions({ id: 7 }));
  assert.deepEqual(theirRequest.body, { ...novu.address, ...actions({}) });
  assert.deepEqual(ourRequest.body, { ...novu.address, ...actions({ id: 7 }) });
});

test("they refuse a metadata value that is text, and we send it", async () => {
  const signals = [{ type: "metadata", action: "set", key: "ticket", value: "T-1" }];
  const { answer, ourRequest } = await sendBoth({ signals });
  assert.equal(answer.name, "SDKValidationError");
  assert.deepEqual(ourRequest.body.signals, signals);
});

test("their human request lacks the card that Novu needs, and ours has it", async () => {
  const signals = [{ type: "human", kind: "ask", requestId: "hr_1", prompt: "Which day?" }];
  const { answer, ourRequest } = await sendBoth({ signals });
  assert.deepEqual([answer.name, answer.statusCode], ["ValidationErrorDto", 422]);
  assert.deepEqual(ourRequest.body.signals, [{ ...signals[0], card: { title: "Which day?" } }]);
});
