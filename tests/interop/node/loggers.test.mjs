// The log, as pino and winston write it.

import assert from "node:assert/strict";
import { Writable } from "node:stream";
import { test } from "node:test";
import pino from "pino";
import winston from "winston";
import { agent, Bridge } from "../../../bindings/node/dist/index.mjs";
import { delivery, signed } from "../../../bindings/node/test/support/bridge.mjs";
import { setUp } from "../../../bindings/node/test/support/fixtures.mjs";

const { novu } = await setUp();
const PROBLEM = "100%s of %o %d%% failed";

/** The entries that one failed turn leaves. */
async function entriesOf(loggerOver) {
  const entries = [];
  const stream = new Writable({ write: (line, _, done) => done(void entries.push(JSON.parse(line))) });
  const agents = [agent(novu.agentId, { onMessage: () => Promise.reject(new RangeError(PROBLEM)) })];
  const bridge = new Bridge({
    ...novu.options,
    agents,
    logger: loggerOver(stream),
    finishBeforeResponse: true,
  });
  await bridge.fetch(signed(novu, delivery(novu, "private", { deliveryId: "d-1" })));
  await bridge.close();
  return entries;
}

const idsOf = ({ agentId, conversationId, deliveryId }) => [agentId, conversationId, deliveryId];
const IDS = [novu.agentId, novu.ref.conversationId, "d-1"];

test("at the debug level, pino's entries explain a turn, and hold no text or secret", async () => {
  const entries = await entriesOf((stream) => pino({ level: "debug" }, stream));
  const ofTurn = entries.filter(({ deliveryId }) => deliveryId === "d-1");
  assert.match(ofTurn[0].msg, /attempt 1 at the turn for onMessage starts/);
  assert(ofTurn.some((entry) => entry["http.response.status_code"] === 200));
  assert.deepEqual(
    [ofTurn.at(-1).outcome, ofTurn.at(-1).requests],
    ["failed", (await novu.requests()).length],
  );
  assert.doesNotMatch(JSON.stringify(entries), new RegExp(`private|${novu.secretKey}`));
});

test("pino gets the ids as fields, and the exception with its stack once", async () => {
  const [entry, ...others] = await entriesOf((stream) => pino(stream));
  assert.deepEqual([idsOf(entry), entry.err.type, others], [IDS, "RangeError", []]);
  assert.match(entry.err.stack, /loggers\.test\.mjs/);
  assert(entry.msg.endsWith(`failed: RangeError: ${PROBLEM}`), entry.msg);
});

test("winston gets the same fields, and keeps the stack in its message", async () => {
  const format = winston.format((info) => ({ ...info, isError: info.err instanceof RangeError }))();
  const [entry, ...others] = await entriesOf((stream) =>
    winston.createLogger({
      format: winston.format.combine(format, winston.format.splat(), winston.format.json()),
      transports: [new winston.transports.Stream({ stream })],
    }),
  );
  assert.deepEqual([idsOf(entry), entry.isError, others], [IDS, true, []]);
  assert(entry.message.includes(`${PROBLEM}\n    at `), entry.message);
});
