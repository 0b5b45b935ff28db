import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import { inspect } from "node:util";
import { agent, Bridge } from "novu-agents";
import { delivery, eventsOf, listen, recordingLogger, signed } from "./support/bridge.mjs";
import { failure, gate, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const logger = recordingLogger();
const bridgeOf = (handlers, options) =>
  new Bridge({ ...novu.options, logger, agents: [agent(novu.agentId, handlers)], ...options });
const post = (bridge, text, more) => bridge.fetch(signed(novu, delivery(novu, text, more)));
const echo = { onMessage: (ctx) => ctx.message.text };
const boom = new Error("boom", { cause: new Error("the root") });
const explode = () => {
  throw boom;
};
const eventTypes = async () => eventsOf(await novu.requests()).map(({ type }) => type);

test("mistakes in the set-up are named", async () => {
  const mistakes = [
    [() => agent("a", { onMesage() {} }), /`onMesage`.*onMessage/],
    [() => agent("a", { onMessage: "Hi" }), /must be a function/],
    [() => new Bridge(novu.options), /`agents`/],
    [() => bridgeOf({}, { agents: [{ onMessage() {} }] }), /`agents`/],
    [() => bridgeOf({}, { agents: [agent("a", {}), agent("a", {})] }), /Two agents/],
    [() => bridgeOf({}, { logger: console.log }), /`logger`/],
    [() => bridgeOf({}, { turnDeadlineMs: -1 }), /./],
  ];
  for (const [act, message] of mistakes) assert.throws(act, { kind: "config", message });
  assert(!inspect(bridgeOf(echo), { showHidden: true, depth: 9 }).includes(novu.secretKey));
});

test("node:http gets the core's answer to each sort of request", async (t) => {
  const bridge = bridgeOf(echo, { maxDeliveryBytes: 2 ** 20 });
  const url = await listen(t, bridge.nodeHandler);
  const status = async (...request) => (await fetch(...request)).status;
  const stamped = (stamp) => status(signed(novu, delivery(novu, "Hi"), url, stamp));
  assert.equal((await (await fetch(`${url}/x/?action=health-check`)).json()).status, "ok");
  assert.deepEqual((await (await fetch(`${url}?action=discover`)).json()).agents, [
    { agentId: novu.agentId },
  ]);
  assert.equal(await status(url, { method: "POST", body: "{}" }), 401);
  assert.equal(await status(signed(novu, {}, url)), 400);
  assert.equal(await status(url, { method: "POST", body: Buffer.alloc(2 ** 20) }), 401);
  assert.equal(await status(url, { method: "POST", body: Buffer.alloc(2 ** 20 + 1) }), 413);
  for (const stamp of [Date.now() - 301_000, Date.now() + 360_000, "now"])
    assert.equal(await stamped(stamp), 401);
  for (const stamp of [Date.now() - 240_000, Date.now() + 299_000]) assert.equal(await stamped(stamp), 200);
  await bridge.close();
  assert.deepEqual(await novu.replies(), ["Hi", "Hi"]);
});

test("a body that is stated to be too large is refused before it has come", async (t) => {
  const bridge = bridgeOf(echo);
  const options = { method: "POST", headers: { "content-length": String(64 * 2 ** 20 + 1) } };
  const outgoing = httpRequest(await listen(t, bridge.nodeHandler), options);
  outgoing.flushHeaders();
  const [response] = await once(outgoing, "response");
  outgoing.destroy();
  assert.equal(response.statusCode, 413);
  const silent = () => new Request(novu.url, { ...options, body: new ReadableStream(), duplex: "half" });
  assert.equal((await bridge.fetch(silent())).status, 413);
  assert.equal((await bridge.accept(silent())).response.status, 413);
});

test("fetch stops reading an endless body, and names the fix for a used one", async () => {
  const bridge = bridgeOf(echo);
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(2 ** 20)) });
  assert.equal((await bridge.fetch(new Request(signed(novu, {}), { body, duplex: "half" }))).status, 413);
  const used = signed(novu, delivery(novu, "Hi"));
  await used.json();
  assert.match(await (await bridge.fetch(used)).text(), /request.clone/);
});

test("a slow turn is acknowledged first and runs once, and those behind it run in order", async () => {
  const [slow, seen] = [gate(), []];
  const bridge = bridgeOf({
    async onMessage(ctx) {
      seen.push([ctx.message.text, ctx.metadata.get("last")]);
      await slow.opened;
      ctx.metadata.set("last", ctx.message.text);
    },
  });
  const first = () => post(bridge, "a", { deliveryId: "same" });
  const responses = [
    ...(await Promise.all([first(), first()])),
    await post(bridge, "b"),
    await post(bridge, "c"),
  ];
  slow.open();
  responses.push(await first());
  assert.deepEqual(await bridge.close(), []);
  assert(responses.every(({ ok }) => ok));
  assert.deepEqual(seen, [
    ["a", undefined],
    ["b", "a"],
    ["c", "b"],
  ]);
});

// The full 10,000 are slow in a debug build.
const ARRIVALS = Number(process.env.NOVU_AGENTS_ARRIVALS ?? 400);

test("arrivals as turns end strand none, and one that was refused runs when it comes again", async (t) => {
  const apiUrl = await listen(t, (_, res) => res.end('{"data":null}'));
  let ran = 0;
  const handlers = { onMessage: () => void ran++ };
  const bridge = bridgeOf(handlers, { apiUrl, finishBeforeResponse: true });
  const converse = async (_, index) => {
    for (let count = 0; count < ARRIVALS / 20; count++)
      await post(bridge, "Hi", { conversationId: `${index % 10}`.repeat(24) });
  };
  await Promise.all(Array.from({ length: 20 }, converse));
  await bridge.close();
  assert.equal((await post(bridge, "Hi", { deliveryId: "again" })).status, 503);
  await post(bridgeOf(handlers, { finishBeforeResponse: true }), "Hi", { deliveryId: "again" });
  assert.equal(ran, ARRIVALS + 1);
});

test("each handler keeps its own request's async context", async (t) => {
  const [storage, slow, seen] = [new AsyncLocalStorage(), gate(), []];
  const bridge = bridgeOf({
    async onMessage(ctx) {
      await slow.opened;
      await ctx.typing();
      seen.push(storage.getStore());
      explode();
    },
    onError: () => void seen.push(storage.getStore()),
  });
  const url = await listen(t, (req, res) => storage.run("node", bridge.nodeHandler, req, res));
  await fetch(signed(novu, delivery(novu, "a"), url));
  await storage.run("fetch", post, bridge, "b");
  slow.open();
  await bridge.close();
  assert.deepEqual(seen, ["node", "node", "fetch", "fetch"]);
});

test("an exception reaches onError as it is and the log with its stack, but not Novu", async () => {
  for (const thrown of [boom, undefined, Object.create(null)]) {
    const errors = [];
    const bridge = bridgeOf({
      onMessage: () => Promise.reject(thrown),
      onError: (error) => void errors.push(error),
    });
    await post(bridge, "Hi");
    await bridge.close();
    assert(errors.length === 1 && errors[0] === thrown);
  }
  await logger.logged("error", /Error: boom\n +at .*bridge\.test\.mjs.*Caused by: Error: the root/s);
  assert((await eventTypes()).includes("run-error"));
  assert.doesNotMatch(JSON.stringify(await novu.requests()), /boom/);
});

test("a failed reply that nobody awaited is logged, and reaches onError", async () => {
  // A refused batch goes again singly.
  for (let count = 0; count < 4; count++) await novu.inject({ type: "planLimit" });
  const reported = gate();
  const bridge = bridgeOf({ onMessage: (ctx) => void ctx.reply("Lost"), onError: reported.open });
  await post(bridge, "Hi");
  assert.equal((await reported.opened).failedEffects[0].kind, "plan_limit");
  await logger.logged("error", /reply/);
  await bridge.close();
});

test("a returned handle posts nothing, and a value that is no content fails the turn", async () => {
  const answers = [(ctx) => ctx.reply("Once"), () => 7, () => new Map()];
  const bridge = bridgeOf({ onMessage: (ctx) => answers.shift()(ctx), onError: (error) => error.kind });
  for (const text of "abc") await post(bridge, text);
  await bridge.close();
  assert.deepEqual(await novu.replies(), ["Once", "validation", "validation"]);
});

test("a handler with two parameters, as Novu's SDK has them, is warned of with the fix", async () => {
  const lines = [];
  const own = { error: assert.fail, warn: (line) => lines.push(line) };
  bridgeOf({ onMessage: (message, _ctx) => message.text, onError: (_error, _ctx) => {} }, { logger: own });
  assert.equal(lines.length, 1);
  assert.match(lines[0], /`onMessage`.*2 parameters.*`ctx\.message`/);
});

test("returned JSX, or a model's whole streamed result, is refused with the fix", async () => {
  class StreamTextResult {
    get textStream() {
      return ReadableStream.from(["Hi"]);
    }
  }
  const jsx = { $$typeof: Symbol.for("chat.jsx.element"), type: () => {}, props: {}, children: [] };
  for (const [answer, message] of [
    [jsx, /JSX.*`cards`/],
    [new StreamTextResult(), /`textStream`/],
  ]) {
    const running = bridgeOf({ onMessage: () => answer }).run(await accepted(), { finalAttempt: false });
    await assert.rejects(running, { kind: "validation", message });
  }
  await bridgeOf({ onMessage: () => new StreamTextResult().textStream }).run(await accepted());
  assert.deepEqual(await novu.replies(), ["Hi"]);
});

test("a returned generator that is not async is streamed too", async () => {
  await bridgeOf({
    *onMessage() {
      yield* ["One ", undefined, "two"];
    },
  }).run(await accepted());
  assert.deepEqual(await novu.replies(), ["One two"]);
});

test("each bridge logs to its own logger, in its request's async context", async () => {
  const [storage, seen] = [new AsyncLocalStorage(), []];
  const bridges = ["a", "b"].map((name) => {
    const write = () => seen.push([name, storage.getStore()]);
    return bridgeOf(
      { onMessage: explode },
      { logger: { error: write, warn: write }, finishBeforeResponse: true },
    );
  });
  for (const [index, bridge] of bridges.entries()) await storage.run(index, post, bridge, "Hi");
  assert.deepEqual(seen, [
    ["a", 0],
    ["b", 1],
  ]);
});

test("the signal aborts for a stream that outlives its handler", async () => {
  const aborted = gate();
  async function* words(signal) {
    yield "So far";
    await once(signal, "abort");
    aborted.open(signal.reason.kind);
  }
  await post(
    bridgeOf({ onMessage: (ctx) => void ctx.stream(words(ctx.signal)) }, { turnDeadlineMs: 200 }),
    "Hi",
  );
  assert.equal(await aborted.opened, "turn_ended");
});

/** A handler that hangs, and what its signal and its next verb then say. */
function hanging() {
  const [started, aborted] = [gate(), gate()];
  async function onMessage(ctx) {
    const abort = once(ctx.signal, "abort");
    started.open(ctx);
    await abort;
    aborted.open([ctx.signal.reason.kind, await ctx.reply("Late").catch(({ kind }) => kind)]);
    await gate().opened;
  }
  const isCutOff = async () => assert.deepEqual(await aborted.opened, ["turn_ended", "turn_ended"]);
  return { handlers: { onMessage }, started: started.opened, isCutOff };
}

test("the deadline cuts a hung turn off", async () => {
  const { handlers, isCutOff } = hanging();
  await post(bridgeOf(handlers, { turnDeadlineMs: 200, finishBeforeResponse: true }), "Hi");
  await isCutOff();
  assert((await eventTypes()).includes("run-error"));
});

test("a forced close reports the turn that it cut off", async () => {
  const { handlers, started, isCutOff } = hanging();
  const bridge = bridgeOf(handlers);
  await post(bridge, "Hi", { deliveryId: "d-1" });
  await started;
  const { agentId, conversationId } = novu.ref;
  assert.deepEqual(await bridge.close({ timeoutMs: 0 }), [{ agentId, conversationId, deliveryId: "d-1" }]);
  await isCutOff();
});

test("a user's Stop aborts the signal at the turn's next request", async (t) => {
  const { handlers, started, isCutOff } = hanging();
  const bridge = bridgeOf(handlers);
  await novu.connect(await listen(t, bridge.nodeHandler));
  await novu.say("Hi");
  const ctx = await started;
  await ctx.typing();
  await novu.act({ type: "stop" });
  await assert.rejects(ctx.reply("Unwanted"), { kind: "turn_ended" });
  await isCutOff();
  await bridge.close();
  assert.deepEqual(await novu.replies(), []);
});

test("waitUntil is given the turn's end, and a hook that throws loses nothing", async () => {
  const turns = [];
  await post(bridgeOf(echo, { waitUntil: (turn) => turns.push(turn) }), "One");
  await Promise.all(turns);
  assert.deepEqual(await novu.replies(), ["One"]);
  assert((await post(bridgeOf(echo, { waitUntil: explode, finishBeforeResponse: true }), "Two")).ok);
  assert.deepEqual(await novu.replies(), ["One", "Two"]);
  await logger.logged("error", /`waitUntil` failed/);
});

async function accepted() {
  const { response, delivery: taken } = await bridgeOf({}).accept(signed(novu, delivery(novu, "Hi")));
  assert.deepEqual([response.status, taken.agentId], [200, novu.agentId]);
  return JSON.parse(JSON.stringify(taken));
}

test("run rethrows, posts no message twice, and uses onError only on the final attempt", async () => {
  const bridge = bridgeOf({ onMessage: (ctx) => ctx.reply("First").then(explode), onError: () => "Sorry" });
  const taken = await accepted();
  await assert.rejects(bridge.run(taken, { finalAttempt: false }), (thrown) => thrown === boom);
  assert.deepEqual(await novu.replies(), ["First"]);
  await assert.rejects(bridge.run(taken), (thrown) => thrown === boom);
  assert.deepEqual(await novu.replies(), ["First", "Sorry"]);
});

test("run refuses what accept did not give", async () => {
  const [bridge, taken] = [bridgeOf(echo), await accepted()];
  const altered = { ...taken, body: taken.body.replace('"Hi"', '"Ho"') };
  assert.equal((await failure(() => bridge.run(altered))).kind, "authentication");
  assert.equal((await failure(() => bridge.run(undefined))).kind, "validation");
  const { response, delivery: none } = await bridge.accept(new Request(novu.url, { method: "POST" }));
  assert.deepEqual([response.status, none], [401, undefined]);
});

test("run's signal cuts the turn off", async () => {
  const [{ handlers, started, isCutOff }, controller] = [hanging(), new AbortController()];
  const bridge = bridgeOf(handlers);
  const running = bridge.run(await accepted(), { signal: controller.signal });
  await started;
  controller.abort(boom);
  await assert.rejects(running, (thrown) => thrown === boom);
  await isCutOff();
  await bridge.close();
});
