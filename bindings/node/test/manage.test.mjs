import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { Client, InlineSkill } from "novu-agents";
import { failure, located, node, PACKAGE, setUp, temporaryFolder } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const { agents, conversations } = client;
const slack = novu.address.integrationIdentifier;

async function dashboard() {
  const { token } = await novu.control("GET", "/dashboard-token");
  return new Client({ ...novu.options, bearerToken: token });
}

async function all(rows) {
  const found = [];
  for await (const row of rows) found.push(row);
  return found;
}

/** Checks the request that a call made last, and passes on its result. */
async function sent(call, route, body = null) {
  const result = await call;
  const latest = (await novu.requests()).at(-1);
  assert.deepEqual([`${latest.method} ${latest.path}`, latest.body], [route, body]);
  return result;
}

async function research(runtime) {
  const { providerId, id: integrationId } = await agents.connector("novu-anthropic");
  const managedRuntime = { providerId, integrationId, ...runtime };
  return agents.create({ name: "Research", identifier: "research", managedRuntime });
}

test("a managed agent is created, linked, heard and deleted", async () => {
  assert.equal((await research({ systemPrompt: "Be brief." })).managedRuntime.systemPrompt, "Be brief.");
  const link = await agents.linkProvider("research", "novu-web-chat");
  assert.equal(link.integration.providerId, "novu-web-chat");

  const steps = [
    { type: "askApproval", name: "web_search", input: { q: "tides" } },
    { type: "say", text: "At six." },
    { type: "resolve", summary: "Answered" },
  ];
  await novu.control("POST", "/agents/research/scripts", { steps });
  const { id } = await novu.control("POST", "/conversations", { platform: "web_chat", agentId: "research" });
  for (const action of [{ type: "say", text: "When is high tide?" }, { type: "approve" }]) {
    await novu.control("POST", `/conversations/${id}/actions`, action);
  }

  const [listed, ...others] = await all(conversations.list({ agentId: "research" }));
  const conversation = await conversations.get(listed.identifier);
  assert.deepEqual([conversation.id, conversation.status, others], [id, "resolved", []]);
  const timeline = await all(conversations.activities(conversation.identifier, { pageSize: 2 }));
  const last = (type) => timeline.findLast((activity) => activity.type === type);
  assert.deepEqual([timeline[0].content, last("message").content], ["When is high tide?", "At six."]);
  assert.deepEqual(last("tool_approval_request").toolData.input, { q: "tides" });
  assert.deepEqual(timeline.at(-1).signalData, { type: "resolve", payload: { summary: "Answered" } });

  assert.equal(await agents.delete("research"), undefined);
  assert.deepEqual(await all(agents.list({ identifier: "research" })), []);
});

test("each method for agents and links reaches its route", async () => {
  const [agent, bridge] = [{ name: "Sales", identifier: "sales" }, { bridgeUrl: "https://example.com/novu" }];
  const created = await sent(agents.create(agent), "POST /v1/agents", agent);
  assert.deepEqual(await sent(agents.get("sales"), "GET /v1/agents/sales"), created);
  assert(!Object.values(created).includes(null), "an absent member is undefined, as its type says");
  await sent(all(agents.list({ identifier: "sal", pageSize: 5 })), "GET /v1/agents?identifier=sal&limit=5");
  await sent(agents.update("sales", { active: false }), "PATCH /v1/agents/sales", { active: false });
  await sent(agents.setBridge("sales", bridge), "PUT /v1/agents/sales/bridge", bridge);

  const [links, target] = ["/v1/agents/sales/integrations", { integrationIdentifier: slack }];
  const link = await sent(agents.link("sales", slack), `POST ${links}`, target);
  const listed = all(agents.listLinks("sales", target));
  assert.deepEqual(await sent(listed, `GET ${links}?integrationIdentifier=${slack}&limit=100`), [link]);
  await sent(agents.relink("sales", link.id, slack), `PATCH ${links}/${link.id}`, target);
  const { conversationId } = novu.address;
  const welcome = agents.sendWelcome("helpdesk", slack, { conversationId });
  await sent(welcome, "POST /v1/agents/helpdesk/welcome-message", { ...target, conversationId });
  await sent(agents.unlink("sales", link.id), `DELETE ${links}/${link.id}`);
  const deleted = agents.delete("sales", { deleteFromProvider: true });
  await sent(deleted, "DELETE /v1/agents/sales?deleteFromProvider=true");
});

test("each method for connectors and drafts reaches its route", async () => {
  const prompt = "Triage issues in linear";
  const draft = await sent(agents.draft(prompt), "POST /v1/agents/generate", { prompt });
  assert.deepEqual(draft.mcpServers, ["linear"]);
  const [providerId, apiKey, region] = ["anthropic-aws", "sk-one", "eu-west-1"];
  const account = { apiKey, region, workspaceId: "w" };
  const credentials = { apiKey, region, externalWorkspaceId: "w" };
  const verified = agents.verifyCredentials(providerId, account);
  await sent(verified, "POST /v1/agents/verify-credentials", { providerId, ...credentials });
  const connector = agents.connector(providerId, { ...account, name: "Ours", environmentId: "e" });
  credentials.externalEnvironmentId = "e";
  const made = { providerId, kind: "agent", name: "Ours", active: true, credentials };
  assert.doesNotMatch(inspect(await sent(connector, "POST /v1/integrations", made)), /sk-one/);
});

test("each dashboard method reaches its route", async () => {
  const { identifier: id } = await research({ skills: [{ type: "anthropic", skillId: "pdf" }] });
  const { agents } = await dashboard();
  const [agent, servers] = ["/v1/agents/research", "/v1/agents/research/mcp-servers"];
  const update = { model: "other", tools: [] };
  await sent(agents.updateRuntimeConfig(id, update), `PATCH ${agent}/runtime/config`, update);
  const config = await sent(agents.runtimeConfig(id), `GET ${agent}/runtime/config`);
  assert.deepEqual([config.model, config.tools, config.skills[0].skillId], ["other", [], "pdf"]);

  await sent(agents.enableMcpServer(id, "linear"), `POST ${servers}`, { mcpId: "linear" });
  const replaced = await sent(agents.replaceMcpServers(id, ["exa"]), `PUT ${servers}`, { mcpIds: ["exa"] });
  assert.deepEqual(await sent(agents.mcpServers(id), `GET ${servers}`), replaced.servers);
  const connection = agents.mcpConnection(id, "exa", "sam");
  assert.equal(await sent(connection, `GET ${servers}/exa/connection?subscriberId=sam`), undefined);
  const link = agents.authorizeMcpServer(id, "exa", "sam", { conversationId: "c" });
  await sent(link, `POST ${servers}/exa/oauth/url`, { subscriberId: "sam", conversationId: "c" });
  await sent(agents.disableMcpServer(id, "exa"), `DELETE ${servers}/exa`);

  assert.equal((await sent(agents.demoQuota(id), `GET ${agent}/demo-quota`)).conversations.limit, 10);
  const { id: integrationId } = await agents.connector("anthropic", { apiKey: "sk-one" });
  await sent(agents.migrateRuntime(id, integrationId), `POST ${agent}/migrate-runtime`, { integrationId });
  await agents.enableMcpServer(id, "slack");
  await sent(agents.providerVault(id, "slack"), `POST ${servers}/slack/provider-vault`);
  assert.deepEqual(await sent(agents.workflows(id), `GET ${agent}/usage`), []);
  await sent(agents.conversationUsage(), "GET /v1/agents/usage/conversations");
});

test("a skill is read as Windows saves it, and uploaded", async () => {
  const [path, content] = [join(temporaryFolder(), "SKILL.md"), "---\nname: tides\n---\nRead the table.\n"];
  assert.equal((await failure(() => InlineSkill.fromPath(path))).violations[0].rule, "file-unreadable");
  writeFileSync(path, `\ufeff${content.replaceAll("\n", "\r\n")}`, "utf16le");
  const { id: integrationId } = await agents.connector("anthropic", { apiKey: "sk-one" });
  const upload = (await dashboard()).skills.upload(integrationId, InlineSkill.fromPath(pathToFileURL(path)));
  const body = { integrationId, source: { type: "inline", content } };
  assert.equal((await sent(upload, "POST /v1/agents/skills", body))[0].source.name, "tides");
});

for (const [tools, count] of [
  [undefined, 8],
  [[], 0],
  [["grep"], 1],
]) {
  test(`the tool list ${JSON.stringify(tools)} turns on ${count}`, async () => {
    assert.equal((await research({ tools })).managedRuntime.tools.length, count);
    assert.equal((await novu.requests()).at(-1).body.managedRuntime.tools.length, count);
  });
}

test("a page is fetched when its first row is asked for, and each loop starts anew", async () => {
  await novu.control("POST", "/conversations/many", { count: 6, conversation: { platform: "slack" } });
  const [rows, ids, requests] = [conversations.list({}, { pageSize: 3 }), new Set(), []];
  assert.deepEqual(await novu.requests(), []);
  for await (const { id } of rows) {
    ids.add(id);
    requests.push((await novu.requests()).length);
  }
  assert.deepEqual([ids.size, requests], [7, [1, 1, 1, 2, 2, 2, 3]]);
  assert.equal((await all(rows)).length, 7);
});

test("an abort stops a call or a page that is under way", async () => {
  const starts = [(signal) => agents.get("helpdesk", { signal }), (signal) => all(agents.list({ signal }))];
  for (const [index, start] of starts.entries()) {
    await novu.inject({ type: "hang" });
    const stop = new AbortController();
    const call = start(stop.signal);
    await novu.requests(index + 1);
    stop.abort("enough");
    await assert.rejects(call, (reason) => reason === "enough");
  }
});

test("an abort stops a list between two rows of a page", async () => {
  const stop = new AbortController();
  const rows = agents.listLinks("helpdesk", { signal: stop.signal })[Symbol.asyncIterator]();
  await rows.next();
  stop.abort("enough");
  await assert.rejects(rows.next(), (reason) => reason === "enough");
});

test("what breaks a rule is not sent", async () => {
  for (const [attempt, place] of [
    [() => agents.create({ name: "A", identifier: "no spaces" }), ["agent-identifier", "$.identifier"]],
    [() => agents.get(), ["wrong-type", "agentId"]],
    [() => all(agents.list({ pageSize: 101 })), ["page-size", "pageSize"]],
    [() => all(conversations.list({ pageSize: 5 })), ["unknown-field", "$.pageSize"]],
  ]) {
    assert.deepEqual(located((await failure(attempt)).violations), [place]);
  }
  assert.match((await failure(() => agents.list({ limit: 5 }))).message, /no option `limit`.*pageSize/);
  assert.deepEqual(await novu.requests(), []);
});

test("a dashboard route explains why it refuses a secret key", async () => {
  const { status, message } = await failure(() => agents.runtimeConfig("helpdesk"));
  assert.equal(status, 401);
  assert.match(message, /dashboard/);
});

test("no printed client or error holds a key or token", async () => {
  const secret = "sk-invalid-4711";
  const holder = new Client({ ...novu.options, bearerToken: secret });
  const shown = [holder, holder.agents];
  for (const attempt of [
    () => agents.verifyCredentials("anthropic", { apiKey: secret }),
    () => agents.connector("anthropic", { apiKey: [secret] }),
    () => agents.connector("anthropic", secret),
    () => holder.agents.demoQuota("helpdesk"),
    () => new Client({ ...novu.options, bearerToken: `${secret}\n${secret}` }),
  ]) {
    shown.push(await failure(attempt));
  }
  assert.doesNotMatch(inspect(shown, { depth: null, showHidden: true }), /invalid-4711/);
});

test("management loads on first use", async () => {
  const code = `
    const client = new (require("novu-agents").Client)();
    const isLoaded = () => Object.keys(require.cache).some((path) => /dist.(manage|chat)/.test(path));
    console.log(isLoaded(), client.agents === client.agents, isLoaded());`;
  assert.equal(
    (await node(["-e", code], { env: { ...novu.env, NO_COLOR: "1" } })).stdout,
    "false true true\n",
  );
});

test("the manual's samples run", async () => {
  const page = readFileSync(join(PACKAGE, "../../docs/guides/managing.md"), "utf8");
  for (const [, sample] of page.matchAll(/```ts\n(import .*?)```/gs)) {
    await node(["--input-type=module", "-e", `const providerKey = "sk-one";\n${sample}`], { env: novu.env });
  }
  const statuses = (await novu.requests()).map((request) => request.status);
  assert.deepEqual(statuses, [201, 200, 201, 200, 201, 201, 200]);
});

test("a call and a list take a timeout of their own", async () => {
  const once = new Client({ ...novu.options, maxRetries: 0, timeoutMs: 3_600_000 });
  const options = { timeoutMs: 50 };
  const firstRow = () => once.agents.list(options)[Symbol.asyncIterator]().next();
  for (const call of [() => once.agents.get(novu.agentId, options), firstRow]) {
    await novu.inject({ type: "hang" });
    assert.equal((await failure(call)).kind, "timeout");
    await novu.control("DELETE", "/faults");
  }
});

test("a listed conversation gives the reference that a turn takes", async () => {
  await novu.control("POST", `/conversations/${novu.ref.conversationId}/messages`, { text: "Hi" });
  for await (const { conversationRef } of client.conversations.list()) {
    await client.turn(conversationRef, (turn) => turn.reply("Hello"));
  }
  assert.deepEqual(await novu.replies(), ["Hello"]);
});
