// What is particular to LangChain's adapter.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage } from "@langchain/core/messages";
import {
  Annotation,
  END,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  MessagesValue,
  ReducedValue,
  START,
  StateGraph,
  StateSchema,
} from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import { call, kitFor, texts } from "./support/kit.mjs";
import { brain, model, onRun, read, runner, tools } from "./support/langchain.mjs";
import { Script } from "./support/script.mjs";

const say = (words) => ({ messages: [new AIMessage(words)] });

for (const [title, State] of Object.entries({
  annotations: Annotation.Root({
    ...MessagesAnnotation.spec,
    notes: Annotation({ reducer: (all, note) => [...all, note], default: () => ["opened"] }),
  }),
  "a schema": new StateSchema({
    messages: MessagesValue,
    notes: new ReducedValue(z.array(z.string()).default(["opened"]), {
      inputSchema: z.string(),
      reducer: (all, note) => [...all, note],
    }),
  }),
})) {
  test(`a graph with ${title} resumes at the node that asked, with its state`, async (t) => {
    const script = new Script([{ calls: [call("refund", 88)] }]);
    const graph = new StateGraph(State)
      .addNode("think", async ({ messages }) => ({
        messages: await model(script).invoke(messages),
        notes: "thought",
      }))
      .addNode("review", ({ messages }) => {
        const { decisions } = interrupt({ actionRequests: messages.at(-1).tool_calls });
        return { notes: decisions[0].type };
      })
      .addNode("tools", new ToolNode(tools(script)))
      .addNode("report", ({ notes }) => say(JSON.stringify(notes)))
      .addEdge(START, "think")
      .addEdge("think", "review")
      .addConditionalEdges("review", toolsCondition)
      .addEdge("tools", "report")
      .compile();
    const kit = await kitFor(t, runner(graph));
    await kit.say("Refund 88");
    assert.deepEqual(texts(await kit.approve()), ['["opened","thought","approve"]']);
    assert.deepEqual(script.ran, ["refund 88"]);
  });
}

test("any other interrupt is a question, which the next message answers", async (t) => {
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("ask", () =>
      say(`A ${interrupt("Which size?")} one, in ${interrupt({ question: "Which colour?" })}.`),
    )
    .addEdge(START, "ask")
    .addEdge("ask", END)
    .compile();
  const kit = await kitFor(t, runner(graph));
  const answers = [];
  for (const words of ["A shirt", "large", "red", "Another"]) answers.push(...texts(await kit.say(words)));
  assert.deepEqual(answers, ["Which size?", "Which colour?", "A large one, in red.", "Which size?"]);
});

test("a tool can ask a question", async (t) => {
  const script = new Script([
    { calls: [call("lookup", 88), call("size", 88)] },
    { text: ["Noted."] },
    { text: ["Bye."] },
  ]);
  const size = tool(() => `size ${interrupt("Which size?")}`, { name: "size", schema: z.object({}) });
  const kit = await kitFor(t, runner(createAgent({ model: model(script), tools: [...tools(script), size] })));
  assert.deepEqual(texts(await kit.say("A shirt")), ["Which size?"]);
  assert.deepEqual(texts(await kit.say("large")), ["Noted."]);
  assert.equal(read(script.asked[1].input).text, "A shirt\n\norder 88 has shipped\nsize large");
  await kit.say("Thanks");
  assert.match(read(script.asked[2].input).text, /has shipped\nsize large\n/);
  assert.deepEqual(script.ran, ["lookup 88"]);
});

test("a call that waited beside an approval is remembered with its result", async (t) => {
  const script = new Script([
    { calls: [call("lookup", 88), call("refund", 88)] },
    { text: ["No."] },
    { text: ["Bye."] },
  ]);
  const kit = await kitFor(t, onRun(script));
  await kit.say("Refund 88");
  await kit.deny();
  await kit.say("Thanks");
  assert.deepEqual(script.ran, ["lookup 88"]);
  assert.match(
    read(script.asked[2].input).text,
    /^Refund 88\s+The user denied[^\n]*\s+order 88 has shipped\nNo.\nThanks$/,
  );
});

test("a denied call does not run even if the agent has stopped asking", async (t) => {
  const script = new Script([{ calls: [call("refund", 88)] }, { text: ["I have left it."] }]);
  const kit = await kitFor(
    t,
    runner((ctx) => brain(script, { interruptOn: { refund: ctx.message !== undefined } })),
  );
  await kit.say("Refund 88");
  assert.deepEqual(texts(await kit.deny()), ["I have left it."]);
  assert.deepEqual(script.ran, []);
});

test("a pause that is not the approved call's own runs nothing", async (t) => {
  const script = new Script([
    { calls: [call("refund", 88, "call_1")] },
    { calls: [call("refund", 89, "call_1")] },
    { text: ["Please ask again."] },
  ]);
  const run = onRun(script, { interruptMode: "per_call" });
  let first;
  const kit = await kitFor(t, async function* (ctx) {
    for await (const event of run(ctx)) {
      if (event.snapshot?.langgraph) first ??= event;
      yield event.snapshot?.langgraph ? first : event;
    }
  });
  await kit.say("Refund both");
  await kit.approve();
  await kit.approve();
  assert.deepEqual(script.ran, ["refund 88"]);
  assert.match(read(script.asked[2].input).text, /approved this call, but it did not run/);
});

test("an approval inside a subgraph fails with the fix, and runs nothing", async (t) => {
  const script = new Script([{ calls: [call("refund", 88)] }]);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("inner", brain(script).graph)
    .addEdge(START, "inner")
    .compile();
  const kit = await kitFor(t, runner(graph));
  await assert.rejects(kit.say("Refund 88"), { kind: "config", message: /outermost agent/ });
  assert.deepEqual(script.ran, []);
});

test("a question inside a subgraph starts that over", async (t) => {
  const steps = [];
  const inner = new StateGraph(MessagesAnnotation)
    .addNode("first", () => void steps.push("inner"))
    .addNode("ask", () => say(`A ${interrupt("Which size?")} one.`))
    .addEdge(START, "first")
    .addEdge("first", "ask");
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("first", () => void steps.push("outer"))
    .addNode("inner", inner.compile())
    .addEdge(START, "first")
    .addEdge("first", "inner");
  const kit = await kitFor(t, runner(graph.compile()));
  assert.deepEqual(texts(await kit.say("A shirt")), ["Which size?"]);
  assert.deepEqual(texts(await kit.say("large")), ["A large one."]);
  assert.deepEqual(steps, ["outer", "inner", "inner"]);
});

test("each run gets its config, and the agent's own checkpointer stays unused", async (t) => {
  const script = new Script([{ calls: [call("refund", 88)] }, { text: ["Done."] }]);
  const [checkpointer, seen] = [new MemorySaver(), []];
  const refund = tool((_, { context, configurable }) => seen.push(context.platform, configurable.shop), {
    name: "refund",
    schema: z.object({}),
  });
  const graph = createAgent({
    model: model(script),
    tools: [refund],
    checkpointer,
    contextSchema: z.object({ platform: z.string() }),
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
  });
  const callbacks = [{ awaitHandlers: true, handleToolEnd: () => seen.push("ended") }];
  const config = ({ platform }) => ({ context: { platform }, configurable: { shop: "acme" }, callbacks });
  const kit = await kitFor(t, runner(graph, { config }));
  await kit.say("Refund 88");
  await kit.approve();
  assert.deepEqual(seen, ["web_chat", "acme", "ended"]);
  assert.equal(graph.checkpointer, checkpointer);
  assert.deepEqual(Object.keys(checkpointer.storage), []);
});

test("a model that a middleware asks is not shown", async (t) => {
  const script = new Script([{ text: ["A summary."] }, { text: ["Hi."] }]);
  const beforeModel = async ({ messages }) => void (await model(script).invoke(messages));
  const middleware = [createMiddleware({ name: "Summary", beforeModel })];
  const kit = await kitFor(t, runner(createAgent({ model: model(script), middleware })));
  assert.deepEqual(texts(await kit.say("Hello")), ["Hi."]);
});
