import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Client, cards, OutgoingFile } from "novu-agents";
import { eventsOf, numbered, recordingLogger } from "./support/bridge.mjs";
import { failure, gate, located, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const logger = recordingLogger();
const client = new Client({ ...novu.options, logger });
const turn = (body, options) => client.turn(novu.ref, body, options);
const boom = new Error("boom");
const isBoom = (thrown) => thrown === boom;

test("the shared scenario gives the shared events", async () => {
  const scenario = JSON.parse(readFileSync(new URL("../../../tests/scenarios/turn.json", import.meta.url)));
  const messages = {};
  const content = (s) =>
    s.markdown ??
    cards.card([cards.text(s.cardText), cards.actions([cards.button(s.buttonId, s.buttonLabel)])], {
      title: s.cardTitle,
    });
  const files = (s) => s.files?.map((file) => OutgoingFile.fromBytes(file.filename, Buffer.from(file.text)));
  const verbs = {
    typing: (t, s) => t.typing(s.status),
    stopTyping: (t) => t.stopTyping(),
    setMetadata: (t, s) => t.metadata.set(s.key, s.value),
    deleteMetadata: (t, s) => t.metadata.delete(s.key),
    addReaction: (t, s) => t.addReaction(s.messageId, s.emoji),
    removeReaction: (t, s) => t.removeReaction(s.messageId, s.emoji),
    resolve: (t, s) => t.resolve(s.summary),
    reply: (t, s) => t.reply(content(s), { files: files(s), quote: s.quote }),
    edit: (_, s) => messages[s.message].edit(s.markdown),
    delete: (_, s) => messages[s.message].delete(),
    toolStarted: (t, s) => t.toolStarted(s),
    toolResult: (t, s) => t.toolResult(s),
    requestToolApproval: (t, s) => t.requestToolApproval(s),
    trigger: (t, { workflowId, ...options }) => t.trigger(workflowId, options),
    askChoice: (t, { prompt, options, ...more }) => t.askChoice(prompt, options, more),
    emit: (t, s) => t.emit(s.name, s.data),
    stream: (t, s) => t.stream(s.chunks),
  };
  await turn(
    async (t) => {
      for (const { verb, as, ...step } of scenario.steps) messages[as] = await verbs[verb](t, step);
    },
    { key: scenario.key },
  );
  assert.deepEqual(numbered(eventsOf(await novu.requests())), scenario.events);
});

test("a keyed turn posts once, and a later turn edits its message through JSON", async () => {
  const body = async (t) => JSON.stringify([t.conversationRef, (await t.reply("Draft")).id]);
  await turn(body, { key: "job-1" });
  const [ref, id] = JSON.parse(await turn(body, { key: "job-1" }));
  assert.deepEqual(ref, novu.ref);
  await client.turn(ref, (t) => t.messageHandle(id).edit("Final"));
  assert.deepEqual(await novu.replies(), ["Final"]);
});

test("metadata is read back at once, and flush sends it", async () => {
  await turn(async (t) => {
    t.metadata.set("old", 1);
    t.metadata.clear();
    t.metadata.set("order", { id: 7 });
    assert.deepEqual([t.metadata.get("order"), t.metadata.get("old")], [{ id: 7 }, undefined]);
    assert.deepEqual(t.metadata.current, { order: { id: 7 } });
    await t.flush();
    assert.deepEqual((await novu.conversation()).metadata, { order: { id: 7 } });
  });
});

test("verbs that nobody awaits are sent in order", async () => {
  async function* slowly() {
    await novu.requests(1);
    yield "Three";
  }
  await turn((t) => {
    t.reply("One");
    t.reply("Two");
    t.stream(slowly());
  });
  assert.deepEqual(await novu.replies(), ["One", "Two", "Three"]);
});

test("a failure is reported at the turn's end only if nobody awaited it", async () => {
  await novu.inject({ type: "planLimit" });
  const error = await failure(() => turn((t) => void t.reply("Lost")));
  assert.deepEqual(
    error.failedEffects.map(({ verb, kind }) => [verb, kind]),
    [["reply", "plan_limit"]],
  );

  await novu.inject({ type: "planLimit" });
  assert.equal(await turn((t) => t.reply("Lost").catch(({ kind }) => kind)), "plan_limit");
});

test("a verb's promise is a promise", async () => {
  await turn(async (t) => {
    const sent = t.reply("Once");
    assert(sent instanceof Promise);
    const [first, second] = await Promise.all([sent, sent.finally(() => {})]);
    assert.equal(first, second);
  });
  assert.deepEqual(await novu.replies(), ["Once"]);
});

test("an exception drops what is queued, stops typing and comes back as it is", async () => {
  await assert.rejects(
    turn(async (t) => {
      await t.typing("Looking");
      t.trigger("never");
      throw boom;
    }),
    isBoom,
  );
  const { typing, triggers, messages } = await novu.conversation();
  assert.deepEqual([typing, triggers, messages], [null, [], []]);
});

const INVALID = [
  [(t) => t.reply("Hi", { file: [] }), "unknown-field", "$.file"],
  [(t) => t.reply("Hi", "key"), "wrong-type", "$"],
  [(t) => t.metadata.set("count", Number.NaN), "json-value", "$.value"],
  [(t) => t.trigger("late", { payload: new Map() }), "json-value", "$.payload"],
  [(t) => t.stream(Promise.resolve([])), "wrong-type", "chunks"],
  [(t) => t.reply(7), "wrong-type", "$.markdown"],
];

for (const [act, ...violation] of INVALID) {
  test(`${act} throws at the caller's line`, async () => {
    await turn((t) => {
      assert.throws(
        () => act(t),
        (error) => {
          assert.deepEqual(located(error.violations), [violation]);
          return /turns\.test\.mjs/.test(error.stack);
        },
      );
    });
    assert.deepEqual(await novu.requests(), []);
  });
}

test("after a trigger, a verb that JavaScript refuses does not say that nothing was applied", async () => {
  await turn(async (t) => {
    t.trigger("charge");
    await t.flush();
    for (const [act] of INVALID)
      assert.throws(() => act(t), { kind: "validation", outcome: "partial" }, `${act}`);
  });
});

test("a value that changes while it is read is sent as it was read", async () => {
  const value = {
    get first() {
      delete value.second;
      value.added = 3;
      return 1;
    },
    second: 2,
  };
  await turn((t) => t.metadata.set("value", value));
  assert.deepEqual((await novu.conversation()).metadata, { value: { first: 1 } });
});

test("verbs fail once the turn has ended", async () => {
  const ended = await turn((t) => t);
  await assert.rejects(ended.reply("Late"), { kind: "turn_ended" });
  await assert.rejects(ended.stream(["Late"]), { kind: "turn_ended" });
  assert.throws(() => ended.resolve(), { kind: "turn_ended" });
});

test("an abort ends a turn whose code hangs, and its request", async () => {
  await novu.inject({ type: "hang" });
  const [controller, hung] = [new AbortController(), gate()];
  const body = (t) =>
    t
      .reply("Never")
      .catch(hung.open)
      .then(() => gate().opened);
  const rejected = assert.rejects(turn(body, { signal: controller.signal }), isBoom);
  await novu.requests(1);
  controller.abort(boom);
  await rejected;
  assert.equal((await hung.opened).kind, "turn_ended");
  await assert.rejects(turn(assert.fail, { signal: controller.signal }), isBoom);
});

test("a turn leaves no listener on its signal", async () => {
  const { signal } = new AbortController();
  await turn((t) => t.reply("Hi"), { signal });
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a stream takes a web stream, and chunks that part a surrogate pair", async () => {
  const text = "**Done** 🎉🎉";
  const message = await turn((t) => t.stream(ReadableStream.from(text.split(""))));
  const { messages } = await novu.conversation();
  assert.deepEqual(
    messages.map(({ clientId, markdown }) => [clientId, markdown]),
    [[message.id, text]],
  );
  assert.equal(await turn((t) => t.stream([" "])), undefined);
});

for (const [name, body] of [
  ["awaited", (t, chunks) => t.stream(chunks)],
  ["unawaited", (t, chunks) => void t.stream(chunks)],
]) {
  test(`the producer of an ${name} stream fails the turn, and its text stays`, async () => {
    function* failing() {
      yield "So far";
      throw boom;
    }
    await assert.rejects(
      turn((t) => body(t, failing())),
      isBoom,
    );
    assert.deepEqual(await novu.replies(), ["So far"]);
  });
}

test("a chunk that is no string closes the producer", async () => {
  let isClosed = false;
  function* bytes() {
    try {
      yield Buffer.from("Hi");
    } finally {
      isClosed = true;
    }
  }
  const error = await failure(() => turn((t) => t.stream(bytes())));
  assert.deepEqual([located(error.violations), isClosed], [[["wrong-type", "chunk"]], true]);
});

test("the core's warnings reach the logger", async () => {
  const { id } = await novu.control("POST", "/conversations", { platform: "email" });
  const files = [OutgoingFile.fromBytes("a.txt", Buffer.from("a"))];
  await client.turn({ ...novu.ref, conversationId: id, platform: "email" }, (t) => t.reply("Hi", { files }));
  await logger.logged("warn", /email without its files/);
});

test("without ingest, a turn with a key needs the option", async () => {
  await novu.control("PATCH", "/switches", { ingest: false });
  const hello = (options) => client.turn({ ...novu.ref, ...novu.address }, (t) => t.reply("Hello"), options);
  assert.equal((await failure(() => hello({ key: "job" }))).kind, "not_found");
  await hello({ key: "job", allowReplyRoute: true });
  assert.deepEqual(await novu.replies(), ["Hello"]);
});
