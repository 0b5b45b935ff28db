// Drafts, cards and buttons do what the developer meant, with a mouse, a keyboard or a finger.

import assert from "node:assert/strict";
import test from "node:test";
import { doubleClick, openPlayground, openWithAgent, startDev } from "./support.mjs";

const NOTE = { name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("Hello") };
const cardOf = (...controls) => ({
  reply: { card: { type: "card", title: "Pick", children: [{ type: "actions", children: controls }] } },
});
const SEATS = {
  type: "select",
  id: "seats",
  label: "Seats",
  options: [1, 2, 3].map((value) => ({ label: String(value + 1), value: String(value) })),
};

async function deliveries(novu) {
  const all = await (await novu.send("/_emulator/deliveries")).json();
  return all.deliveries.map(({ event }) => event);
}

test("a draft and its files stay with their conversation, through a switch and a reload", async (t) => {
  const { page, draft, agents, button, users, say, openOn } = await openPlayground(t, await startDev(t));
  await draft.fill("For Slack");
  await page.locator("#files").setInputFiles(NOTE);
  await openOn("Telegram");
  assert.equal(await draft.inputValue(), "");
  await say("For Telegram");
  await agents("What shall I show you?").waitFor();
  assert.equal(await users("note.txt").count(), 0);
  await page.locator(".conversation", { hasText: "Slack" }).click();
  await page.getByText("demo on Slack").waitFor();
  await page.reload();
  await button("Remove note.txt").waitFor();
  assert.equal(await draft.inputValue(), "For Slack");
  await draft.press("Enter");
  await agents("has 5 bytes").waitFor();
});

test("a draft outlasts an edit, and a send that fails", async (t) => {
  const { page, draft, button, users, say, shows } = await openPlayground(t, await startDev(t));
  await say("First");
  await draft.fill("Half a thought");
  await button("Edit", users("First")).click();
  await draft.press("Escape");
  assert.equal(await draft.inputValue(), "Half a thought");

  const held = new Promise((resolve) => page.route("**/actions", resolve));
  await draft.press("Enter");
  const route = await held;
  await draft.fill("and more");
  await route.abort();
  await shows("#refusal", "does not answer");
  await page.waitForFunction(() => document.getElementById("draft").value === "Half a thought\nand more");
});

test("a click delivers exactly what was clicked, and a pick stays", async (t) => {
  const { novu, page, agents, button } = await openWithAgent(t);
  const buttons = [
    ["same", "First", "1"],
    ["same", "Second", "2"],
    ["decoy", "real", "3"],
    ["real", "Real", "4"],
  ].map(([id, label, value]) => ({ type: "button", id, label, value }));
  await novu.reply(cardOf(SEATS, ...buttons));
  const seats = page.getByRole("combobox", { name: "Seats" });
  await seats.selectOption({ label: "3" });
  await agents("Got seats: 2").waitFor();
  await button("Second").click();
  await agents("Got same: 2").waitFor();
  await button("Real").click();
  await agents("Got real: 4").waitFor();
  await button("React", agents("Pick")).click();
  await button("heart").click();
  await agents("Added heart").waitFor();
  assert.equal(await seats.inputValue(), "2");
  await page.reload();
  assert.equal(await seats.inputValue(), "2");
});

test("a double click acts once, and a decided card shows its outcome", async (t) => {
  const novu = await startDev(t);
  const { page, agents, button, say, shows } = await openPlayground(t, novu);
  await say("tool");
  await doubleClick(button("Approve"));
  await agents("Refunded.").waitFor();
  await shows(".outcome", "Approved");
  await say("choose");
  await doubleClick(button("Morning"));
  await shows(".outcome", "Answered: Morning");
  assert.ok(await button("Evening").isDisabled());
  await say("stream");
  await doubleClick(button("Stop"));
  await button("Stop").waitFor({ state: "hidden" });
  await doubleClick(button("Resolve"));
  await shows("#chat-status", "resolved");
  await doubleClick(button("New conversation"));
  await shows("#chat-status", "active");
  await say("hello");
  await agents("What shall I show you?").waitFor();
  assert.equal(await page.locator(".conversation").count(), 2);
  const [message, click] = ["onMessage", "onAction"];
  assert.deepEqual(await deliveries(novu), [message, click, message, click, message, "onResolve", message]);
});

test("on iMessage, a typed yes or label answers", async (t) => {
  const { agents, say, openOn } = await openPlayground(t, await startDev(t));
  await openOn("iMessage");
  for (const [topic, question, words, answer] of [
    ["tool", "Tool approval required", "yes", "Refunded."],
    ["confirm", "neighbour", "Yes", "you answered Approve"],
    ["choose", "When suits you?", "evening", "you answered Evening"],
  ]) {
    await say(topic);
    await agents(question).waitFor();
    await say(words);
    await agents(answer).waitFor();
  }
});

test("a user's text shows as it was typed", async (t) => {
  const { page, say } = await openPlayground(t, await startDev(t));
  for (const [position, text] of ["__init__ a*b*c", "# 42", "[note]: x"].entries()) {
    await say(text);
    assert.equal(await page.locator(".message.user .bubble").nth(position).textContent(), text);
  }
});

test("a click far up the chat brings its answer into view", async (t) => {
  const { novu, page, agents, button } = await openWithAgent(t);
  await novu.reply(cardOf({ type: "button", id: "far", label: "Far up", value: "yes" }));
  for (let line = 0; line < 30; line++) await novu.reply({ reply: { markdown: `Line ${line}` } });
  await agents("Line 29").waitFor();
  await button("Far up").click();
  const answer = await agents("Got far: yes").elementHandle();
  await page.waitForFunction((row) => row.getBoundingClientRect().bottom < innerHeight, answer);
});

test("arrows in a closed select send nothing until Enter", async (t) => {
  const { novu, page, agents } = await openWithAgent(t);
  await novu.reply(cardOf(SEATS));
  const seats = page.getByRole("combobox", { name: "Seats" });
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await seats.press(key);
  await agents("Got seats: 3").waitFor();
  assert.deepEqual(await deliveries(novu), ["onAction"]);
});

test("the focus outlasts Stop, Delete and Resolve, and New is a few keys away", async (t) => {
  const novu = await startDev(t);
  const { page, button, users, say } = await openPlayground(t, novu);
  await say("stream");
  for (const control of [button("Stop"), button("Delete", users("stream")), button("Resolve")]) {
    await control.press("Enter");
    await page.locator("#draft:focus").waitFor();
  }
  for (let count = 1; count < 32; count++) await novu.send("/_emulator/conversations", { platform: "slack" });
  await page.locator(".conversation").nth(31).waitFor();
  await button("Redeliver").focus();
  for (
    let presses = 0;
    (await button("New conversation").and(page.locator(":focus")).count()) === 0;
    presses++
  ) {
    assert.ok(presses < 4, "New is out of reach");
    await page.keyboard.press("Shift+Tab");
  }
});

test("a finger can leave an edit", async (t) => {
  const options = { viewport: { width: 390, height: 800 }, hasTouch: true };
  const { draft, button, users, say } = await openPlayground(t, await startDev(t), options);
  await say("First");
  await button("Edit", users("First")).click();
  await button("Cancel").click();
  assert.equal(await draft.inputValue(), "");
});

test("bare URLs are links, headings differ in size, and a table has lines in the dark", async (t) => {
  const novu = await startDev(t);
  const { page, agents } = await openPlayground(t, novu);
  await page.getByLabel("Theme").selectOption("Dark");
  await novu.reply({ reply: { markdown: "# One\n\n## Two\n\nSee https://example.com/a.\n\n|A|\n|-|\n|b|" } });
  assert.equal(await agents("See").getByRole("link").getAttribute("href"), "https://example.com/a");
  const style = (locator, name) => locator.evaluate((node, name) => getComputedStyle(node)[name], name);
  const size = async (name) =>
    Number.parseFloat(await style(page.getByRole("heading", { name }), "fontSize"));
  assert.ok((await size("One")) > (await size("Two")));
  const red = async (locator, name) => Number((await style(locator, name)).match(/\d+/)[0]);
  const line = await red(page.getByRole("cell"), "borderTopColor");
  assert.ok(line - (await red(page.locator(".bubble"), "backgroundColor")) > 40);
});

test("the tab outlasts a reload, and a fault queued over HTTP shows", async (t) => {
  const novu = await startDev(t);
  const { page, shows, tab } = await openPlayground(t, novu);
  await tab("Faults");
  await page.reload();
  await page.getByRole("tab", { name: "Faults", selected: true }).waitFor();
  await novu.send("/_emulator/faults", { type: "rateLimit", retryAfter: 7 });
  await shows("#queued-faults", /rateLimit.*7/);
});

test("the page chooses the server's generation", async (t) => {
  const novu = await startDev(t);
  const { page, tab } = await openPlayground(t, novu);
  await tab("Faults");
  await Promise.all([page.waitForResponse(/switches/), page.getByLabel("Generation").selectOption("3.19")]);
  assert.equal((await (await novu.send("/_emulator/switches")).json()).release, "3.19");
});
