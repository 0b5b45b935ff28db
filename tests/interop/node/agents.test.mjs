// Novu's own SDK judges the emulator's management routes. Our client reads back what it did.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Novu } from "@novu/api";
import { setUp } from "../../../bindings/node/test/support/fixtures.mjs";

const { novu, client } = await setUp();
const ours = client.agents;
const sdk = new Novu({ secretKey: novu.secretKey, serverURL: novu.url, retryConfig: { strategy: "none" } });
const theirs = sdk.agents;
const slack = novu.address.integrationIdentifier;
const SOURCE = "interop";

beforeEach(() => ours.create({ name: "Sales", identifier: "sales" }));

async function linkedIntegrations() {
  const identifiers = [];
  for await (const link of ours.listLinks("sales")) identifiers.push(link.integration.identifier);
  return identifiers;
}

test("create, with the same JSON for a managed agent", async () => {
  const { providerId, id: integrationId } = await ours.connector("novu-anthropic");
  const managedRuntime = { providerId, integrationId, systemPrompt: "Be brief.", tools: ["grep"] };
  const agent = {
    name: "Research",
    identifier: "research",
    active: true,
    runtime: "managed",
    managedRuntime,
  };
  const { result } = await theirs.create(agent, SOURCE);
  await ours.create(agent);
  const [theirRequest, ourRequest] = (await novu.requests()).slice(-2);
  assert.deepEqual(ourRequest.body, theirRequest.body);
  assert.equal(result.managedRuntime.systemPrompt, "Be brief.");
  assert.equal(result.id, (await ours.get("research")).id);
});

test("list, over two pages", async () => {
  const { result: first } = await theirs.list({ limit: 1 });
  const { result: second } = await theirs.list({ limit: 1, after: first.next });
  const identifiers = [...first.data, ...second.data].map((agent) => agent.identifier);
  assert.deepEqual([identifiers, first.totalCount, second.next], [["sales", "helpdesk"], 2, null]);
});

test("retrieve", async () => {
  const [{ result }, agent] = [await theirs.retrieve("sales"), await ours.get("sales")];
  assert.equal(result.name, "Sales");
  for (const member of ["id", "environmentId", "organizationId", "active", "runtime", "createdAt"]) {
    assert.equal(result[member], agent[member], member);
  }
  await assert.rejects(theirs.retrieve("nobody"), { statusCode: 404 });
});

test("update", async () => {
  const { result } = await theirs.update({ name: "Deals", behavior: { subscriberAccess: "open" } }, "sales");
  for (const agent of [result, await ours.get("sales")]) {
    assert.deepEqual([agent.name, agent.behavior.subscriberAccess], ["Deals", "open"]);
  }
});

test("updateBridge", async () => {
  const bridgeUrl = "https://example.com/novu";
  const { result } = await theirs.updateBridge({ bridgeUrl }, "sales");
  assert.deepEqual([result.bridgeUrl, (await ours.get("sales")).bridgeUrl], [bridgeUrl, bridgeUrl]);
});

test("delete", async () => {
  await theirs.delete("sales", "false");
  await assert.rejects(ours.get("sales"), { kind: "not_found" });
});

test("integrations.create", async () => {
  const { result } = await theirs.integrations.create({ integrationIdentifier: slack }, "sales");
  assert.deepEqual([result.integration.providerId, await linkedIntegrations()], ["slack", [slack]]);
});

test("integrations.list", async () => {
  const link = await ours.link("sales", slack);
  const { result } = await theirs.integrations.list({ identifier: "sales" });
  assert.deepEqual(
    result.data.map(({ id, agentId }) => [id, agentId]),
    [[link.id, link.agentDatabaseId]],
  );
});

test("integrations.update", async () => {
  const [link, integrationIdentifier] = [await ours.link("sales", slack), "web-chat-helpdesk"];
  const { result } = await theirs.integrations.update({
    identifier: "sales",
    agentIntegrationId: link.id,
    updateAgentIntegrationRequestDto: { integrationIdentifier },
  });
  assert.deepEqual([result.id, await linkedIntegrations()], [link.id, [integrationIdentifier]]);
});

test("integrations.delete", async () => {
  await theirs.integrations.delete("sales", (await ours.link("sales", slack)).id);
  assert.deepEqual(await linkedIntegrations(), []);
});

// Their SDK declares three members as objects that are strings on the wire.

test("they cannot read an agent's emoji, and we can", async () => {
  await ours.update("sales", { behavior: { reactionOnResolved: "check" } });
  await assert.rejects(theirs.retrieve("sales"), (error) => /reactionOnResolved/.test(error.cause.message));
  assert.equal((await ours.get("sales")).behavior.reactionOnResolved, "check");
});

test("they cannot read a link that has had a message, and we can", async () => {
  await novu.say("Hello");
  const listed = theirs.integrations.list({ identifier: novu.agentId });
  await assert.rejects(listed, (error) => /connectedAt/.test(error.cause.message));
  const links = ours.listLinks(novu.agentId, { integrationIdentifier: slack });
  const { value: link } = await links[Symbol.asyncIterator]().next();
  assert.match(link.connectedAt, /^\d{4}-/);
});

test("they refuse a skill's version, and we send it", async () => {
  const { providerId, id: integrationId } = await ours.connector("novu-anthropic");
  const skills = [{ type: "anthropic", skillId: "pdf", version: "3" }];
  const agent = { name: "R", identifier: "r", managedRuntime: { providerId, integrationId, skills } };
  await assert.rejects(theirs.create(agent, SOURCE), { name: "SDKValidationError" });
  await ours.create(agent);
  assert.deepEqual((await novu.requests()).at(-1).body.managedRuntime.skills, skills);
});
