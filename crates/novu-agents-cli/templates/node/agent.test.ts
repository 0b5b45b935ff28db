import assert from "node:assert/strict";
import { afterEach, beforeEach, test } from "node:test";
import { TestKit } from "novu-agents/testing";
import { createAgent } from "./agent.js";
import { refunds } from "./shop.js";

/** A user's conversation with the agent. It calls neither Novu nor a hosted model. */
let kit: TestKit;

beforeEach(async () => {
  delete process.env.MODEL;
  refunds.length = 0;
  kit = await TestKit.start([createAgent()]);
});
afterEach(() => kit.close());

test("it asks which order", async () => {
  const [reply] = await kit.say("Hello");
  assert.match(reply?.markdown ?? "", /Which order/);
});

test("a refund waits for approval", async () => {
  await kit.say("Refund order 88");
  assert.deepEqual(refunds, []);
  const replies = await kit.approve();
  assert.deepEqual(refunds, [88]);
  assert.equal(replies.at(-1)?.markdown, "Order 88 is refunded.");
});

test("a second click refunds nothing", async () => {
  await kit.say("Refund order 88");
  const request = kit.conversation.history.find(({ type }) => type === "toolApprovalRequest");
  const approvalId = String(request?.approvalId);
  await kit.act({ type: "approve", approvalId });
  await kit.act({ type: "approve", approvalId });
  assert.deepEqual(refunds, [88]);
});

test("a denied refund does not happen", async () => {
  await kit.say("Refund order 88");
  await kit.deny();
  assert.deepEqual(refunds, []);
});
