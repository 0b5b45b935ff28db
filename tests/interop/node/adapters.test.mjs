// What both adapters do beyond the shared scenarios.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createAnthropic } from "@ai-sdk/anthropic";
import { ChatAnthropic } from "@langchain/anthropic";
import { createAgent, humanInTheLoopMiddleware } from "langchain";
import { node, setUp, start, temporaryFolder } from "../../../bindings/node/test/support/fixtures.mjs";
import * as aiSdk from "./support/ai-sdk.mjs";
import { serveAnthropic, text, thinking, toolUse } from "./support/anthropic.mjs";
import { PROJECT } from "./support/installed.mjs";
import { call, kitFor, texts } from "./support/kit.mjs";
import * as langchain from "./support/langchain.mjs";
import { Script } from "./support/script.mjs";

const { novu } = await setUp();
const ADAPTERS = { "ai-sdk": aiSdk, langchain };
const model = "claude-sonnet-4-6";

/** Each adapter on its framework's own package for Anthropic. */
const ON_ANTHROPIC = {
  "ai-sdk": (script, url) =>
    aiSdk.onRun(script, { model: createAnthropic({ baseURL: `${url}/v1`, apiKey: "test" })(model) }),
  langchain: (script, anthropicApiUrl) =>
    langchain.runner(
      createAgent({
        model: new ChatAnthropic({ model, anthropicApiUrl, apiKey: "test" }),
        tools: langchain.tools(script),
        middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
      }),
    ),
};

async function startWorker(t, ...args) {
  const file = fileURLToPath(new URL("support/worker.mjs", import.meta.url));
  const worker = start(t, process.execPath, [file, ...args], { env: novu.env });
  await novu.connect((await worker.printed(/(http\S+)\n/))[1]);
  return async () => {
    worker.child.kill("SIGTERM");
    const [report] = await worker.printed(/\{.*\n/);
    await worker.ended;
    return JSON.parse(report);
  };
}

for (const [name, adapter] of Object.entries(ADAPTERS)) {
  const skip = process.platform === "win32" && "it needs SIGTERM";
  test(`${name}: an approval resumes in another process, and the tool runs once`, { skip }, async (t) => {
    const store = `sqlite:${join(temporaryFolder(), "agent.db")}`;
    const first = [{ calls: [call("lookup", 88)] }, { calls: [call("refund", 88)] }];
    const stopFirst = await startWorker(t, name, store, JSON.stringify(first));
    await novu.finished(await novu.say("Refund 88"));
    assert.deepEqual((await stopFirst()).ran, ["lookup 88"]);

    const stopSecond = await startWorker(
      t,
      name,
      store,
      JSON.stringify([{ text: ["Done."] }, { text: ["Bye."] }]),
    );
    const approve = () => novu.act({ type: "approve", approvalId: "refund_88" });
    await novu.finished(await approve());
    await approve();
    await novu.finished(await novu.say("Thanks"));
    const { ran, seen } = await stopSecond();
    assert.deepEqual(ran, ["refund 88"]);
    assert.match(seen[0], /Refund 88\s+order 88 has shipped\s+order 88 is refunded$/);
    assert.deepEqual((await novu.replies()).slice(-2), ["Done.", "Bye."]);
  });

  test(`${name}: Anthropic gets its thinking back, signed, and the user never sees it`, async (t) => {
    const redacted = { type: "redacted_thinking", data: "c2VjcmV0" };
    const claude = await serveAnthropic(t, [
      [
        thinking("It is late.", "sig-1"),
        [redacted],
        text("I will refund it."),
        toolUse("toolu_1", "refund", { order: 88 }),
      ],
      [thinking("That worked.", "sig-2"), text("Done.")],
      [text("Bye.")],
    ]);
    const kit = await kitFor(t, ON_ANTHROPIC[name](new Script([]), claude.url));
    const data = Buffer.from("%PDF-1.7").toString("base64");
    await kit.act({
      type: "say",
      text: "Refund 88",
      attachments: [{ name: "a.pdf", mimeType: "application/pdf", data }],
    });
    await kit.approve();
    await kit.say("Thanks");

    const asking = [
      { type: "thinking", thinking: "It is late.", signature: "sig-1" },
      redacted,
      { type: "text", text: "I will refund it." },
      { type: "tool_use", id: "toolu_1", name: "refund", input: { order: 88 } },
    ];
    const done = [
      { type: "thinking", thinking: "That worked.", signature: "sig-2" },
      { type: "text", text: "Done." },
    ];
    const said = ({ messages }) =>
      messages.filter(({ role }) => role === "assistant").map(({ content }) => content);
    assert.deepEqual(claude.requests.map(said), [[], [asking], [asking, done]]);
    const pdf = claude.requests[1].messages[0].content.find(({ type }) => type === "document");
    assert.deepEqual(pdf.source, { type: "base64", media_type: "application/pdf", data });
    assert.deepEqual(texts(kit.messages), ["Refund 88", "I will refund it.", "Done.", "Thanks", "Bye."]);
  });

  test(`${name}: an approval that no run asked for runs nothing`, async (t) => {
    const script = new Script([{ text: ["Please ask again."] }]);
    const kit = await kitFor(t, (ctx) => {
      if (!ctx.message) return adapter.onRun(script)(ctx);
      ctx.requestToolApproval(call("refund", 88));
      return [];
    });
    await kit.say("Refund 88");
    assert.deepEqual(texts(await kit.approve()), ["Please ask again."]);
    assert.deepEqual(script.ran, []);
  });

  test(`${name}: the kit's Stop cancels a slow tool`, async (t) => {
    const script = new Script([{ calls: [call("slow")] }]);
    const kit = await kitFor(t, adapter.onRun(script));
    const turn = kit.say("Search");
    await script.hung.opened;
    await kit.act({ type: "stop" });
    await script.cancelled.opened;
    assert.deepEqual(await turn, []);
  });

  test(`${name}: a run that Novu refuses cancels its model`, async (t) => {
    // biome-ignore lint/suspicious/noThenProperty: the scenarios' own word.
    const script = new Script([{ text: ["One moment."], then: "hang" }]);
    const kit = await kitFor(t, adapter.onRun(script), { platform: "slack", ingest: false });
    await kit.control("POST", "/faults", { type: "planLimit" });
    await assert.rejects(kit.say("Search"), { status: 402 });
    await script.cancelled.opened;
  });

  test(`${name}: the options choose how files reach the model`, async (t) => {
    const script = new Script([{ text: ["I cannot see it."] }]);
    const brain = name === "langchain" ? langchain.brain(script) : aiSdk.starter(script);
    const kit = await kitFor(t, adapter.runner(brain, { files: "none" }));
    await kit.act({ type: "say", attachments: [{ name: "a.png", mimeType: "image/png", data: "cGFyY2Vs" }] });
    const { text, files } = adapter.read(script.asked[0].input);
    assert.deepEqual(files, []);
    assert.match(text, /a\.png.*cannot see/);
    assert.throws(() => adapter.runner(brain, { file: "none" }), {
      kind: "config",
      message: /no option `file`/,
    });
    assert.throws(() => adapter.runner({}), { kind: "config", message: /`runner` takes/ });
  });
}

test("a conversation can move from one framework to the other", async (t) => {
  const script = new Script([
    { reasoning: "Easy.", text: ["One."] },
    { text: ["Two."] },
    { text: ["Three."] },
  ]);
  const adapters = [langchain, aiSdk, langchain];
  const kit = await kitFor(t, (ctx) => adapters.shift().onRun(script)(ctx));
  for (const words of ["A", "B", "C"]) await kit.say(words);
  assert.equal(aiSdk.read(script.asked[1].input).text, "A\nOne.\nB");
  assert.equal(langchain.read(script.asked[2].input).text, "A\nOne.\nB\nTwo.\nC");
});

test("CommonJS gets both adapters, and LangChain's runs on its CommonJS build", async () => {
  const code = `
    const { END, MessagesAnnotation, START, StateGraph } = require("@langchain/langgraph");
    const { HumanMessage } = require("@langchain/core/messages");
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("echo", ({ messages: [first] }) => ({
        messages: [{ role: "assistant", content: String(first.constructor === HumanMessage) }],
      }))
      .addEdge(START, "echo").addEdge("echo", END).compile();
    const messages = [{ id: "1", role: "user", content: "Hello" }];
    const ctx = { signal: new AbortController().signal, runInput: () => ({ threadId: "1", messages }) };
    (async () => {
      console.log(typeof require("novu-agents/ai-sdk").runner);
      for await (const event of require("novu-agents/langchain").runner(graph)(ctx)) console.log(event.delta ?? event.type);
    })();`;
  writeFileSync(join(PROJECT, "common.cjs"), code);
  const { stdout } = await node(["common.cjs"], { cwd: PROJECT });
  assert.deepEqual(stdout.trim().split(/\r?\n/), ["function", "RUN_STARTED", "true", "RUN_FINISHED"]);
});
