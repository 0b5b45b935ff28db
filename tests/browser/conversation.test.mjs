import assert from "node:assert/strict";
import test from "node:test";
import { KEY, openWithAgent, savedBy } from "./support.mjs";

const DOT = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");

test("a whole conversation with the Python example agent", async (t) => {
  const ui = await openWithAgent(t);
  const { novu, agent, page, button, agents, users, entries, say, shows, tab } = ui;

  await t.test("markdown, a card, an approval and a resolve", async () => {
    await say("Where is order 88?");
    await agents("is two days late").locator("strong", { hasText: "88" }).waitFor();
    await button("Refund it").click();
    await button("Approve", agents("Tool approval required")).click();
    await agents("Refunded.").waitFor();
    await shows("#chat-status", "resolved");
    await shows(".conversation", /Slack helpdesk\d\d:\d\dRefunded\.5 messagesresolved/);
  });

  await t.test("the history, signals, tools and details", async () => {
    await tab("History");
    await entries("Where is order 88?").click();
    await shows(".entry pre", '"sender": "user"');
    await tab("Signals");
    await entries('set order "88"').waitFor();
    await entries('refund-issued {"order":"88"}').waitFor();
    await entries("Refunded order 88").waitFor();
    await tab("Tools");
    await entries('{"refunded":true}').waitFor();
    const titles = await page.locator(".entry b").allTextContents();
    assert.deepEqual(titles, ["refund", "toolApprovalDecision", "refund"]);
    await tab("Details");
    await shows('[aria-label="Metadata"]', 'order"88"');
    await shows('[aria-label="User: Alex Rivera"]', "subscriber-1");
    await shows('[aria-label="Platform context"]', 'channelId"slack:C042"');
  });

  await t.test("writing reopens it, and the details are live", async () => {
    await say("echo again");
    await shows("#chat-status", "active");
    await shows('[aria-label="Metadata"]', "echoed");
    await agents("again").waitFor();
  });

  await t.test("traffic has JSON, statuses and times, and a redelivery runs nothing twice", async () => {
    await tab("Traffic");
    await button("Redeliver").click();
    await entries(/onMessage.*skipped as a repeat.*Redelivery/).click();
    await shows(".entry pre", '"text": "echo again"');
    await entries(/POST \/events\/ingest.*s200.*run-finish/)
      .first()
      .click();
    await shows(".entry pre", '"type": "run-finish"');
    assert.equal(await agents("again").count(), 1);
  });

  await t.test("a refused request explains itself, and shows no key", async () => {
    await novu.reply({ reply: { markdown: `my key is ${KEY}` } }, "another-key");
    await entries(/401.*API Key not found.*NOVU_SECRET_KEY/).click();
    await shows(".entry pre", "my key is [hidden]");
    assert.ok(!(await page.content()).includes(KEY));
  });

  await t.test("typing, a plan and streamed text", async () => {
    await say("slowly");
    await shows("#typing", "Warming up");
    await shows("#waiting", 'search {"for":"lamps"}');
    await agent.go();
    await agents(/First half,\s*$/).waitFor();
    await agent.go();
    await agents(/streamed.*First half, second half\./).waitFor();
    await page.locator("#typing:empty").waitFor({ state: "attached" });
    await tab("Tools");
    await entries(/search.*no result.*lamps/).waitFor();
    await tab("Traffic");
  });

  await t.test("Stop ends a running turn", async () => {
    await say("slowly");
    await shows("#typing", "Warming up");
    await button("Stop").click();
    await button("Stop").waitFor({ state: "hidden" });
    await Promise.all([agent.go(), agent.go()]);
    await entries(/End of turn.*stopped/).waitFor();
  });

  await t.test("every card element", async () => {
    await say("card");
    const card = agents("A lamp").first();
    await button("Two", card).click();
    await agents("Got pick: two").waitFor();
    await card.getByRole("combobox", { name: "Day" }).selectOption("Monday");
    await agents("Got day: mon").waitFor();
    await card.getByRole("radio", { name: "Shed" }).check();
    await agents("Got place: shed").waitFor();
    const links = await card.getByRole("link").evaluateAll((all) => all.map((link) => link.href));
    assert.deepEqual(
      links,
      ["terms", "door.png", "track"].map((path) => `https://example.com/${path}`),
    );
    assert.deepEqual(await card.locator("strong, dt, dd, th, td").allTextContents(), [
      "in",
      "Where",
      "Leeds",
      "Item",
      "Price",
      "Lamp",
      "24",
    ]);
    assert.equal(await card.getByRole("separator").count(), 1);
    assert.ok(await button("Off", card).isDisabled());
  });

  await t.test("a click comes from its own card, not from a newer one like it", async () => {
    await say("card");
    await agents("A lamp").nth(1).waitFor();
    await button("Four").first().click();
    await agents("This card was clicked").waitFor();
    assert.match(await agents("").last().textContent(), /A lamp/);
  });

  await t.test("edits, deletions and reactions, both ways", async () => {
    await say("edit");
    await agents(/edited.*The final text/).waitFor();
    await button("React", agents("The final text")).click();
    await button("heart").click();
    await agents("Added heart").waitFor();
    await button("Take back heart").click();
    await agents("Removed heart").waitFor();
    await say("react please");
    await users("react please").getByRole("img", { name: "The agent reacted with eyes" }).waitFor();
    await button("Edit", users("react please")).click();
    await say("never mind");
    await agents("Changed to never mind").waitFor();
    await button("Delete", users("never mind")).click();
    await agents("One is gone").waitFor();
    assert.equal(await users("never mind").count(), 0);
  });

  await t.test("files, both ways", async () => {
    await page
      .locator("#files")
      .setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("Grüße") });
    await button("Send").click();
    assert.equal(await savedBy(page, users("note.txt").getByRole("link")), "Grüße");
    assert.equal(await savedBy(page, agents("note.txt").getByRole("link")), "Grüße");
    await page.locator("#files").setInputFiles({ name: "dot.gif", mimeType: "image/gif", buffer: DOT });
    await button("Send").click();
    await page.waitForFunction(
      () => [...document.querySelectorAll(".message img")].filter((image) => image.naturalWidth).length === 2,
    );
  });

  await t.test("human requests are dropped until their switch is on", async () => {
    await say("ask");
    await shows(".mark", "human interactions are switched off");
    await tab("Faults");
    await Promise.all([page.waitForResponse(/switches/), page.getByLabel("Human interactions").check()]);
    await say("ask");
    await page.getByPlaceholder("Answer: Where to?").waitFor();
    await say("Leeds");
    await shows(".bubble", "Answered: Leeds");
    await say("choose");
    await button("Evening").click();
    await agents("Chosen: opt_2").waitFor();
    await say("confirm");
    await button("Deny", agents("May I?")).click();
    await agents("Chosen: deny").waitFor();
  });

  await t.test("a fault strikes, and the message still arrives once", async () => {
    await page.getByLabel("Fault", { exact: true }).selectOption("Drop the response, after applying");
    await button("Queue").click();
    await shows("#queued-faults", "Drop the response");
    await tab("Traffic");
    await say("echo despite it");
    const struck = entries(/no response.*Injected fault: dropResponse/);
    await struck.locator("+ .from-request.tone-good", { hasText: "message" }).waitFor();
    await page.getByText("Faults on").waitFor({ state: "hidden" });
    assert.equal(await agents("despite it").count(), 1);
    await tab("Faults");
    await page.getByLabel("Flaky network").check();
    await page.getByText("Faults on").waitFor();
    await button("Clear faults").click();
    await page.getByText("Faults on").waitFor({ state: "hidden" });
  });

  await t.test("Resolve tells the agent", async () => {
    await tab("Traffic");
    await button("Resolve").click();
    await shows("#chat-status", "resolved");
    await page.locator(".from-delivery").last().getByText("onResolve").waitFor();
  });

  await t.test("email has no edits", async () => {
    await ui.openOn("Email");
    await shows("#limits", "No edits");
    await say("edit");
    await agents("No edit here").waitFor();
    await entries(/400.*Editing messages is not supported on email/)
      .first()
      .waitFor();
    assert.equal(await button("Edit").count(), 0);
  });

  await t.test("WhatsApp has three buttons", async () => {
    await ui.openOn("WhatsApp");
    await say("card");
    await shows(".omitted", "Four Not shown: WhatsApp shows three buttons");
    assert.deepEqual(await page.locator(".card :is(button, select, input)").allTextContents(), [
      "One",
      "Two",
      "Three",
    ]);
  });

  await t.test("web chat asks for approval with no card", async () => {
    await ui.openOn("Web chat");
    await say("Order 7");
    await button("Refund it").click();
    await button("Deny", page.locator("#waiting")).click();
    await agents("No refund, then.").waitFor();
  });

  await t.test("the list has the newest first, and opens an older one", async () => {
    const rows = page.locator(".conversation");
    assert.deepEqual(await rows.locator("b").allTextContents(), ["Web chat", "WhatsApp", "Email", "Slack"]);
    await rows.last().click();
    await agents("Refunded.").waitFor();
  });

  ui.checkClean();
});
