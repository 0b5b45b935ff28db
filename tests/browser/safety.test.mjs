import assert from "node:assert/strict";
import test from "node:test";
import {
  listen,
  newPage,
  OTHER_NAME,
  openPlayground,
  savedBy,
  startAgent,
  startDev,
  startDevForBridge,
} from "./support.mjs";

const HTML = "<script>ran=1</script><img src=x onerror=ran=1>";
const SCRIPT_URL = "javascript:ran=1";
const MARKDOWN = `Look: ${HTML} [a](${SCRIPT_URL}) [b](JaVa&#x53;cript:ran=1) <${SCRIPT_URL}> ![c](data:text/html,x) [d](/_emulator)

<iframe srcdoc="${HTML}"></iframe>

![remote](https://example.com/pixel.png)`;

// The page's policy would hide a mistake in how it builds elements, so one run is without it.
for (const bypassCSP of [true, false]) {
  test(`text from a user or an agent stays text, ${bypassCSP ? "without" : "with"} the policy`, async (t) => {
    const { novu, port } = await startDevForBridge(t);
    await startAgent(t, novu, port);
    const { page, agents, users, entries, button, say, shows, tab, checkClean } = await openPlayground(
      t,
      novu,
      { bypassCSP },
    );
    const checkInert = async () => {
      assert.equal(await page.locator("body :is(script, iframe, [onerror]), .columns img").count(), 0);
      const links = await page
        .locator("a")
        .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
      assert.deepEqual(
        links.filter((href) => !/^(https:\/\/example\.com\/|\/_playground\/file\?)/.test(href)),
        [],
      );
      assert.equal(await page.evaluate(() => globalThis.ran), undefined);
    };

    await say(`echo ${MARKDOWN}`);
    await users(HTML).waitFor();
    await agents(HTML).getByRole("link", { name: "remote" }).waitFor();

    // Our client would refuse this card, so it goes straight to the emulator.
    const options = [{ label: HTML, value: HTML, description: HTML }];
    const controls = [
      { type: "button", id: HTML, label: HTML, value: HTML, style: HTML },
      { type: "link-button", label: HTML, url: SCRIPT_URL },
      ...["select", "radio_select"].map((type) => ({
        type,
        id: type,
        label: HTML,
        placeholder: HTML,
        options,
      })),
    ];
    const children = [
      { type: "text", content: MARKDOWN },
      { type: "link", label: HTML, url: ` ${SCRIPT_URL}` },
      { type: "image", alt: HTML, url: SCRIPT_URL },
      { type: "fields", children: [{ type: "field", label: HTML, value: { toString: HTML } }] },
      { type: "table", headers: [HTML], rows: [[HTML], null], align: [HTML] },
      { type: "actions", children: controls },
      { type: HTML },
      null,
    ];
    await novu.reply({
      reply: { card: { type: "card", title: HTML, subtitle: HTML, imageUrl: SCRIPT_URL, children } },
    });
    await button(HTML).click();
    await agents(`Got ${HTML}`).waitFor();

    const svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>';
    for (const [name, mimeType, text] of [
      ["<img src=x onerror=ran=1>.html", "text/html", "<script>alert(1)</script>"],
      ["drawing.svg", "image/svg+xml", svg],
    ]) {
      await page.locator("#files").setInputFiles({ name, mimeType, buffer: Buffer.from(text) });
      await button("Send").click();
      for (const link of [users(name).getByRole("link"), agents(name).getByRole("link")]) {
        // Even opened as a page, it is saved.
        await link.evaluate((anchor) => anchor.removeAttribute("download"));
        assert.equal(await savedBy(page, link), text);
      }
    }

    await entries("onMessage").first().click();
    await shows(".entry pre", HTML);
    await checkInert();
    await tab("Signals");
    await entries(HTML).and(page.locator(".from-record")).click();
    await shows(".entry pre", HTML);
    await checkInert();
    await tab("Details");
    await shows('[aria-label="Metadata"]', HTML);
    await checkInert();
    checkClean();
  });
}

/** What a page can try, from inside it. Gives whatever it could read. */
async function tryEverything({ url, conversationId }) {
  const say = JSON.stringify({ type: "say", text: "from outside" });
  const attempts = [
    ["/", {}],
    ["/_playground/api/view", { method: "POST", body: "{}" }],
    [`/_playground/api/conversations/${conversationId}/actions`, { method: "POST", body: say }],
    [`/_playground/api/conversations/${conversationId}/resolve`, { method: "POST" }],
  ];
  const read = [];
  for (const [path, request] of attempts) {
    for (const mode of ["cors", "no-cors"]) {
      const headers = { "content-type": "application/json", "x-playground": "1" };
      const response = await fetch(url + path, { ...request, mode, headers }).catch(() => null);
      if (response?.ok) read.push(path);
    }
  }
  return read;
}

test("a page of another origin, or under another Host, can neither read nor drive it", async (t) => {
  const novu = await startDev(t);
  const conversation = async () =>
    (await novu.send(`/_emulator/conversations/${novu.conversationId}`)).json();
  const site = await listen((_, response) => {
    response
      .setHeader("content-type", "text/html")
      .end(`<iframe src="${novu.url}"></iframe><a href="${novu.url}">Go</a>`);
  });
  t.after(site.close);
  const page = await newPage(t);

  for (const name of ["127.0.0.1", "localhost", OTHER_NAME]) {
    await page.goto(`http://${name}:${site.port}/`);
    assert.deepEqual(
      await page.evaluate(tryEverything, { url: novu.url, conversationId: novu.conversationId }),
      [],
    );
    assert.equal(await page.frames()[1].locator("#composer").count(), 0);
  }

  // A site whose name has come to mean 127.0.0.1 is of one origin with the emulator.
  const rebound = `http://${OTHER_NAME}:${new URL(novu.url).port}`;
  assert.equal((await page.goto(rebound)).status(), 403);
  await page.route(`${rebound}/own`, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(`${rebound}/own`);
  assert.deepEqual(
    await page.evaluate(tryEverything, { url: rebound, conversationId: novu.conversationId }),
    [],
  );
  const { messages, status } = await conversation();
  assert.deepEqual({ messages, status }, { messages: [], status: "active" });

  // A link opens the page, and from there the same attempts work.
  await page.goto(`http://localhost:${site.port}/`);
  await page.getByRole("link").click();
  await page.getByText("demo on Slack").waitFor();
  const read = await page.evaluate(tryEverything, { url: novu.url, conversationId: novu.conversationId });
  assert.equal(new Set(read).size, 4);
  assert.equal((await conversation()).messages[0].markdown, "from outside");
});
