import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Client } from "novu-agents";
import { failure, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const client = new Client({ ...novu.options, maxRetries: 0 });
const sayHello = (through = client) => failure(() => through.sendReply(novu.agentId, novu.hello));
const summary = ({ kind, outcome, status }) => [kind, outcome, status];

const FAULTS = [
  [{ type: "rateLimit", retryAfter: 2 }, "rate_limit", "not_applied", 429],
  [{ type: "planLimit" }, "plan_limit", "not_applied", 402],
  [{ type: "platformFailure", status: 401 }, "delivery", "not_applied", 401],
  [{ type: "postedThenFailed" }, "delivery", "unknown", 502],
  [{ type: "serverError", status: 503, applied: false }, "api", "unknown", 503],
  [{ type: "dropRequest" }, "connection", "unknown", undefined],
];

for (const [fault, ...expected] of FAULTS) {
  test(`${fault.type} is a ${expected[0]} error`, async () => {
    await novu.inject(fault);
    const error = await sayHello();
    assert.deepEqual(summary(error), expected);
    assert.equal(error.retryAfter, fault.retryAfter);
    assert.deepEqual(error.violations, []);
  });
}

test("a wrong key is an authentication error, whose stack reaches the caller", async () => {
  async function notifyCustomer() {
    await new Client({ ...novu.options, secretKey: "wrong" }).sendReply(novu.agentId, novu.hello);
  }
  const error = await failure(notifyCustomer);
  assert.deepEqual(summary(error), ["authentication", "not_applied", 401]);
  assert(error instanceof Error);
  assert.match(error.stack, /^NovuError: .*notifyCustomer/s);
});

test("an unknown conversation is not_found", async () => {
  const request = { ...novu.hello, conversationId: "0".repeat(24) };
  const error = await failure(() => client.sendReply(novu.agentId, request));
  assert.deepEqual(summary(error), ["not_found", "not_applied", 404]);
});

test("a key that is in use is a conflict", async () => {
  await novu.control("PATCH", "/switches", { idempotency: true });
  await novu.inject({ type: "stall" });
  const send = () => client.sendReply(novu.agentId, novu.hello, { idempotencyKey: "job-7" });
  const first = send();
  await novu.requests(1);
  const error = await failure(send);
  await novu.control("POST", "/faults/release");
  await first;
  assert.deepEqual([error.kind, error.status], ["conflict", 409]);
});

test("Novu's own failure has an id", async () => {
  await novu.inject({ type: "serverError", status: 500, applied: false });
  assert.match((await sayHello()).errorId, /\w/);
});

test("a failure after an earlier step is partial", async () => {
  await novu.inject({ type: "platformFailure", status: 403 });
  const request = { ...novu.hello, toolResults: [{ toolCallId: "call-1" }] };
  const error = await failure(() => client.sendReply(novu.agentId, request));
  assert.deepEqual(summary(error), ["delivery", "partial", 403]);
});

test("a lost response gives one message and an unknown outcome", async () => {
  await novu.inject({ type: "dropResponse" });
  assert.deepEqual(summary(await sayHello(new Client(novu.options))), ["connection", "unknown", undefined]);
  assert.equal((await novu.conversation()).messages.length, 1);
});

test("no printed form holds the secret key", async () => {
  const key = novu.secretKey;
  await novu.inject({ type: "dropRequest" });
  const misplaced = [
    key,
    { secretKey: `${key}\n${key}` },
    { secretKey: [key] },
    { secretKey: key, apiUrl: key },
  ];
  const errors = await Promise.all(misplaced.map((options) => failure(() => new Client(options))));
  for (const value of [client, await sayHello(), ...errors]) {
    const inspected = inspect(value, { showHidden: true, getters: true, depth: null });
    for (const printed of [inspected, String(value), JSON.stringify(value)]) {
      assert(!printed.includes(key), printed);
    }
  }
});
