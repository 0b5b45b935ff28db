import assert from "node:assert/strict";
import { test } from "node:test";
import { cards } from "novu-agents";
import { failure, located, setUp } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const send = (actions) => client.sendReply(novu.agentId, { ...novu.address, ...actions });

test("a reply returns the message, which an edit changes", async () => {
  const sent = await send({ reply: { markdown: "Hello" } });
  await send({ edit: { messageId: sent.messageId, content: { markdown: "Goodbye" } } });
  const { messages, platformThreadId } = await novu.conversation();
  assert.deepEqual(sent, { messageId: messages[0].id, platformThreadId });
  assert.deepEqual(
    messages.map((message) => message.markdown),
    ["Goodbye"],
  );
});

test("a request that posts nothing returns undefined", async () => {
  assert.equal(await send({ typing: {} }), undefined);
  assert.equal(await send({ signals: [{ type: "trigger", workflowId: "late-parcel" }] }), undefined);
  assert.equal(await send({ resolve: {} }), undefined);
  assert.equal((await novu.conversation()).status, "resolved");
});

test("the user agent names the package and Node", async () => {
  await send({ typing: "stop" });
  const [{ userAgent }] = await novu.requests();
  assert.match(userAgent, new RegExp(`^novu-agents/[\\d.]+ \\(node/${process.versions.node}\\)$`));
});

test("many calls run at once on one client", async () => {
  const texts = Array.from({ length: 64 }, (_, index) => `Message ${index}`);
  const sent = await Promise.all(texts.map((markdown) => send({ reply: { markdown } })));
  const { messages } = await novu.conversation();
  assert.deepEqual(
    sent.map(({ messageId }) => messages.find(({ id }) => id === messageId).markdown),
    texts,
  );
});

test("the card helpers make the wire's JSON", async () => {
  const options = [{ label: "Porch", value: "porch" }];
  const elements = [
    cards.text("Nobody was in.", { style: "muted" }),
    cards.image("https://example.com/map.png", { alt: "Map" }),
    cards.divider(),
    cards.section([cards.link("Track", "https://example.com/track")]),
    cards.fields([cards.field("Window", "9 to 12")]),
    cards.table(["Item"], [["Lamp"]], { align: ["left"] }),
    cards.actions([
      cards.button("confirm", "That works", { style: "primary", value: undefined }),
      cards.linkButton("Other days", "https://example.com/days"),
      cards.select("place", "Leave it at", options, { optional: true }),
      cards.radioSelect("fallback", "Or else", options),
    ]),
  ];
  await send({ reply: { card: cards.card(elements, { title: "Friday" }) } });
  assert.deepEqual((await novu.requests())[0].body.reply.card, {
    type: "card",
    title: "Friday",
    children: [
      { type: "text", content: "Nobody was in.", style: "muted" },
      { type: "image", url: "https://example.com/map.png", alt: "Map" },
      { type: "divider" },
      { type: "section", children: [{ type: "link", label: "Track", url: "https://example.com/track" }] },
      { type: "fields", children: [{ type: "field", label: "Window", value: "9 to 12" }] },
      { type: "table", headers: ["Item"], rows: [["Lamp"]], align: ["left"] },
      {
        type: "actions",
        children: [
          { type: "button", id: "confirm", label: "That works", style: "primary" },
          { type: "link-button", label: "Other days", url: "https://example.com/days" },
          { type: "select", id: "place", label: "Leave it at", options, optional: true },
          { type: "radio_select", id: "fallback", label: "Or else", options },
        ],
      },
    ],
  });
});

test("an agent id that is not a plain slug is refused", async () => {
  for (const agentId of ["..", "", undefined, 7, "help\ud800"]) {
    const error = await failure(() => client.sendReply(agentId, novu.hello));
    assert.deepEqual([error.kind, error.violations[0].path], ["validation", "agentId"]);
  }
  assert.deepEqual(await novu.requests(), []);
});

test("rawRequest sends any body and returns the whole response", async () => {
  const body = { ...novu.address, typing: "stop", addedLater: [null] };
  assert.deepEqual(await client.rawRequest("POST", `/v1/agents/${novu.agentId}/reply`, body), { data: null });
  assert.deepEqual((await novu.requests())[0].body, body);
});

test("rawRequest fails as other calls do", async () => {
  assert.equal((await failure(() => client.rawRequest("GET", "/v1/nothing?page=2"))).kind, "not_found");
  const method = await failure(() => client.rawRequest("FETCH", "/v1/agents"));
  assert.deepEqual(located(method.violations), [["http-method", "method"]]);
  const body = await failure(() => client.rawRequest("POST", "/v1/agents", { size: Number.NaN }));
  assert.deepEqual(located(body.violations), [["json-value", "$.size"]]);
});
