// The test kit, and through it what handlers are given.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { agent } from "novu-agents";
import { TestKit } from "novu-agents/testing";
import { recordingLogger } from "./support/bridge.mjs";
import { PACKAGE, temporaryFolder, typeCheck, WITH_TOOLS } from "./support/fixtures.mjs";

const texts = (messages) => messages.map((message) => message.markdown);

async function kitOf(t, handlers, options) {
  const kit = await TestKit.start([agent("support", handlers)], options);
  t.after(() => kit.close());
  return kit;
}

test("handlers as Novu's guide writes them run", WITH_TOOLS, async (t) => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(PACKAGE, join(folder, "node_modules/novu-agents"), "junction");
  const emit = ["--noEmit", "false", "--rootDir", "test/types", "--outDir", folder];
  assert.equal(await typeCheck(PACKAGE, [...emit, "test/types/handlers.mts"]), "");
  const { guide } = await import(pathToFileURL(join(folder, "handlers.mjs")));

  const kit = await kitOf(t, guide.handlers, { subscriber: { subscriberId: "ada" } });
  const [reply] = await kit.act({ type: "say", text: "Hi", attachments: [{ name: "a.pdf", data: "AA==" }] });
  assert.equal(reply.markdown, "Hi, with 1 files");
  assert.deepEqual(kit.metadata, { entries: 1 });
  assert.deepEqual(
    kit.triggers.map(({ workflowId, to }) => [workflowId, to]),
    [
      ["escalate", "ada"],
      ["audit", "ada"],
    ],
  );
  assert.deepEqual(texts(await kit.click("Done")), ["done 7", "Goodbye"]);
  assert.deepEqual(texts(await kit.react("tada")), ["tada true Goodbye"]);
});

test("a context has the event's data, and undefined for what is absent", async (t) => {
  let ctx;
  const onMessage = (given) => {
    ctx = given;
    return "Noted";
  };
  const kit = await kitOf(t, { onMessage }, { platform: "telegram", anonymous: true, metadata: { tier: 1 } });
  await kit.say("One");
  await kit.say("Two");
  assert.deepEqual(ctx.llmMessages(), [
    { role: "user", content: "One" },
    { role: "assistant", content: "Noted" },
    { role: "user", content: "Two" },
  ]);
  assert.deepEqual(
    ctx.history.map(({ content }) => content),
    ["One", "Noted", "Two"],
  );
  assert.deepEqual(
    [ctx.platform, ctx.conversation.metadata, ctx.message.attachments],
    ["telegram", { tier: 1 }, []],
  );
  assert.equal(ctx.conversationRef.conversationId, kit.conversation.id);
  assert.equal(ctx.signal.aborted, false);
  for (const name of ["action", "reaction", "decision", "subscriber", "humanResponse", "notification"]) {
    assert.equal(ctx[name], undefined, name);
  }
});

test("a model is told of a file with no caption", async (t) => {
  const kit = await kitOf(t, { onMessage: (ctx) => ctx.llmMessages().at(-1).content });
  const sent = { type: "say", attachments: [{ name: "a.pdf", data: "AA==" }] };
  assert.deepEqual(texts(await kit.act(sent)), ['[Sent a file: "a.pdf"]']);
});

test("an attachment downloads, stays plain data, and says when its link has expired", async (t) => {
  const kit = await kitOf(t, {
    async onMessage(ctx) {
      const [file] = ctx.message.attachments;
      ctx.metadata.set("file", file);
      return `${file.name}: ${await file.download().catch(({ message }) => message)}`;
    },
  });
  const send = (more) =>
    kit.act({ type: "say", attachments: [{ name: "a.txt", data: btoa("4711"), ...more }] });
  assert.deepEqual(texts(await send()), ["a.txt: 4711"]);
  assert.equal(kit.metadata.file.size, 4);
  assert.match(texts(await send({ linkSeconds: 0 }))[0], /expired/);
});

test("edits, deletes and answers to human requests reach their handlers", async (t) => {
  const handlers = {
    onMessage: (ctx) => void ctx.askApproval("Ship it?", { requestId: "ship" }),
    onAction: ({ humanResponse }) => `${humanResponse.requestId} ${humanResponse.status}`,
    onMessageUpdated: (ctx) => `${ctx.previousMessage.text} to ${ctx.message.text}`,
    onMessageDeleted: () => "Gone",
  };
  const kit = await kitOf(t, handlers, { humanInteractions: true });
  await kit.say("One");
  assert.deepEqual(texts(await kit.act({ type: "answer", text: "approve" })), ["ship approved"]);
  assert.deepEqual(texts(await kit.act({ type: "edit", text: "Two" })), ["One to Two"]);
  assert.deepEqual(texts(await kit.act({ type: "delete" })), ["Gone"]);
});

test("a handler's exception fails the action, and a mistake of the test's is explained", async (t) => {
  const [boom, logger] = [new Error("boom"), recordingLogger()];
  const kit = await kitOf(t, { onMessage: () => Promise.reject(boom), onError: () => "Sorry" }, { logger });
  await assert.rejects(kit.say("Hi"), (thrown) => thrown === boom);
  await logger.logged("error", /boom/);
  assert.deepEqual(texts(kit.messages), ["Hi", "Sorry"]);
  await assert.rejects(kit.click("missing"), { kind: "config", message: /missing/ });
  await assert.rejects(kit.control("GET", "/conversations/none"), { kind: "config" });
  await assert.rejects(TestKit.start([]), /at least one agent/);
  await kit.close();
  assert.throws(() => kit.messages, /closed/);
});

test("the kit's client speaks in its conversation", async (t) => {
  const kit = await kitOf(t, {});
  await kit.client.turn(kit.conversationRef, (turn) => turn.reply("Your report"));
  assert.deepEqual(texts(kit.messages), ["Your report"]);
});

test("a delivery that no action of the kit's waits for still reaches its handler", async (t) => {
  const kit = await kitOf(t, { onMessage: () => "Hello" });
  const { id } = await kit.control("POST", `/conversations/${kit.conversation.id}/actions`, {
    type: "say",
    text: "Hi",
  });
  await kit.control("GET", `/deliveries/${id}/wait`);
  assert.deepEqual(texts(kit.messages), ["Hi", "Hello"]);
});

test("release 3.19 answers over the reply route, unless ingest is chosen", async (t) => {
  for (const [options, route] of [
    [{ release: "3.19" }, "reply"],
    [{ ingest: true, release: "3.19" }, "ingest"],
  ]) {
    const kit = await kitOf(t, { onMessage: () => "Hello" }, options);
    assert.deepEqual(texts(await kit.say("Hi")), ["Hello"]);
    const { requests } = await kit.control("GET", "/requests");
    assert.deepEqual(new Set(requests.map(({ path }) => path.split("/").pop())), new Set([route]));
  }
  await assert.rejects(kitOf(t, {}, { release: "4" }), { kind: "config", message: /`3.19` or `later`/ });
});

test("a kit takes files, middleware and a conversation's id, and otherwise has its own", async (t) => {
  const onMessage = async ({ message, locals }) => {
    const [file] = message.attachments;
    return `${locals.tenant} ${file.mimeType} ${await file.download()}`;
  };
  const conversationId = "88".repeat(12);
  const signIn = (ctx, next) => {
    ctx.locals.tenant = ctx.locals.tenant ? "stale" : "acme";
    return next();
  };
  const kit = await kitOf(t, { onMessage }, { middleware: [signIn], conversationId });
  for (const bytes of ["one", "two"]) {
    const seen = await kit.say("Look", { files: { "a.png": Buffer.from(bytes) } });
    assert.deepEqual(texts(seen), [`acme image/png ${bytes}`]);
  }
  await assert.rejects(kit.say("Look", { files: { "a.png": "text" } }), /bytes by name/);
  assert.equal(kit.conversation.id, conversationId);
  assert.notEqual((await kitOf(t, {})).conversation.id, (await kitOf(t, {})).conversation.id);
});
