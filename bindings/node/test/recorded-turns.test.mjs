// What `@novu/framework` sent for a handler and a delivery, against what we send.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { agent, Bridge, OutgoingFile, SUPPRESS } from "novu-agents";
import { listen, numbered, recordingLogger, signed } from "./support/bridge.mjs";

const FOLDER = new URL("../../../tests/conformance/turns/", import.meta.url);
const logger = recordingLogger();

function file({ dataUtf8, dataBase64: data, dataZeroBytes, ...rest }) {
  if (dataUtf8 === undefined && dataZeroBytes === undefined) return { ...rest, data };
  return {
    ...OutgoingFile.fromBytes(rest.filename, Buffer.from(dataUtf8 ?? new Uint8Array(dataZeroBytes))),
    ...rest,
  };
}

const content = (step) => step.markdown ?? step.card;
const files = (step) => ({ files: step.files?.map(file) });
const human = ({ to, from, ttlSeconds }) => ({ to, sender: from, ttlSeconds });

const STEPS = {
  reply: (ctx, s) => ctx.reply(content(s), files(s)),
  edit: (_, s, { handles }) => handles[s.handle].edit(content(s), files(s)),
  delete: (_, s, { handles }) => handles[s.handle].delete(),
  typing: (ctx, s) => ctx.typing(s.status),
  typingStop: (ctx) => ctx.stopTyping(),
  metadataSet: (ctx, s) => ctx.metadata.set(s.key, s.value),
  metadataDelete: (ctx, s) => ctx.metadata.delete(s.key),
  metadataClear: (ctx) => ctx.metadata.clear(),
  trigger: (ctx, { workflowId, to, payload }) => ctx.trigger(workflowId, { to, payload }),
  resolve: (ctx, s) => ctx.resolve(s.summary),
  addReaction: (ctx, s) => ctx.addReaction(s.messageId, s.emoji),
  deleteMessage: (ctx, s) => ctx.deleteMessage(s.messageId),
  emit: (ctx, s) => ctx.emit(s.name, s.data),
  ask: (ctx, s) => ctx.ask(s.prompt, human(s)),
  approve: (ctx, s) => ctx.askApproval(s.prompt, human(s)),
  choose: (ctx, s) => ctx.askChoice(s.prompt, s.options, human(s)),
  tell: (ctx, s) => ctx.tell(s.prompt, human(s)),
  toolResult: (ctx, s) => ctx.toolResult(s),
  requestToolApproval: (ctx, s, { card }) => ctx.requestToolApproval(s.toolCall, { card }),
  throw: (_, s) => Promise.reject(new Error(s.message)),
  expect(ctx, { path }, { error, seen }) {
    const wire = {
      ...ctx,
      error,
      metadata: ctx.metadata.current,
      action: { ...ctx.action, id: ctx.action?.actionId },
    };
    seen.push(path.split(".").reduce((value, name) => value?.[name], wire) ?? null);
  },
};

function handlersOf({ handlers, renderApproval }, seen) {
  const card = renderApproval?.builtIn ?? renderApproval?.card;
  const handler =
    (steps) =>
    async (...args) => {
      const [ctx, error] = args.reverse();
      const handles = { approvalMessage: ctx.decision?.approvalMessage };
      for (const { do: verb, ...step } of steps) {
        if (verb === "return") return step.suppress ? SUPPRESS : content(step);
        handles[step.as] = await STEPS[verb](ctx, step, { handles, card, error, seen });
      }
    };
  return Object.fromEntries(Object.entries(handlers).map(([name, steps]) => [name, handler(steps)]));
}

/** Ingest's events or the reply route's bodies, less the closing typing-off. */
function flatten(requests) {
  const events = requests.flatMap(({ body }) => body.events?.map(({ event }) => event) ?? body);
  return events.at(-1)?.state === "off" ? events.slice(0, -1) : events;
}

const post = (number, content) => ({
  type: "message",
  role: "assistant",
  messageId: `{{msg:${number}}}`,
  content,
});
const pick = (events, ...order) => order.map((index) => events[index]);
const FINISH = { type: "run-finish", outcome: "completed" };
const FAILURE = { type: "run-error", message: "The agent could not finish this turn." };
const APPROVAL_CARD = {
  type: "card",
  title: "Refund?",
  subtitle: 'issueRefund {"orderId":"1042","cents":1250}',
  children: [
    {
      type: "actions",
      children: [
        { type: "button", id: "tool-approval:approve:call_1", label: "Pay", style: "primary" },
        { type: "button", id: "tool-approval:deny:call_1", label: "Deny" },
      ],
    },
  ],
};

function withCard(event) {
  const { prompt: title, options } = event.signal ?? {};
  return title
    ? { ...event, signal: { ...event.signal, card: { title, ...(options && { options }) } } }
    : event;
}

/** The differences that tests/conformance/README.md lists. */
const OURS = {
  "emit-custom": (events) => pick(events, 0, 2, 1, 3, 4),
  "queued-order": (events) => pick(events, 0, 5, 4, 3, 2, 1, 7, 6, 8),
  "tool-approval-default": (events) => pick(events, 0, 2, 1, 3),
  throw: (events) => [...pick(events, 0, 1), FAILURE],
  "file-too-large": ([start]) => [start, FAILURE],
  "unknown-event": () => [],
  triggers: (events) =>
    events.with(4, { ...events[4], signal: { ...events[4].signal, to: [events[4].signal.to] } }),
  "human-requests": (events) => events.map(withCard),
  "tool-approval-card-overrides": ([start, { deliverCard: _, ...request }]) => [
    start,
    request,
    post(1, { card: APPROVAL_CARD }),
    FINISH,
  ],
  // The run's end rides with a returned answer, so each attempt holds it.
  "ingest-retry": (events) => pick(events, 0, 1, 6, 0, 1, 6, 0, 1, 6),
  // The refused batch goes again singly, and its message is refused again.
  "ingest-rejects": (events) => [...pick(events, 0, 1, 0, 1), post(2, { markdown: "Sorry" }), FINISH],
};

const OK = { status: 200, body: { data: null } };

for (const fileName of readdirSync(FOLDER)) {
  const recording = JSON.parse(readFileSync(new URL(fileName, FOLDER), "utf8"));
  const { name, inbound, query, requests: recorded } = recording;
  test(name, async (t) => {
    const responses = recorded.map(({ response }) => response);
    if (name === "ingest-rejects") responses.push(OK, responses[0]);
    const [requests, seen] = [[], []];
    const api = await listen(t, async (req, res) => {
      requests.push({ path: req.url, body: await json(req) });
      const { status, body } = responses.shift() ?? OK;
      res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    });
    const agents = [agent(inbound.agentId, handlersOf(recording, seen))];
    const bridge = new Bridge({ agents, secretKey: "key", apiUrl: api, logger });
    const payload = JSON.parse(JSON.stringify(inbound).replaceAll("{{api}}", api));
    const response = await bridge.fetch(
      signed({ secretKey: "key" }, payload, `${api}?${new URLSearchParams(query)}`),
    );
    assert.deepEqual({ status: response.status, body: await response.json() }, recording.bridgeResponse);
    await bridge.close();

    const expectations = Object.values(recording.handlers)
      .flat()
      .filter((step) => step.do === "expect");
    assert.deepEqual(
      seen,
      expectations.map(({ equals }) => equals),
    );
    for (const { path } of requests) assert.equal(path, recorded[0].path);
    assert.deepEqual(numbered(flatten(requests)), OURS[name]?.(flatten(recorded)) ?? flatten(recorded));
    if (name === "legacy-reply") await logger.logged("warn", /cannot carry `emit`/);
  });
}
