// What the page tells a developer of a turn that went wrong, or that did more than answer.

import assert from "node:assert/strict";
import test from "node:test";
import {
  KEY,
  listen,
  openPlayground,
  openWithAgent,
  startAgent,
  startDev,
  startDevForBridge,
} from "./support.mjs";

test("a handler's exception shows with its traceback, even when on_error answers", async (t) => {
  const { novu, agents, entries, say, shows } = await openWithAgent(t);
  await say("raise 88");
  await shows(".mark.bad", "LookupError: no parcel 88");
  await entries(/Traceback.*showcase_agent\.py.*raise LookupError/s).waitFor();
  await entries(/End of turn.*failed/).waitFor();
  await novu.printed(/showcase_agent\.py.*LookupError: no parcel 88/s);
  await say("raise politely");
  await agents("Sorry, that went wrong").waitFor();
  await shows(".from-delivery.tone-bad", "raise politely");
  await shows(".mark.bad", "no parcel politely");
});

test("a verb that the client refused shows, although the handler caught the error", async (t) => {
  const { entries, say, shows } = await openWithAgent(t);
  await say("refuse");
  await entries(/reply.*refused.*The client sent nothing.*is blank/s).waitFor();
  await shows(".from-delivery.tone-warning", "completed");
});

test("what Novu drops is marked on its own request, and on no later one", async (t) => {
  const { page, agents, entries, say, shows, openOn } = await openWithAgent(t);
  await say("ask");
  await entries(/POST.*200, dropped.*human interactions are switched off/).waitFor();
  await say("echo fine");
  await shows(".from-delivery.tone-good", "echo fine");
  assert.equal(await page.locator(".from-request.tone-warning").count(), 1);
  assert.equal(await page.locator("#waiting").textContent(), "");
  await openOn("Email");
  await say("file");
  await agents("A file").waitFor();
  await entries(/POST.*200, dropped.*file/i).waitFor();
});

test("each turn's tools show with their names, inputs and results", async (t) => {
  const { agents, entries, say, tab, openOn } = await openWithAgent(t);
  for (const channel of ["Slack", "WhatsApp", "Email", "Web chat"]) {
    await openOn(channel);
    await tab("Tools");
    for (const thing of ["lamps", "books"]) {
      await say(`tool ${thing}`);
      await agents(`Found ${thing}`).waitFor();
    }
    await entries(/search.*done.*{"for":"lamps"}.*{"found":"LAMPS"}/).waitFor();
    await entries(/search.*done.*{"for":"books"}.*{"found":"BOOKS"}/).waitFor();
  }
});

test("a turn whose agent dies is lost, and Stop goes to the next one", async (t) => {
  const { novu, port, agent, button, entries, say, shows } = await openWithAgent(t);
  await say("slowly first");
  await shows("#typing", "Warming up");
  await agent.stop();
  await entries(/lost.*slowly first/).waitFor();
  await button("Stop").waitFor({ state: "hidden" });
  const next = await startAgent(t, novu, port);
  await say("slowly second");
  await entries(/running.*slowly second/).waitFor();
  await button("Stop").click();
  await shows(".mark", "You stopped this turn");
  await Promise.all([next.go(), next.go()]);
  await entries(/stopped.*slowly second/).waitFor();
});

test("an agent with a stale NOVU_API_URL is named as such", async (t) => {
  const { novu, port } = await startDevForBridge(t);
  const elsewhere = await listen((_, response) => response.writeHead(404).end());
  t.after(elsewhere.close);
  await startAgent(t, { url: `http://127.0.0.1:${elsewhere.port}` }, port);
  const { button, say, shows } = await openPlayground(t, novu);
  await say("echo hello");
  await shows(".mark.bad", `The agent answers at http://127.0.0.1:${elsewhere.port}, and not here`);
  await button("Stop").waitFor({ state: "hidden" });
});

test("a channel's fault or a 402 waits for the post of an agent that types first", async (t) => {
  const { page, button, entries, say, tab, openOn } = await openWithAgent(t);
  for (const [channel, fault, row] of [
    ["Slack", "The channel refuses the post", /POST.*400.*platformFailure/],
    ["Web chat", "402: the plan's limit", /POST.*402.*planLimit/],
  ]) {
    await openOn(channel);
    await tab("Faults");
    await page.getByLabel("Fault", { exact: true }).selectOption(fault);
    await Promise.all([page.waitForResponse(/faults$/), button("Queue").click()]);
    await tab("Traffic");
    await say("Order 7");
    await entries(row).waitFor();
    assert.equal(await entries("Injected fault").count(), 1);
  }
});

test("a redelivery shows its own outcome", async (t) => {
  const { novu, port, agent, button, entries, say } = await openWithAgent(t);
  await say("raise 88");
  await entries(/End of turn.*failed/).waitFor();
  await agent.stop();
  await startAgent(t, novu, port);
  await button("Redeliver").click();
  await entries(/onMessage.*failed.*Redelivery/).waitFor();
});

test("a request that the agent gave up on stays so when Novu finishes it", async (t) => {
  const novu = await startDev(t);
  const { agents, entries } = await openPlayground(t, novu);
  await novu.send("/_emulator/faults", { type: "stall" });
  const { agentId, conversationId, integrationIdentifier } = novu;
  const waiting = new AbortController();
  const request = fetch(`${novu.url}/v1/agents/${agentId}/reply`, {
    method: "POST",
    headers: { authorization: `ApiKey ${KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ conversationId, integrationIdentifier, reply: { markdown: "Late" } }),
    signal: waiting.signal,
  });
  await entries(/reply.*waiting/).waitFor();
  waiting.abort();
  await assert.rejects(request);
  await entries(/reply.*no response/).waitFor();
  await novu.send("/_emulator/faults/release", {});
  await agents("Late").waitFor();
  await entries(/no response.*The agent gave up waiting\. Novu went on/).waitFor();
});

test("a secret in the metadata is hidden, and a large integer shows as it was sent", async (t) => {
  const { page, entries, say, shows, tab } = await openWithAgent(t);
  await say("remember");
  await entries(/POST.*metadata.*Novu rounds the integer 1850000000000000123/).click();
  await shows(".entry pre", '"value": 1850000000000000123');
  assert.doesNotMatch(await page.content(), /made-up-secret/);
  await tab("Signals");
  await entries("set apiKey").click();
  await shows(".entry pre", '"value": "[hidden]"');
  assert.doesNotMatch(await page.content(), /made-up-secret/);
  await tab("Details");
  await shows('[aria-label="Metadata"]', 'apiKey"[hidden]"');
});

test("a choice reads as its question and label, and an automatic denial as automatic", async (t) => {
  const { agents, button, entries, say, tab } = await openPlayground(t, await startDev(t));
  await say("choose");
  await button("Afternoon").click();
  await agents("To “When suits you?” you answered Afternoon.").waitFor();
  await tab("Signals");
  await entries("When suits you? → Afternoon").waitFor();
  await say("tool");
  await agents("Tool approval required").waitFor();
  await say("hello");
  await tab("Tools");
  await entries("refund: Denied automatically").waitFor();
});

test("the demo's model run shows a tool that worked and one that failed", async (t) => {
  const { entries, say } = await openPlayground(t, await startDev(t));
  await say("model");
  await entries(/find_parcel.*done.*{"parcel":88}.*Leeds/).waitFor();
  await entries(/get_weather.*failed.*out of reach/).waitFor();
});
