// What an operator sees through the real OpenTelemetry SDK and Sentry, which export to memory.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { context, createTraceState, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { HttpInstrumentation } from "@opentelemetry/instrumentation-http";
import * as Sentry from "@sentry/node";
import { delivery, listen, recordingLogger, signed } from "../../../bindings/node/test/support/bridge.mjs";
import { gate, setUp, temporaryFolder } from "../../../bindings/node/test/support/fixtures.mjs";
import { importInstalled, installAddon } from "./support/installed.mjs";
import { childrenOf, startSdk } from "./support/otel.mjs";

installAddon();
const { agent, Bridge, Client } = await importInstalled("novu-agents");
// Before the SDK starts, since either order must work.
(await importInstalled("novu-agents/otel")).instrument();
const sdk = startSdk();
new HttpInstrumentation();
const require = createRequire(import.meta.url);
require("node:http");
const express = require("express");

const captured = [];
Sentry.init({
  dsn: "http://key@127.0.0.1:1/1",
  transport: () => ({
    send: async ([, items]) => {
      captured.push(...items.filter(([{ type }]) => type === "event").map(([, event]) => event));
      return {};
    },
    flush: async () => true,
  }),
});

const { novu } = await setUp();
const tracer = trace.getTracer("the program");
const attribute = (name) => (span) => span.attributes[name];
const turnsOf = (spans) => spans.filter(({ name }) => name === "novu.turn");

test("a faulty conversation through Express has one trace for each turn, its errors, and true metrics", async (t) => {
  const helpdesk = agent(novu.agentId, {
    async onMessage(ctx) {
      if (ctx.message.text === "private crash") throw new RangeError("the handler broke");
      if (ctx.message.text === "private hang") await once(ctx.signal, "abort");
      tracer.startSpan("query").end();
      return "A private answer";
    },
  });
  const bridge = new Bridge({
    ...novu.options,
    agents: [helpdesk],
    logger: recordingLogger(),
    turnDeadlineMs: 4000,
    onTurnEnd: ({ error }) => error && Sentry.captureException(error),
  });
  await novu.connect(`${await listen(t, express().use("/api/novu", bridge.nodeHandler))}/api/novu`);
  await novu.inject({ type: "rateLimit", retryAfter: 0 });
  await novu.inject({ type: "serverError", status: 503 });
  for (const [index, text] of ["private hello", "private crash", "private hang"].entries()) {
    await novu.say(text);
    await sdk.spans(index + 1);
  }
  const spans = await sdk.spans(3);
  const turns = turnsOf(spans);
  const [retried, crashed, late] = turns;

  assert.deepEqual(turns.map(attribute("novu.outcome")), ["completed", "failed", "deadline"]);
  assert.equal(new Set(turns.map((turn) => turn.spanContext().traceId)).size, 3);
  for (const turn of turns) {
    const server = spans.find((span) => childrenOf(span, [turn]).length === 1);
    assert.deepEqual([server.kind, turn.kind], [SpanKind.SERVER, SpanKind.CONSUMER]);
    assert.equal(turn.attributes["novu.conversation.id"], novu.ref.conversationId);
  }
  assert.deepEqual(
    childrenOf(retried, spans).map(({ name, attributes, status }) => [
      name,
      attributes["http.response.status_code"],
      attributes["http.request.resend_count"],
      status.code,
    ]),
    [
      ["query", undefined, undefined, SpanStatusCode.UNSET],
      ["POST", 429, undefined, SpanStatusCode.ERROR],
      ["POST", 503, 1, SpanStatusCode.ERROR],
      ["POST", 200, 2, SpanStatusCode.UNSET],
    ],
  );
  assert.deepEqual(
    turns.map(({ status, events }) => [status.code, events[0]?.attributes["exception.type"]]),
    [
      [SpanStatusCode.UNSET, undefined],
      [SpanStatusCode.ERROR, "RangeError"],
      [SpanStatusCode.ERROR, "NovuError"],
    ],
  );
  assert.match(crashed.events[0].attributes["exception.stacktrace"], /observing\.test\.mjs/);
  assert.match(late.events[0].attributes["exception.message"], /deadline/);

  const seen = (await novu.requests()).map(({ status }) => status).sort();
  const requests = turns
    .flatMap((turn) => childrenOf(turn, spans))
    .filter(({ kind }) => kind === SpanKind.CLIENT);
  assert.deepEqual(requests.map(attribute("http.response.status_code")).sort(), seen);
  const metrics = await sdk.metrics();
  const counted = (name, key) =>
    metrics[name].flatMap((point) => Array(point.value.count).fill(point.attributes[key])).sort();
  assert.deepEqual(counted("http.client.request.duration", "http.response.status_code"), seen);
  for (const name of ["novu.turn.duration", "novu.turn.wait"]) {
    assert.deepEqual(counted(name, "novu.outcome"), ["completed", "deadline", "failed"]);
  }
  const { sum } = metrics["novu.turn.duration"].find(
    (point) => point.attributes["novu.outcome"] === "deadline",
  ).value;
  assert(sum >= 4 && sum < 4000, `${sum} is not in seconds`);
  assert.equal(metrics["novu.turn.active"][0].value, 0);

  const exported = JSON.stringify([spans.map(({ attributes, events }) => [attributes, events]), metrics]);
  assert(!exported.includes("private") && !exported.includes(novu.secretKey));

  await Sentry.flush();
  const errors = captured.map(({ exception }) => exception.values.at(-1));
  assert.deepEqual(
    errors.map(({ type }) => type),
    ["RangeError", "NovuError"],
  );
  assert.match(errors[1].value, /deadline/);
});

test("a turn that another bridge takes from the store stays in its request's trace", async (t) => {
  sdk.forget();
  const started = gate();
  const helpdesk = agent(novu.agentId, {
    async onMessage(ctx) {
      if (ctx.attempt === 1) await Promise.all([once(ctx.signal, "abort"), started.open()]);
      return "Done";
    },
  });
  const store = `sqlite:${join(temporaryFolder(), "agent.db")}`;
  const options = { ...novu.options, agents: [helpdesk], store, logger: recordingLogger() };
  const [web, worker] = [new Bridge(options), new Bridge(options)];
  t.after(() => worker.close());
  const request = {
    traceId: "0af7651916cd43dd8448eb211c80319c",
    spanId: "b7ad6b7169203331",
    traceFlags: 1,
    traceState: createTraceState("vendor=7"),
  };
  await context.with(trace.setSpanContext(context.active(), request), () =>
    web.fetch(signed(novu, delivery(novu, "Hi"))),
  );
  await started.opened;
  assert.equal((await sdk.metrics())["novu.turn.active"][0].value, 1);
  await web.close({ timeoutMs: 0 });
  await worker.start();

  const spans = await sdk.spans(2);
  assert.deepEqual(
    turnsOf(spans).map((turn) => [
      turn.attributes["novu.outcome"],
      turn.attributes["novu.attempt"],
      turn.spanContext().traceId,
      turn.parentSpanContext.spanId,
      turn.spanContext().traceState.get("vendor"),
    ]),
    [
      ["closed", 1, request.traceId, request.spanId, "7"],
      ["completed", 2, request.traceId, request.spanId, "7"],
    ],
  );
  assert.deepEqual(
    childrenOf(turnsOf(spans)[1], spans).map(({ name }) => name),
    ["POST"],
  );
});

test("a client's requests are under the span that made them", async () => {
  sdk.forget();
  const client = new Client(novu.options);
  const job = await tracer.startActiveSpan("job", async (span) => {
    await client.turn(novu.ref, (turn) => turn.reply("Hi"));
    await client.agents.get(novu.agentId);
    return span;
  });
  const children = childrenOf(job, await sdk.spans(0));
  assert.deepEqual(
    children.map(attribute("url.full")),
    (await novu.requests()).map(({ path }) => novu.url + path),
  );
  assert.equal(children.at(-1).name, "GET");
});
