import assert from "node:assert/strict";
import { test } from "node:test";
import { TestKit } from "novu-agents/testing";
import { helpdesk } from "./agent.mjs";

test("it asks which order is meant", async (t) => {
  const kit = await TestKit.start([helpdesk]);
  t.after(() => kit.close());
  const [reply] = await kit.say("Where is my order?");
  assert.equal(reply.markdown, "Which order is it about?");
});

async function askAboutOrder(t) {
  const kit = await TestKit.start([helpdesk]);
  t.after(() => kit.close());
  return { kit, replies: await kit.say("Where is order 88?") };
}

const texts = (messages) => messages.map((message) => message.markdown);
const approveAgain = { type: "approve", approvalId: "refund-88" };

test("it explains the delay, and offers a choice", async (t) => {
  const { kit, replies } = await askAboutOrder(t);
  const [answer, { card }] = replies;
  assert.equal(answer.markdown, "Order **88** is two days late. Sorry about that.");
  assert.equal(card.title, "Order 88");
  assert.deepEqual(
    card.children[0].children.map(({ id, label }) => [id, label]),
    [
      ["refund", "Refund it"],
      ["wait", "I can wait"],
    ],
  );
  assert.deepEqual(kit.metadata, { order: "88" });
  const { requests } = await kit.control("GET", "/requests");
  assert(requests[0].body.events.some(({ event }) => event.status === "Looking it up"));
  assert.equal(kit.conversation.typing, null);
});

test("a user who waits is thanked", async (t) => {
  const { kit } = await askAboutOrder(t);
  assert.deepEqual(texts(await kit.click("wait")), ["Thank you for your patience."]);
  assert.equal(kit.status, "resolved");
});

test("an approved refund is issued once", async (t) => {
  const { kit } = await askAboutOrder(t);
  await kit.click("refund");
  assert.deepEqual(texts(await kit.approve()), ["Refunded."]);
  assert.deepEqual(await kit.act(approveAgain), []);
  assert.deepEqual(
    kit.triggers.map(({ workflowId, payload }) => [workflowId, payload]),
    [["refund-issued", { order: "88" }]],
  );
  const recorded = (type) => kit.conversation.history.find((entry) => entry.type === type);
  assert.deepEqual(recorded("toolApprovalRequest").input, { order: "88" });
  assert.equal(recorded("toolResult").toolCallId, "refund-88");
  assert.equal(recorded("resolve").summary, "Refunded order 88");
  assert.equal(kit.status, "resolved");
});

test("a denied refund is not", async (t) => {
  const { kit } = await askAboutOrder(t);
  await kit.click("refund");
  assert.deepEqual(texts(await kit.deny()), ["No refund, then."]);
  assert.deepEqual(await kit.act(approveAgain), []);
  assert.deepEqual([kit.triggers, kit.status], [[], "active"]);
});
