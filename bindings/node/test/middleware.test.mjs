// Middleware, reports and stats, in what is Node's own. tests/scenarios/lifecycle.json has the rest.

import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { agent, Bridge, Client } from "novu-agents";
import { delivery, recordingLogger, signed } from "./support/bridge.mjs";
import { failure, gate, node, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const logger = recordingLogger();
const agentsOf = (handlers) => [agent(novu.agentId, handlers)];
const bridgeOf = (handlers, options) =>
  new Bridge({ ...novu.options, logger, agents: agentsOf(handlers), ...options });
const post = async (bridge, more, as = novu) =>
  (await bridge.fetch(signed(as, delivery(novu, "Hi", more)))).status;
const run = async (bridge, more) =>
  bridge.run((await bridge.accept(signed(novu, delivery(novu, "Hi", more)))).delivery);

test("a handler and its generator run in the async context that a middleware opens", async () => {
  const transaction = new AsyncLocalStorage();
  async function* onMessage(ctx) {
    await tick();
    yield `${transaction.getStore()} ${ctx.event} ${ctx.deliveryId}`;
  }
  const bridge = bridgeOf({ onMessage }).use((_ctx, next) => transaction.run("tx", next));
  await run(bridge, { deliveryId: "d-1" });
  assert.deepEqual(await novu.replies(), ["tx onMessage d-1"]);
});

test("a middleware that does not await next loses neither the answer nor the error", async () => {
  const careless = (_ctx, next) => void next();
  await run(bridgeOf({ onMessage: () => tick("Late") }).use(careless));
  assert.deepEqual(await novu.replies(), ["Late"]);
  const boom = new Error("boom");
  await assert.rejects(run(bridgeOf({ onMessage: () => Promise.reject(boom) }).use(careless)), boom);
});

test("a second next, and a middleware that is no function, are explained", async () => {
  let calls = 0;
  const bridge = bridgeOf({ onMessage: () => void calls++ }).use((_ctx, next) => next().then(next));
  assert.match((await failure(() => run(bridge))).message, /`next` twice/);
  assert.equal(calls, 1);
  assert.match((await failure(() => bridge.use({}))).message, /must be a function/);
});

test("stats, the cancel reason and the report follow a turn that is cut off", async () => {
  const [started, reason, reports] = [gate(), gate(), []];
  async function onMessage(ctx) {
    started.open(ctx.cancelReason);
    await once(ctx.signal, "abort");
    reason.open(ctx.cancelReason);
  }
  const bridge = bridgeOf({ onMessage }, { onTurnEnd: (report) => reports.push(report) });
  await post(bridge, { deliveryId: "d-1" });
  await post(bridge);
  assert.equal(await started.opened, undefined);
  assert.deepEqual(bridge.stats(), { running: 1, waiting: 1, ready: true });
  await bridge.close({ timeoutMs: 0 });
  assert.equal(await reason.opened, "closed");
  assert.equal(bridge.stats().ready, false);
  const { waitedMs, durationMs, requests, error, ...others } = reports[0];
  assert.deepEqual(others, {
    agentId: novu.agentId,
    conversationId: novu.ref.conversationId,
    deliveryId: "d-1",
    event: "onMessage",
    outcome: "closed",
    attempt: 1,
  });
  assert.deepEqual(
    [waitedMs >= 0, durationMs > 0, requests > 0, error.kind],
    [true, true, true, "turn_ended"],
  );
});

test("an onTurnEnd that fails is logged, and harms no turn", async () => {
  await run(bridgeOf({ onMessage: () => "Done" }, { onTurnEnd: () => Promise.reject(new Error("full")) }));
  await logger.logged("error", /`onTurnEnd` failed: Error: full/);
  assert.deepEqual(await novu.replies(), ["Done"]);
});

test("a bridge answers with the client that it is given, and writes to that client's logger", async () => {
  const own = recordingLogger();
  const client = new Client({ ...novu.options, maxRetries: 0, logger: own });
  const agents = agentsOf({ onMessage: () => "Done" });
  await novu.inject({ type: "rateLimit", retryAfter: 0 });
  assert.equal((await failure(() => run(new Bridge({ agents, client })))).kind, "rate_limit");
  await own.logged("error", /the turn for onMessage failed/);
  assert.match((await failure(() => new Bridge({ agents, client, timeoutMs: 1 }))).message, /no `timeoutMs`/);
  assert.match((await failure(() => new Bridge({ agents, client: {} }))).message, /must be a `Client`/);
});

test("a delivery may be signed with a previous key", async () => {
  const bridge = bridgeOf({ onMessage: () => "Done" }, { previousSecretKeys: ["old-key"] });
  const signedWith = (secretKey) => post(bridge, {}, { ...novu, secretKey });
  assert.deepEqual([await signedWith("old-key"), await signedWith("other-key")], [200, 401]);
  await bridge.close();
  assert.deepEqual(await novu.replies(), ["Done"]);
  assert.match(
    (await failure(() => bridgeOf({}, { previousSecretKeys: [undefined] }))).message,
    /of strings/,
  );
});

/** A program whose bridge has these options, and is sent one delivery. */
async function program(onMessage, options, env) {
  const request = signed(novu, delivery(novu, "Hi"));
  const init = { method: "POST", headers: [...request.headers], body: await request.text() };
  const code = `
    const { agent, Bridge } = require("novu-agents");
    new Bridge({ agents: [agent("${novu.agentId}", { onMessage: ${onMessage} })], ${options} })
      .fetch(new Request("${novu.url}", ${JSON.stringify(init)}));`;
  return await node(["--eval", code], { env: { ...novu.env, ...env } });
}

test("the console gets a line as it is, and debug lines only when NODE_DEBUG asks", async () => {
  const [onMessage, options] = ['() => { throw "100%s %o" }', "logger: console, onTurnEnd() {}"];
  const quiet = await program(onMessage, options);
  assert.equal(quiet.stdout, "");
  assert.match(quiet.stderr, /^[^\n]*failed: 100%s %o\n$/);
  const { stdout } = await program(onMessage, options, { NODE_DEBUG: "novu-agents" });
  assert.match(stdout, /starts.*ended with 200.*the turn ended as failed/s);
});

test("a turn that process.exit cuts off has its report", async () => {
  const { stdout } = await program(
    "() => process.exit(0)",
    "onTurnEnd: ({ outcome }) => console.log(outcome)",
  );
  assert.equal(stdout, "closed\n");
});

test("a bridge with no logger does not write to another's", async (t) => {
  const [warn, lines] = [t.mock.method(console, "warn", () => {}), []];
  const plain = bridgeOf({}, { logger: undefined });
  bridgeOf({}, { logger: { error: (line) => lines.push(line), warn: (line) => lines.push(line) } });
  await plain.fetch(new Request(novu.url, { method: "POST" }));
  assert.deepEqual([warn.mock.callCount(), lines], [1, []]);
});
