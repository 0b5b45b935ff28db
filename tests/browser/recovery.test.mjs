import assert from "node:assert/strict";
import test from "node:test";
import { openPlayground, startAgent, startDev, startDevForBridge } from "./support.mjs";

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
  await shows("#chat-title", "helpdesk on Slack");
  await say("Hello");
  await agents("Which order is it about?").waitFor();

  await agent.stop();
  await shows("#health", "Bridge down");
  checkClean();
});

test("the page outlasts a restart of the command", async (t) => {
  const novu = await startDev(t);
  const { agents, say, shows, checkClean } = await openPlayground(t, novu);
  await say("resolve");
  await agents("Goodbye").waitFor();
  await novu.stop();
  await shows("#trouble", "Run `novu-agents dev` again");
  await startDev(t, [], new URL(novu.url).port);
  await shows("#health", "Serving demo");
  await say("hello");
  await agents("What shall I show you?").waitFor();
  assert.equal(await agents("Goodbye").count(), 0);
  checkClean();
});
