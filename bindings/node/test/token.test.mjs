// The dashboard token: its environment, its function, and the conversation routes that need it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Client } from "novu-agents";
import { failure, gate, node, setUp } from "./support/fixtures.mjs";

const [FIRST, SECOND] = ["6710f3a00000000000000001", "6710f3a00000000000000004"];
const { novu } = await setUp();
const { token } = await novu.control("GET", "/dashboard-token");

const keyless = (options) => new Client({ apiUrl: novu.url, secretKey: "", ...options });
const logged = async (member) => (await novu.requests()).map((request) => request[member]);

test("the environment is the key's, or the one given", async (t) => {
  await novu.control("PATCH", "/switches", { secondEnvironment: true });
  await new Client({ ...novu.options, bearerToken: token }).agents.workflows("helpdesk");
  assert.deepEqual(await logged("path"), ["/v1/environments/me", "/v1/agents/helpdesk/usage"]);
  const { kind, message } = await failure(() => keyless({ bearerToken: token }).agents.get("helpdesk"));
  assert.equal(kind, "config");
  assert(message.includes(`${FIRST} (Development), ${SECOND} (Production)`), message);

  process.env.NOVU_ENVIRONMENT_ID = SECOND;
  t.after(() => delete process.env.NOVU_ENVIRONMENT_ID);
  const demo = (environmentId) =>
    keyless({ bearerToken: token, environmentId }).agents.connector("novu-anthropic");
  assert.equal((await demo(undefined)).identifier, "second-novu-anthropic");
  assert.equal((await demo(FIRST)).identifier, "novu-anthropic");
});

for (const [kind, give] of Object.entries({ plain: () => token, async: async () => token })) {
  test(`the ${kind} function runs for each page and resend`, async (t) => {
    await novu.control("POST", "/conversations", { platform: "email" });
    await novu.inject({ type: "rateLimit", retryAfter: 0 });
    const bearerToken = t.mock.fn(give);
    const { conversations } = keyless({ bearerToken, environmentId: FIRST });
    const found = [];
    for await (const row of conversations.list({}, { pageSize: 1 })) found.push(row);
    assert.deepEqual([found.length, await logged("status")], [2, [429, 200, 200]]);
    assert.equal(bearerToken.mock.callCount(), 3);
  });
}

test("a function that fails is named, and nothing is sent", async () => {
  for (const [bearerToken, pattern] of [
    [() => Promise.reject(new Error("eyJprivate.e30.c2ln has expired")), /failed: \[secret\] has expired/],
    [() => assert.fail("signed out"), /failed: signed out/],
    [() => Promise.reject(Object.create(null)), /function failed/],
    [async () => null, /it returned null, and not a string/],
    [() => "private\ud800", /is no token/],
    [() => new Promise(() => {}), /did not return within the timeout/],
  ]) {
    const timeoutMs = pattern.source.includes("timeout") ? 10 : undefined;
    const error = await failure(() => keyless({ bearerToken, timeoutMs }).agents.delete("helpdesk"));
    assert.deepEqual([error.kind, error.outcome], ["authentication", "not_applied"]);
    assert.match(error.message, pattern);
    assert.doesNotMatch(inspect(error), /private/);
  }
  assert.deepEqual(await novu.requests(), []);
});

test("a signal stops a call that waits for its token", async () => {
  const [controller, asked, answer] = [new AbortController(), gate(), gate()];
  const bearerToken = () => {
    asked.open();
    return answer.opened;
  };
  const call = keyless({ bearerToken }).agents.delete("helpdesk", { signal: controller.signal });
  await asked.opened;
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  answer.open(token);
  assert.deepEqual(await novu.requests(), []);
});

test("a client with a function lets the process end", async () => {
  const code = `
    globalThis.client = new (require("novu-agents").Client)({ bearerToken: async () => "${token}" });
    client.agents.workflows("helpdesk").then((rows) => console.log(JSON.stringify(rows)));`;
  assert.equal((await node(["-e", code], { env: novu.env })).stdout, "[]\n");
});

test("a conversation is changed and deleted", async () => {
  const { conversations } = new Client({ ...novu.options, bearerToken: token });
  const changes = { status: "resolved", title: "Refund", metadata: { order: 7 } };
  const { status, title, metadata } = await conversations.update("conv_d6e7f8091a2b", changes);
  assert.deepEqual({ status, title, metadata }, changes);
  assert.equal(await conversations.delete("conv_d6e7f8091a2b"), undefined);
  assert.equal((await failure(() => conversations.get("conv_d6e7f8091a2b"))).kind, "not_found");
});
