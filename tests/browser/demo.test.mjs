import assert from "node:assert/strict";
import test from "node:test";
import { openPlayground, startDev } from "./support.mjs";

test("each button of the demo agent does what it says", async (t) => {
  const { agents, button, say, shows, checkClean } = await openPlayground(t, await startDev(t));
  await say("hello");
  for (const [label, answer] of [
    ["Run a model", "This run was scripted"],
    ["Stream an answer", "ctx.stream(tokens)"],
    ["Show a card", "Two books and a lamp"],
    ["Hold it", "I set parcel to held"],
    ["Use a tool", "Tool approval required"],
    ["Approve", "Refunded."],
    ["Send a file", "parcel-88.csv"],
    ["Edit a message", "It arrives on Friday."],
    ["Offer a choice", "When suits you?"],
    ["Morning", "To “When suits you?” you answered Morning."],
    ["Ask for approval", "neighbour"],
    ["Fail", "could not finish"],
    ["Ask a question", "Where shall it go?"],
  ]) {
    await button(label).click();
    await agents(answer).waitFor();
  }
  await say("Leeds");
  await agents("Noted.").waitFor();
  await button("Resolve", agents("")).click();
  await shows("#chat-status", "resolved");
  checkClean();
});

test("the keyboard is enough", async (t) => {
  const { page, agents } = await openPlayground(t, await startDev(t));
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  const pressUntil = async (key, label) => {
    for (let presses = 0; (await focused()) !== label; presses++) {
      assert.ok(presses < 30, `${label} is out of reach`);
      await page.keyboard.press(key);
    }
  };
  await page.keyboard.type("hello\n");
  await agents("What shall I show you?").waitFor();
  await pressUntil("Shift+Tab", "Send a file");
  await page.keyboard.press("Enter");
  await agents("parcel-88.csv").waitFor();
  assert.equal(await focused(), "Send a file");
  await pressUntil("Tab", "Traffic");
  await pressUntil("ArrowRight", "Details");
  await page.getByRole("heading", { name: "Platform context" }).waitFor();
  await page.keyboard.type("/resolve\n");
  await agents("Goodbye").waitFor();
});

test("a narrow window shows one pane at a time, in the chosen theme", async (t) => {
  const options = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
  const { page, agents, button, say } = await openPlayground(t, await startDev(t), options);
  await say("card");
  await agents("Parcel 88").waitFor();
  for (const [pane, selector] of [
    ["Inspector", ".inspector"],
    ["Conversations", ".conversations"],
    ["Chat", ".chat"],
  ]) {
    await button(pane).click();
    assert.equal((await page.locator(selector).boundingBox()).width, 360);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const isDark = async () => (await background()) !== "rgb(255, 255, 255)";
  // Playwright cannot set Firefox's preference.
  const prefersDark = await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
  assert.equal(await isDark(), prefersDark);
  await page.getByLabel("Theme").selectOption(prefersDark ? "Light" : "Dark");
  await page.reload();
  assert.equal(await isDark(), !prefersDark);
});
