// A database store and overlapping messages, through Node's own names. The core's tests have the rest.

import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { agent, Bridge } from "novu-agents";
import { delivery, recordingLogger, signed } from "./support/bridge.mjs";
import { failure, gate, setUp, temporaryFolder } from "./support/fixtures.mjs";

const { novu } = await setUp();
const newStore = () => `sqlite:${join(temporaryFolder(), "agent.db")}`;

function bridgeOf(t, helpdesk, options) {
  const bridge = new Bridge({ agents: [helpdesk], logger: recordingLogger(), ...novu.options, ...options });
  t.after(() => bridge.close({ timeoutMs: 0 }));
  return bridge;
}

const post = async (bridge, payload) => (await bridge.fetch(signed(novu, payload))).status;

test("a worker runs what another bridge handed back, doubles nothing, and has none of its context", async (t) => {
  const [tenant, started, explained, errors] = [new AsyncLocalStorage(), gate(), gate(), []];
  const helpdesk = agent(novu.agentId, {
    async onMessage(ctx) {
      ctx.trigger("charge");
      const first = await ctx.once("tenant", async () => ({ name: tenant.getStore() }));
      await ctx.reply(`Charged ${ctx.attempt}`);
      if (ctx.attempt === 1) await Promise.all([once(ctx.signal, "abort"), started.open()]);
      throw new RangeError(`${first.name} then ${tenant.getStore()}`);
    },
    onError(error) {
      explained.open(errors.push(error));
      return error.message;
    },
  });
  const options = { store: newStore(), shutdownTimeoutMs: 0 };
  const [web, worker] = [bridgeOf(t, helpdesk, options), bridgeOf(t, helpdesk, options)];
  const payload = delivery(novu, "hi");
  assert.equal(await tenant.run("acme", () => post(web, payload)), 200);
  await started.opened;
  assert.deepEqual(
    (await web.close()).map(({ deliveryId }) => deliveryId),
    [payload.deliveryId],
  );

  await tenant.run("other", () => worker.start());
  await explained.opened;
  assert.deepEqual(await worker.close({ timeoutMs: 60_000 }), []);
  assert.deepEqual(await novu.replies(), ["Charged 1", "acme then undefined"]);
  assert.equal((await novu.conversation()).triggers.length, 1);
  assert(errors.length === 1 && errors[0] instanceof RangeError);
});

test("two bridges under finishBeforeResponse run a delivery once, and can forget it", async (t) => {
  let runs = 0;
  const helpdesk = agent(novu.agentId, { onMessage: () => `Run ${++runs}` });
  const options = { store: newStore(), finishBeforeResponse: true };
  const [bridges, payload] = [
    [bridgeOf(t, helpdesk, options), bridgeOf(t, helpdesk, options)],
    delivery(novu, "hi"),
  ];
  assert.deepEqual(await Promise.all(bridges.map((bridge) => post(bridge, payload))), [200, 200]);
  await bridges[0].forget(payload.conversationId);
  assert.equal(await post(bridges[1], payload), 200);
  assert.deepEqual(await novu.replies(), ["Run 1"]);
});

test("a function of once that threw is unknown, and does not run again", async (t) => {
  const helpdesk = agent(novu.agentId, {
    async onMessage(ctx) {
      await assert.rejects(
        ctx.once("refund", () => Promise.reject(new RangeError())),
        RangeError,
      );
      const { kind, outcome } = await failure(() => ctx.once("refund", assert.fail));
      return `${kind} ${outcome} ${await ctx.once("nothing", () => {})}`;
    },
  });
  await post(bridgeOf(t, helpdesk, { finishBeforeResponse: true }), delivery(novu, "hi"));
  assert.deepEqual(await novu.replies(), ["conflict unknown null"]);
});

for (const [options, texts] of [
  [{ overlap: "merge" }, ["a", "b+c"]],
  [{ overlap: "interrupt" }, ["a+b+c"]],
  [{ overlap: "merge", quietMs: 600_000 }, ["a+b+c"]],
]) {
  test(`with ${JSON.stringify(options)}, three messages get ${texts}`, async (t) => {
    const [released, starts] = [gate(), [gate(), gate(), gate()]];
    const onMessage = async ({ messages }) => {
      starts[messages.length - 1].open();
      await released.opened;
      return messages.map(({ text }) => text).join("+");
    };
    const bridge = bridgeOf(t, agent(novu.agentId, { onMessage }, options));
    for (const [index, text] of [..."abc"].entries()) {
      await post(bridge, delivery(novu, text));
      if (options.overlap === "interrupt") await starts[index].opened;
    }
    released.open();
    await bridge.close();
    assert.deepEqual(await novu.replies(), texts);
  });
}

test("wrong options and stores name their fix", async (t) => {
  const helpdesk = agent(novu.agentId, {});
  for (const [make, fix] of [
    [() => bridgeOf(t, agent("a", {}, { overlap: "join" })), /queue, merge or interrupt/],
    [() => agent("a", {}, { quiet: 2 }), /quietMs/],
    [() => bridgeOf(t, helpdesk, { store: "agent.db" }), /sqlite:agent\.db/],
    [() => bridgeOf(t, helpdesk, { store: `${newStore()}/deeper.db` }).start(), /a folder that exists/],
  ]) {
    const { kind, message } = await failure(make);
    assert.equal(kind, "config");
    assert.match(message, fix);
  }
  assert.equal(
    await post(bridgeOf(t, helpdesk, { store: `${newStore()}/deeper.db` }), delivery(novu, "hi")),
    503,
  );
});

test("an unsigned body is refused before it is read", async (t) => {
  const request = new Request(novu.url, { method: "POST", body: new ReadableStream(), duplex: "half" });
  assert.equal((await bridgeOf(t, agent("a", {})).fetch(request)).status, 401);
});
