// Runs tests/scenarios/lifecycle.json, whose README explains its members.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, Bridge, Client, NovuError } from "novu-agents";
import { delivery, recordingLogger, signed } from "./support/bridge.mjs";
import { setUp } from "./support/fixtures.mjs";

const scenarios = JSON.parse(
  readFileSync(new URL("../../../tests/scenarios/lifecycle.json", import.meta.url)),
);
const { novu } = await setUp();
const thrown = new Error("the code's own");
const ignore = () => {};
const isNotice = ({ markdown }) => markdown === "The agent could not finish that. Please try again.";

async function* produce(turn, chunks) {
  for (const chunk of chunks) {
    if (chunk === null || typeof chunk === "string") yield chunk;
    else if (chunk.units) yield String.fromCharCode(...chunk.units);
    else if (chunk.pauseMs) await sleep(chunk.pauseMs, undefined, { ref: false });
    else if (chunk.reply) await turn.reply(chunk.reply);
    else if (chunk.throw) throw thrown;
    else assert.fail(`an unknown chunk: ${JSON.stringify(chunk)}`);
  }
}

const STEPS = {
  control: (_, { path, body }) => novu.control("POST", path, body),
  reply: (turn, { text }) => turn.reply(text),
  typing: (turn) => turn.typing(),
  flush: (turn) => turn.flush(),
  stream: (turn, { chunks }) => turn.stream(produce(turn, chunks)),
  trigger: (turn, { workflowId }) => turn.trigger(workflowId),
  setMetadata: (turn, { key, value }) => turn.metadata.set(key, value),
  next: (_turn, _step, next) => next(),
  setLocal: (ctx, { value }) => Object.assign(ctx.locals, { value }),
  throw() {
    throw thrown;
  },
};

const WAITS = {
  plainly: (sent) => sent,
  catch: (sent) => sent.catch(ignore),
  briefly: (sent) => Promise.race([sent, sleep(50)]),
  never: ignore,
  detached: (sent) => void sent.catch(ignore),
};

function answer(turn, { text, chunks, ask, metadataKeys, local }) {
  if (local) return turn.locals.value;
  if (metadataKeys) return Object.keys(turn.metadata.current).sort().join(",");
  if (ask) return turn.ask(ask);
  return chunks ? produce(turn, chunks) : text;
}

const code = (steps) => async (turn, next) => {
  for (const step of steps) {
    if (step.do === "return") return answer(turn, step);
    await WAITS[step.wait ?? "plainly"](STEPS[step.do](turn, step, next));
  }
};

const milliseconds = (seconds) => seconds && seconds * 1000;

const PLACES = {
  turn: ({ steps }, options) => new Client(options).turn(novu.ref, code(steps)),
  async handler({ steps, onError, deadlineSeconds, closed, middleware = [], report }, options) {
    const onFailure = onError && ((_, ctx) => code(onError)(ctx));
    const agents = [agent(novu.agentId, { onMessage: (ctx) => code(steps)(ctx), onError: onFailure })];
    const reports = [];
    const onTurnEnd = (given) => reports.push(given);
    const bridge = new Bridge({
      ...options,
      agents,
      onTurnEnd,
      turnDeadlineMs: milliseconds(deadlineSeconds),
    });
    for (const own of middleware) bridge.use(code(own));
    const accepted = await bridge.accept(signed(novu, delivery(novu, "Hi")));
    if (closed) await bridge.close();
    const error = await bridge.run(accepted.delivery).catch((failure) => failure);
    assert.equal(reports.length, closed ? 0 : 1);
    for (const given of reports) {
      assert.deepEqual(given, { ...given, outcome: error ? "failed" : "completed", error, ...report });
    }
    if (error) throw error;
  },
};

/** The error in the form of `expected`. */
function summary(error, expected) {
  if (error === thrown) return "thrown";
  if (!(error instanceof NovuError)) throw error;
  return expected?.outcome ? { kind: error.kind, outcome: error.outcome } : { kind: error.kind };
}

for (const scenario of scenarios.filter(({ languages }) => languages?.includes("node") ?? true)) {
  for (const place of scenario.in) {
    test(`${scenario.name} (${place})`, async () => {
      const timeoutMs = milliseconds(scenario.timeoutSeconds);
      const options = { ...novu.options, maxRetries: 0, timeoutMs, logger: recordingLogger() };
      const error = await PLACES[place](scenario, options).then(ignore, (failure) =>
        summary(failure, scenario.expect.error),
      );
      const { messages, triggers } = await novu.conversation();
      const agents = messages.filter(({ sender }) => sender === "agent");
      const seen = {
        messages: agents.filter((message) => !isNotice(message)).map(({ markdown }) => markdown),
        notices: agents.filter(isNotice).length,
        triggers: triggers.length,
        error,
      };
      const notices = scenario.expect.notices ?? 0;
      assert.deepEqual(seen, { triggers: 0, error: undefined, ...scenario.expect, notices });
    });
  }
}
