import assert from "node:assert/strict";
import test from "node:test";
import { openPlayground, startDev } from "./support.mjs";

const MESSAGES = 5000;
const BATCH = 20;

async function fillUp(novu) {
  for (let first = 1; first <= MESSAGES; first += BATCH) {
    const events = Array.from({ length: BATCH }, (_, offset) => ({
      version: 1,
      conversationId: novu.conversationId,
      agentId: novu.agentId,
      runId: "run",
      turnId: "turn",
      sequence: first + offset,
      timestamp: "2026-01-01T00:00:00.000Z",
      event: {
        type: "message",
        role: "assistant",
        messageId: `m${first + offset}`,
        content: { markdown: `Entry **${first + offset}**.` },
      },
    }));
    assert.equal((await novu.send("/v1/agents/events/ingest", { events })).status, 200);
  }
}

test("a conversation of 5,000 entries keeps a small page that takes input", async (t) => {
  const novu = await startDev(t);
  const { page, agents, users, entries, button, draft, tab, checkClean } = await openPlayground(t, novu);
  const timed = async (what, work) => {
    const started = performance.now();
    await work();
    t.diagnostic(`${what}: ${Math.round(performance.now() - started)} ms`);
    assert.ok((await page.locator("*").count()) < 3000, `the page has grown after ${what}`);
  };
  const chat = page.locator("#messages");

  await timed("taking them in live", async () => {
    await fillUp(novu);
    await agents("Entry 5000.").waitFor();
  });
  await timed("loading", async () => {
    await page.reload();
    await agents("Entry 5000.").waitFor();
  });
  await timed("opening the history", async () => {
    await tab("History");
    await entries("Entry **5000**.").waitFor();
  });

  const answers = [];
  const keep = (response) => response.url().endsWith("/view") && answers.push(response.json());
  page.on("response", keep);
  const untouched = await agents("Entry 4990.").elementHandle();
  await timed("typing and getting an answer", async () => {
    await draft.pressSequentially("hello\n");
    await agents("What shall I show you?").waitFor();
  });
  page.off("response", keep);
  assert.ok(await untouched.evaluate((row) => row.isConnected), "an unchanged message was drawn again");
  const sent = (await Promise.all(answers)).map(({ fresh }) => Object.keys(fresh).length);
  assert.ok(sent.length > 0 && Math.max(...sent) < 20, `items in each update: ${sent}`);

  const top = agents("Entry 4903.");
  await button("Show earlier (4,902)", chat).scrollIntoViewIfNeeded();
  const { y } = await top.boundingBox();
  await timed("paging back", async () => {
    await button("Show earlier (4,902)", chat).click();
    await agents("Entry 4853.").waitFor();
  });
  assert.ok(Math.abs((await top.boundingBox()).y - y) < 2, "the reader lost their place");
  await button("Jump to newest", chat).click();
  await users("hello").waitFor();
  await page.waitForFunction(() => {
    const { scrollHeight, scrollTop, clientHeight } = document.getElementById("messages");
    return scrollHeight - scrollTop - clientHeight < 2;
  });
  checkClean();
});
