import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { listen, openPlayground, startAgent, startDev, startDevForBridge } from "./support.mjs";

test("the page names what is wrong with the bridge, and recovers by itself", async (t) => {
  const { novu, port } = await startDevForBridge(t, ["--agent", "not-served"]);
  const { page, agents, say, shows, checkClean } = await openPlayground(t, novu);
  await shows("#trouble", `nothing answers at http://127.0.0.1:${port}/api/novu. Start your agent`);

  const app = "serve_fastapi:app";
  const stranger = await startAgent(t, novu, port, { app, key: "another-made-up-key" });
  await shows("#trouble", /has another key.*NOVU_SECRET_KEY/);
  await stranger.stop();

  const agent = await startAgent(t, novu, port, { app });
  await page.locator("#trouble").waitFor({ state: "hidden" });
  await shows("#health", "It has no agent not-served, which --agent names");
  await shows("#chat-title", "helpdesk on Slack");
  await say("Hello");
  await agents("Which order is it about?").waitFor();

  await agent.stop();
  await shows("#health", "Bridge down");
  checkClean();
});

test("the page outlasts a restart of the command", async (t) => {
  const novu = await startDev(t);
  const { page, agents, say, shows, tab, checkClean } = await openPlayground(t, novu);
  await tab("Faults");
  await Promise.all([page.waitForResponse(/switches/), page.getByLabel("Human interactions").uncheck()]);
  await say("resolve");
  await agents("Goodbye").waitFor();
  await novu.stop();
  await shows("#trouble", "Run `novu-agents dev` again");
  await startDev(t, [], new URL(novu.url).port);
  await shows("#health", "Serving demo");
  await say("hello");
  await agents("What shall I show you?").waitFor();
  assert.equal(await agents("Goodbye").count(), 0);
  assert.ok(await page.getByLabel("Human interactions").isChecked());
  checkClean();
});

/** A module that serves these agents, in a folder of its own. */
async function writeAgents(t, ...names) {
  const folder = await mkdtemp(join(tmpdir(), "novu-agents-"));
  t.after(() => rm(folder, { recursive: true }));
  const write = (text) => writeFile(join(folder, "own.py"), text);
  const serve = (...ids) =>
    write(`from novu_agents import Agent, Bridge
agents = [Agent(id) for id in ${JSON.stringify(ids)}]
for agent in agents:
    agent.on_message(lambda ctx: f"Echo: {ctx.message.text}")
app = Bridge(agents).asgi
`);
  await serve(...names);
  return { write, serve, folder, options: { app: "own:app", flags: ["--app-dir", folder] } };
}

test("a conversation begun before the agent was up reaches it", async (t) => {
  const { novu, port } = await startDevForBridge(t);
  const { page, agents, users, say, shows } = await openPlayground(t, novu);
  await say("Too early");
  await users("Too early").waitFor();
  await startAgent(t, novu, port, (await writeAgents(t, "echo")).options);
  await shows("#chat-title", "echo on Slack");
  await say("Now");
  await agents("Echo: Now").waitFor();
  assert.equal(await users("Too early").count(), 1);
  assert.equal(await page.locator(".conversation").count(), 1);
});

test("a reload that adds an agent, or that fails, is noticed with no message sent", async (t) => {
  const { novu, port } = await startDevForBridge(t);
  const { write, serve, folder, options } = await writeAgents(t, "echo");
  await startAgent(t, novu, port, {
    ...options,
    flags: [...options.flags, "--reload", "--reload-dir", folder],
  });
  const { shows } = await openPlayground(t, novu);
  const noticed = async (what, change, health) => {
    await change;
    const started = performance.now();
    await shows("#health", health);
    t.diagnostic(`${what}: ${Math.round(performance.now() - started)} ms`);
  };
  await shows("#health", "serves echo.");
  await noticed("a new agent", serve("echo", "billing"), "serves echo, billing");
  await noticed("a syntax error", write("def broken("), "No answer");
  await noticed("its repair", serve("echo"), /serves echo\. It restarted at/);
});

async function openOnServer(t, status, body) {
  const server = await listen((_, response) => response.writeHead(status).end(JSON.stringify(body)));
  t.after(server.close);
  return openPlayground(t, await startDev(t, ["--bridge", `http://127.0.0.1:${server.port}/api/novu`]));
}

test("a bridge with a long list of workflows has its agent found", async (t) => {
  const workflows = [{ workflowId: "long", description: "x".repeat(31_000) }];
  const { shows } = await openOnServer(t, 200, { workflows, agents: [{ agentId: "sales" }] });
  await shows("#health", "serves sales");
});

test("a server's own 500 or 401 is not taken for a missing agent or a wrong key", async (t) => {
  await (await openOnServer(t, 500, {})).shows("#trouble", "fails with the status 500");
  await (await openOnServer(t, 401, { detail: "Log in" })).shows("#trouble", "401, and not as a bridge does");
});
