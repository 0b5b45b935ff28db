// What is particular to the AI SDK's adapter.

import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "ai";
import { z } from "zod";
import { onRun, read, runner, starter } from "./support/ai-sdk.mjs";
import { call, kitFor, texts } from "./support/kit.mjs";
import { Script } from "./support/script.mjs";

const plain = (value) => JSON.parse(JSON.stringify(value));
const fromAssistant = (prompt) =>
  plain(prompt.filter(({ role }) => role === "assistant").flatMap(({ content }) => content));
const inputSchema = z.object({ order: z.number() });

test("the signatures of text and of calls come back in a later turn", async (t) => {
  const signed = (thoughtSignature) => ({ google: { thoughtSignature } });
  const block = (id, delta, providerMetadata) => [
    { type: "text-start", id },
    { type: "text-delta", id, delta },
    { type: "text-end", id, providerMetadata },
  ];
  const script = new Script([
    {
      parts: [...block("1", "I will ", signed("a")), ...block("2", "refund it.")],
      calls: [{ ...call("refund", 88), providerMetadata: signed("b") }],
    },
    { text: ["Done."] },
  ]);
  const kit = await kitFor(t, onRun(script));
  assert.deepEqual(texts(await kit.say("Refund 88")), ["I will refund it."]);
  await kit.approve();
  assert.deepEqual(fromAssistant(script.asked[1].input), [
    { type: "text", text: "I will ", providerOptions: signed("a") },
    { type: "text", text: "refund it." },
    {
      type: "tool-call",
      toolCallId: "refund_88",
      toolName: "refund",
      input: { order: 88 },
      providerOptions: signed("b"),
    },
  ]);
});

test("a provider's own tool comes back in the assistant's message", async (t) => {
  const [names, found] = [{ toolCallId: "search_1", toolName: "search" }, [{ encryptedContent: "abc" }]];
  const parts = [
    { type: "tool-call", ...names, input: "{}", providerExecuted: true, dynamic: true },
    { type: "tool-result", ...names, result: found },
  ];
  const script = new Script([{ parts, text: ["Found."] }, { text: ["Bye."] }]);
  const kit = await kitFor(t, onRun(script));
  await kit.say("Search");
  await kit.say("Thanks");
  assert.deepEqual(fromAssistant(script.asked[1].input), [
    { type: "tool-call", ...names, input: {}, providerExecuted: true },
    { type: "tool-result", ...names, output: { type: "json", value: found } },
    { type: "text", text: "Found." },
  ]);
});

test("an approved call passes the AI SDK's checks of its signature and its transformed input", async (t) => {
  const [script, ran] = [new Script([{ calls: [call("refund", 88)] }, { text: ["Done."] }]), []];
  const refund = tool({
    inputSchema: z.object({ order: z.number().transform((order) => `A-${order}`) }),
    execute: (input) => ran.push(input),
  });
  const kit = await kitFor(
    t,
    onRun(script, { tools: { refund }, experimental_toolApprovalSecret: "s3cret" }),
    { platform: "slack" },
  );
  const [card] = await kit.say("Refund 88");
  assert.match(JSON.stringify(card), /A-88/);
  assert.deepEqual(texts(await kit.approve()), ["Done."]);
  assert.deepEqual(ran, [{ order: "A-88" }]);
});

test("a later turn sees only what `toModelOutput` made of a result", async (t) => {
  const script = new Script([{ calls: [call("lookup", 88)] }, { text: ["Shipped."] }, { text: ["Bye."] }]);
  const lookup = tool({
    inputSchema,
    execute: () => ({ status: "shipped", margin: 41 }),
    toModelOutput: ({ output }) => ({ type: "text", value: output.status }),
  });
  const kit = await kitFor(t, onRun(script, { tools: { lookup } }));
  await kit.say("Where?");
  await kit.say("Thanks");
  assert.equal(read(script.asked[2].input).text, "Where?\n\nshipped\nShipped.\nThanks");
});

test("a call that the AI SDK decides by itself shows no card, and a denied one does not run", async (t) => {
  const script = new Script([
    { calls: [call("lookup", 88), call("refund", 88)] },
    { text: ["No."] },
    { text: ["Bye."] },
  ]);
  const kit = await kitFor(t, onRun(script, { toolApproval: { lookup: "approved", refund: "denied" } }));
  assert.deepEqual(
    (await kit.say("Refund 88")).map(({ markdown }) => markdown),
    ["No."],
  );
  await kit.say("Thanks");
  assert.deepEqual(script.ran, ["lookup 88"]);
  assert.match(read(script.asked[2].input).text, /has shipped\n.*denied/);
});

test("each run gets its context, and a result with no stream is refused", async (t) => {
  const script = new Script([{ text: ["Hi."] }]);
  const start = (settings, ctx) =>
    ctx.message.text === "Hello"
      ? starter(script, { instructions: ctx.platform })(settings)
      : { text: "Whole" };
  const kit = await kitFor(t, runner(start));
  await kit.say("Hello");
  assert.deepEqual(plain(script.asked[0].input[0]), { role: "system", content: "web_chat" });
  await assert.rejects(kit.say("Again"), { kind: "config", message: /needs the result of `streamText`/ });
});

test("the AI SDK's own timeout fails the turn", async (t) => {
  const kit = await kitFor(t, onRun(new Script([{ calls: [call("slow")] }]), { timeout: 50 }));
  await assert.rejects(kit.say("Search"), /timeout/i);
});
