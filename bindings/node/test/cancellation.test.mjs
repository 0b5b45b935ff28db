import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { Client } from "novu-agents";
import { setUp } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const reason = new Error("the user left");
const isReason = (thrown) => thrown === reason;
const send = (signal, through = client) => through.sendReply(novu.agentId, novu.hello, { signal });

test("a signal that is already aborted sends nothing", async () => {
  await assert.rejects(send(AbortSignal.abort(reason)), isReason);
  assert.deepEqual(await novu.requests(), []);
});

test("an abort closes a hung request's connection, and nothing is resent", async (t) => {
  let requests = 0;
  const server = createServer(() => requests++).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const apiUrl = `http://127.0.0.1:${server.address().port}`;
  const eager = new Client({ apiUrl, secretKey: "key", resendWhenUnsure: true, timeoutMs: 3_600_000 });
  const controller = new AbortController();
  const rejected = assert.rejects(send(controller.signal, eager), isReason);
  const [, response] = await once(server, "request");
  controller.abort(reason);
  await Promise.all([rejected, once(response, "close")]);
  assert.equal(requests, 1);
});

test("an aborted call does not retry", async () => {
  await novu.inject({ type: "rateLimit", retryAfter: 1 });
  const controller = new AbortController();
  const rejected = assert.rejects(send(controller.signal), isReason);
  await novu.requests(1);
  controller.abort(reason);
  await rejected;
  // A call that starts later and waits longer ends after the first one's retry was due.
  await novu.inject({ type: "rateLimit", retryAfter: 2 });
  await send();
  assert.equal((await novu.requests()).length, 3);
});

test("rawRequest gives a timeout signal's own reason", async () => {
  await novu.inject({ type: "hang" });
  const signal = AbortSignal.timeout(50);
  const call = client.rawRequest("POST", `/v1/agents/${novu.agentId}/reply`, novu.hello, { signal });
  await assert.rejects(call, (thrown) => thrown === signal.reason);
});

test("calls share one listener on a signal, and leave none", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  await send(signal);
  assert.equal(getEventListeners(signal, "abort").length, 0);

  for (let count = 0; count < 20; count++) await novu.inject({ type: "hang" });
  const hung = Array.from({ length: 20 }, () => assert.rejects(send(signal), isReason));
  await novu.requests(21);
  await send(signal);
  assert.equal(getEventListeners(signal, "abort").length, 1);
  controller.abort(reason);
  await Promise.all(hung);
  assert.equal(getEventListeners(signal, "abort").length, 0);
});
