// Novu's own runtime is the judge of the emulator as a caller. Express and Hono host our bridge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client as TheirClient, agent as theirAgent } from "@novu/framework";
import { serve as serveTheirs } from "@novu/framework/express";
import express from "express";
import { Hono } from "hono";
import { agent, Bridge } from "../../../bindings/node/dist/index.mjs";
import { delivery, listen, recordingLogger, signed } from "../../../bindings/node/test/support/bridge.mjs";
import { setUp } from "../../../bindings/node/test/support/fixtures.mjs";

const { novu } = await setUp();
const logger = recordingLogger();
const echo = agent(novu.agentId, { onMessage: (ctx) => `You said ${ctx.message.text.slice(0, 9)}` });
const ours = new Bridge({ ...novu.options, agents: [echo], logger, finishBeforeResponse: true });
const mount = async (t, app) => novu.connect(`${await listen(t, app)}/api/novu`);

function theirs(handlers, secretKey = novu.secretKey) {
  const client = new TheirClient({ secretKey, apiUrl: novu.url, strictAuthentication: true });
  const agents = [theirAgent(novu.agentId, handlers)];
  return express().use(express.json()).use("/api/novu", serveTheirs({ agents, client }));
}

test("their runtime holds a conversation behind the emulator", async (t) => {
  const card = {
    type: "card",
    title: "Sure?",
    children: [{ type: "actions", children: [{ type: "button", id: "yes", label: "Yes" }] }],
  };
  await mount(
    t,
    theirs({
      onMessage: async (message, ctx) => {
        ctx.metadata.set("topic", message.text);
        await ctx.reply(card);
      },
      onAction: (action, ctx) => `${action.id} to ${ctx.metadata.get("topic")}`,
      onReaction: (reaction) => `${reaction.emoji.name} on ${reaction.message.text}`,
    }),
  );
  await novu.finished(await novu.say("refund"));
  await novu.finished(await novu.act({ type: "click", target: "yes" }));
  await novu.finished(await novu.act({ type: "react", emoji: "tada" }));
  assert.deepEqual(await novu.replies(), ["Sure?", "yes to refund", "tada on yes to refund"]);
});

test("their runtime does check the emulator's signature", async (t) => {
  await mount(t, theirs({ onMessage: () => "Hello" }, "another-key"));
  await assert.rejects(novu.finished(await novu.say("Hello")), /signature/i);
  assert.deepEqual(await novu.requests(), []);
});

test("an echo costs them three requests, and us one", async (t) => {
  await mount(t, theirs({ onMessage: (message) => `You said ${message.text}` }));
  await novu.finished(await novu.say("hello"));
  // Their last request comes after the run's end.
  const theirRequests = await novu.requests(3);
  assert.deepEqual(
    theirRequests.map(({ body }) => body.events.at(-1).event.type),
    ["message", "run-finish", "channel.typing"],
  );
  assert.deepEqual(await novu.replies(), ["You said hello"]);

  await novu.reset();
  await mount(t, ours.nodeHandler);
  await novu.finished(await novu.say("hello"));
  assert.equal((await novu.requests()).length, 1);
  assert.deepEqual(await novu.replies(), ["You said hello"]);
});

const LARGE = "1".repeat(150_000);
const keepRawBody = (req, _, bytes) => {
  req.rawBody = bytes;
};
const MOUNTS = {
  "before the JSON parser": () => express().use("/api/novu", ours.nodeHandler).use(express.json()),
  "after a parser that keeps the raw body": () =>
    express()
      .use(express.json({ limit: "1mb", verify: keepRawBody }))
      .post("/api/novu", ours.nodeHandler),
  "after the raw parser": () =>
    express().post("/api/novu", express.raw({ type: "*/*", limit: "1mb" }), ours.nodeHandler),
};

for (const [name, app] of Object.entries(MOUNTS)) {
  test(`Express takes 150 kB with the bridge ${name}`, async (t) => {
    const url = `${await listen(t, app())}/api/novu/`;
    assert.equal((await fetch(signed(novu, delivery(novu, LARGE), url))).status, 200);
    assert.deepEqual(await novu.replies(), ["You said 111111111"]);
  });
}

test("after a JSON parser alone, the response and the log say how to mount the route", async (t) => {
  const url = await listen(t, express().use(express.json()).use(ours.nodeHandler));
  const response = await fetch(signed(novu, delivery(novu, "hello"), url));
  assert.equal(response.status, 500);
  assert.match((await response.json()).message, /before `express.json\(\)`/);
  await logger.logged("error", /before `express.json\(\)`/);
});

test("Hono serves the bridge", async () => {
  const app = new Hono().all("/api/novu", (c) => ours.fetch(c.req.raw));
  const response = await app.fetch(signed(novu, delivery(novu, "hello"), `${novu.url}/api/novu`));
  assert.deepEqual([response.status, await response.json()], [200, { status: "ack" }]);
  assert.deepEqual(await novu.replies(), ["You said hello"]);
});
