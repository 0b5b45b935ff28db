import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { inspect } from "node:util";
import { failure, setUp } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const digest = (message) => createHmac("sha256", novu.secretKey).update(message).digest("hex");

test("the hashes are HMACs of the ids and the context", async () => {
  const plain = {
    agentId: "support",
    subscriberId: "zoë",
    subscriberHash: digest("zoë"),
    agentHash: digest("support"),
  };
  assert.deepEqual(client.chatCredentials("support", "zoë"), plain);
  const context = { tenant: "acme", app: { id: "é", data: { seats: 3 } } };
  const contextHash = digest('{"app":{"data":{"seats":3},"id":"é"},"tenant":"acme"}');
  const credentials = client.chatCredentials("support", "zoë", { context });
  assert.deepEqual(JSON.parse(JSON.stringify(credentials)), { ...plain, context, contextHash });
  assert.deepEqual(await novu.requests(), []);
});

test("printed credentials show whose they are, and no hash", () => {
  const printed = inspect(client.chatCredentials("support", "zoë", { context: { tenant: "acme" } }));
  assert.match(printed, /zoë/);
  assert.doesNotMatch(printed, /[0-9a-f]{64}/);
});

test("a missing subscriber, or a context outside the options, is refused", async () => {
  assert.match((await failure(() => client.chatCredentials("support"))).message, /subscriberId/);
  const misplaced = await failure(() => client.chatCredentials("support", "zoë", { tenant: "acme" }));
  assert.match(misplaced.message, /no option `tenant`; use context/);
});
