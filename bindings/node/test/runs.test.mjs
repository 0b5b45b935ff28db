import assert from "node:assert/strict";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { inspect } from "node:util";
import { agent, cardSchema, remoteRunner } from "novu-agents";
import { TestKit } from "novu-agents/testing";
import { listen } from "./support/bridge.mjs";
import { failure, gate, located, node, setUp, WITH_TOOLS } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const REFUND = { type: "TOOL_CALL_CHUNK", toolCallId: "c1", toolCallName: "refund", delta: '{"order":88}' };
const ASK = {
  type: "RUN_FINISHED",
  outcome: { type: "interrupt", interrupts: [{ id: "i1", reason: "tool_call", toolCallId: "c1" }] },
};
const texts = (messages) => messages.flatMap(({ markdown }) => markdown ?? []);

async function kitFor(t, handlers, options = { platform: "web_chat" }) {
  const kit = await TestKit.start([agent("support", handlers)], options);
  t.after(() => kit.close());
  return kit;
}

test("a plain turn relays text and events, and gets the text and the last message", async () => {
  const events = ["Let me ", null, "look \ud83d", "\udce6", REFUND, { type: "NEWER_THAN_US" }, "Done."];
  await client.turn(novu.ref, async (turn) => {
    const { text, message } = await turn.relay(events);
    assert.equal(text, "Let me look 📦\n\nDone.");
    await message.edit("Edited.");
    assert.deepEqual({ ...(await turn.relay([])) }, { text: "", message: undefined });
  });
  assert.deepEqual(await novu.replies(), ["Edited."]);
  assert.deepEqual(
    (await novu.conversation()).plan.steps.map(({ name }) => name),
    ["refund"],
  );
});

test("a relay that is not awaited runs to its end", async () => {
  await client.turn(novu.ref, (turn) => void turn.relay(ReadableStream.from(["One, ", "two."])));
  assert.deepEqual(await novu.replies(), ["One, two."]);
});

test("what is not a run is refused, and a broken run keeps its text so far", async () => {
  const relay = (events) => failure(() => client.turn(novu.ref, (turn) => turn.relay(events)));
  for (const events of ["Hello", function* () {}, undefined]) {
    assert.deepEqual(located((await relay(events)).violations), [["wrong-type", "events"]]);
  }
  assert.deepEqual(located((await relay([{ type: "CUSTOM", value: 1n }])).violations), [
    ["json-value", "$.value"],
  ]);
  assert.match((await relay([{ text: "Hello" }])).message, /neither text nor an AG-UI event/);
  const error = await relay(["So far", { type: "RUN_ERROR", message: "overloaded" }, " and no more"]);
  assert.equal(error.kind, "run");
  assert.match(error.message, /overloaded/);
  assert.deepEqual(await novu.replies(), ["So far"]);
});

test("a producer that waits is told when Novu fails its run", async () => {
  const [stopped, chunks] = [gate(), [{ value: "Hello" }]];
  const producer = {
    [Symbol.asyncIterator]: () => ({
      next: () => chunks.shift() ?? new Promise(() => {}),
      return: stopped.open,
    }),
  };
  await novu.inject({ type: "planLimit" });
  assert.equal((await failure(() => client.turn(novu.ref, (turn) => turn.relay(producer)))).status, 402);
  await stopped.opened;
});

test("onRun relays any iterable, and posts anything else as a handler would", async (t) => {
  const card = { type: "card", title: "A card", children: [] };
  const answers = {
    text: () => "Text.",
    array: () => ["An ", "array."],
    *generator() {
      yield { type: "TEXT_MESSAGE_CHUNK", messageId: "1", delta: "An event." };
    },
    relayed: (ctx) => ctx.relay(["Once."]),
    card: () => card,
  };
  const kit = await kitFor(t, { onRun: (ctx) => answers[ctx.message.text](ctx) });
  const shown = [];
  for (const name of Object.keys(answers)) shown.push(...(await kit.say(name)));
  assert.deepEqual(
    shown.map(({ markdown, card }) => markdown ?? card.title),
    ["Text.", "An array.", "An event.", "Once.", "A card"],
  );
});

test("onRun gets a click, and any handler may return what relay gave", async (t) => {
  const children = [{ type: "actions", children: [{ type: "button", id: "yes", label: "Yes" }] }];
  const kit = await kitFor(t, {
    onMessage: async (ctx) => ctx.reply({ type: "card", children }).then(() => ctx.relay(["Choose."])),
    onRun: (ctx) => [`${ctx.message} ${ctx.action.actionId}`],
  });
  assert.deepEqual(texts(await kit.say("Hello")), ["Choose."]);
  assert.deepEqual(texts(await kit.click("yes")), ["undefined yes"]);
});

for (const [verb, approved] of Object.entries({ approve: true, deny: false })) {
  test(`the kit's ${verb} resumes a run with that decision`, async (t) => {
    const inputs = [];
    const kit = await kitFor(t, {
      async *onRun(ctx) {
        inputs.push(await ctx.runInput());
        yield* inputs.length === 1 ? [REFUND, ASK] : ["Noted."];
      },
    });
    await kit.say("Refund 88");
    assert.deepEqual(texts(await kit[verb]()), ["Noted."]);
    assert.deepEqual(
      inputs.map(({ resume }) => resume),
      [undefined, [{ interruptId: "i1", status: "resolved", payload: { approved } }]],
    );
    assert.deepEqual(inputs[1].messages.at(-1).toolCalls, [
      { id: "c1", type: "function", function: { name: "refund", arguments: '{"order":88}' } },
    ]);
  });
}

test("modelMessages gives each format, and refuses what it does not know", async (t) => {
  let got;
  const kit = await kitFor(t, {
    async onMessage(ctx) {
      const part = async (...args) => (await ctx.modelMessages(...args))[0].content[1];
      got = [
        await part("openai"),
        await part("anthropic"),
        (await part("ag-ui", { files: "url" })).source.type,
      ];
      assert.match((await ctx.modelMessages("openai", { maxBytes: 1 }))[0].content, /cannot see/);
      assert.deepEqual(located((await failure(() => ctx.modelMessages("gemini"))).violations), [
        ["wrong-type", "format"],
      ]);
      for (const options of [{ files: "all" }, { maxBytes: Number.NaN }, { maxBytes: 1.5 }]) {
        assert.deepEqual(located((await failure(() => ctx.runInput(options))).violations), [
          ["wrong-type", "options"],
        ]);
      }
      assert.equal((await failure(() => ctx.runInput({ file: "url" }))).kind, "config");
    },
  });
  await kit.act({ type: "say", attachments: [{ name: "a.png", mimeType: "image/png", data: "cGFyY2Vs" }] });
  assert.deepEqual(got, [
    { type: "image_url", image_url: { url: "data:image/png;base64,cGFyY2Vs" } },
    { type: "image", source: { type: "base64", media_type: "image/png", data: "cGFyY2Vs" } },
    "url",
  ]);
});

test("onError gets the very exception of a run, and a signal that has not aborted", async (t) => {
  const [thrown, seen] = [new Error("the provider is down"), []];
  const kit = await kitFor(t, {
    async *onRun() {
      yield "So far";
      throw thrown;
    },
    onError: (error, ctx) => seen.push(error, ctx.signal.aborted) && "Sorry.",
  });
  await assert.rejects(kit.say("Hello"), (error) => error === thrown);
  assert.deepEqual([seen[0] === thrown, seen[1]], [true, false]);
  assert.deepEqual(texts(kit.messages), ["Hello", "So far", "Sorry."]);
});

test("Stop aborts a run's signal, and closes its generator", async (t) => {
  const [waiting, closed] = [gate(), gate()];
  const kit = await kitFor(t, {
    async *onRun(ctx) {
      try {
        waiting.open();
        await once(ctx.signal, "abort");
        yield "Too late.";
      } finally {
        closed.open(ctx.signal.reason.message);
      }
    },
  });
  const turn = kit.say("Think");
  await waiting.opened;
  await kit.act({ type: "stop" });
  assert.match(await closed.opened, /cut off/);
  assert.deepEqual(await turn, []);
});

function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(
    [{ type: "RUN_STARTED" }, ...events].map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
  );
  return response;
}

test("remoteRunner posts each run with its headers, and resumes after an approval", async (t) => {
  const seen = [];
  const url = await listen(t, async (request, response) => {
    const { resume, messages } = await json(request);
    seen.push([request.url, request.headers.authorization, messages[0].content, resume?.[0].payload]);
    const done = [{ type: "TEXT_MESSAGE_CHUNK", messageId: "1", delta: "Done." }, { type: "RUN_FINISHED" }];
    sendEvents(response, resume ? done : [REFUND, ASK]).end();
  });
  const kit = await kitFor(t, {
    onRun: remoteRunner(new URL("/agent", url), { headers: { authorization: "Bearer t0ken" } }),
  });
  await kit.say("Refund 88");
  assert.deepEqual(texts(await kit.approve()), ["Done."]);
  assert.deepEqual(seen, [
    ["/agent", "Bearer t0ken", "Refund 88", undefined],
    ["/agent", "Bearer t0ken", "Refund 88", { approved: true }],
  ]);
});

test("an endpoint that refuses or stalls fails the turn, and its headers stay secret", async (t) => {
  const url = await listen(t, (request, response) => {
    if (request.url === "/refuse") response.writeHead(401).end(`Bad: ${request.headers.authorization}`);
  });
  const headers = { authorization: "Bearer very-secret-token" };
  const say = async (onRun) => failure(async () => (await kitFor(t, { onRun })).say("Hello"));
  const refusing = remoteRunner(`${url}/refuse`, { headers });
  const refused = await say(refusing);
  assert.deepEqual([refused.kind, refused.status], ["run", 401]);
  assert.doesNotMatch(inspect([refused, refusing], { showHidden: true, depth: 9 }), /very-secret/);
  assert.match((await say(remoteRunner(url, { timeoutMs: 50 }))).message, /sent nothing for 50ms/);
});

test("Stop closes the connection to an endpoint", async (t) => {
  const asked = gate();
  const url = await listen(t, (_, response) => asked.open(sendEvents(response, [])));
  const kit = await kitFor(t, { onRun: remoteRunner(url) });
  const turn = kit.say("Think");
  await Promise.all([once(await asked.opened, "close"), kit.act({ type: "stop" })]);
  assert.deepEqual(await turn, []);
});

test("remoteRunner checks its arguments at once", async () => {
  const mistakes = [
    [/must start with http/, "localhost:8000"],
    [/must start with http/, undefined],
    [/unset/, novu.url, { headers: { authorization: undefined } }],
    [/plain object/, novu.url, { headers: new Headers({ a: "b" }) }],
    [/line break/, novu.url, { headers: { authorization: "a\nb" } }],
    [/timeout/, novu.url, { timeoutMs: -1 }],
    [/no option `authorization`/, novu.url, { authorization: "Bearer t0ken" }],
  ];
  for (const [message, ...args] of mistakes)
    assert.throws(() => remoteRunner(...args), { kind: "config", message });
});

test("cardSchema describes a card", () => {
  const { type, required, properties } = cardSchema();
  assert.equal(type, "object");
  assert(required.includes("type"));
  assert.deepEqual(properties.type.enum, ["card"]);
  assert(properties.children.items);
});

test("importing the package loads no framework, although they are installed", WITH_TOOLS, async () => {
  const code = `
    for (const entry of ["", "/testing", "/ai-sdk"]) require("novu-agents" + entry);
    const hasLoaded = () => Object.keys(require.cache).some((path) => path.includes("node_modules"));
    console.log(hasLoaded(), require("novu-agents/langchain") && hasLoaded());`;
  assert.equal((await node(["--eval", code])).stdout.trim(), "false true");
});
