// `tests/installs/node.test.mjs` also runs this file, with `support/`, on the installed package.

import assert from "node:assert/strict";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { delivery, listen, signed } from "./support/bridge.mjs";
import { node, setUp, start, WITH_SIGNALS } from "./support/fixtures.mjs";

const { novu } = await setUp();
const SEND = `new (require("novu-agents").Client)().sendReply("${novu.agentId}", ${JSON.stringify(novu.hello)})`;
const run = async (code) => ({ ...(await node(["--eval", code], { env: novu.env })) });

test("a pending call keeps the process alive, and an idle client does not", async () => {
  await novu.inject({ type: "rateLimit", retryAfter: 1 });
  const code = `
    globalThis.idle = new (require("novu-agents").Client)();
    ${SEND}.then(() => console.log("sent"));`;
  assert.deepEqual(await run(code), { stdout: "sent\n", stderr: "" });
});

test("the process can exit during a call", async () => {
  await novu.inject({ type: "hang" });
  assert.deepEqual(await run(`${SEND}; setImmediate(() => process.exit(0));`), { stdout: "", stderr: "" });
});

/** A program that serves `onMessage`, and prints its port. */
async function serve(t, onMessage, { options = {}, more = "" } = {}) {
  const code = `
    const { agent, Bridge } = require("novu-agents");
    const agents = [agent("${novu.agentId}", { onMessage: ${onMessage} })];
    const bridge = new Bridge({ agents, ...${JSON.stringify(options)} });
    const server = http.createServer(bridge.nodeHandler);
    server.listen(0, "127.0.0.1", () => console.log("port", server.address().port));
    ${more}`;
  const program = start(t, process.execPath, ["--eval", code], { env: novu.env });
  const [, port] = await program.printed(/port (\d+)/);
  const post = (text) => fetch(signed(novu, delivery(novu, text), `http://127.0.0.1:${port}`));
  return { ...program, post };
}

test(
  "closing the server on SIGTERM loses none of 20 acknowledged turns, and then the process ends",
  WITH_SIGNALS,
  async (t) => {
    const more = `
    const closed = events.once(server, "close");
    process.once("SIGTERM", () => server.close());`;
    // The timer does not keep the process alive, so the turn has to.
    const onMessage = `async (ctx) => {
    await closed;
    await require("node:timers/promises").setTimeout(1, null, { ref: false });
    return ctx.message.text;
  }`;
    const { child, ended, post } = await serve(t, onMessage, { more });
    const texts = Array.from({ length: 20 }, (_, index) => `turn ${index}`);
    for (const text of texts) assert.equal((await post(text)).status, 200);
    child.kill("SIGTERM");
    assert.deepEqual(await ended, [0, null]);
    assert.deepEqual(await novu.replies(), texts);
  },
);

const STUCK = 'async () => { console.log("started"); await new Promise(() => {}); }';
const LOGGING =
  "console.error = console.log; process.stderr.write = process.stdout.write.bind(process.stdout);";

for (const [how, more, signal, status] of [
  ["SIGTERM", "", "SIGTERM", [null, "SIGTERM"]],
  ["process.exit", 'process.on("SIGTERM", () => process.exit(3));', "SIGTERM", [3, null]],
  ["an uncaught exception", 'process.on("SIGHUP", () => { throw "crash"; });', "SIGHUP", [1, null]],
]) {
  test(`a turn that ${how} cuts off is named in the log, and its user is told`, WITH_SIGNALS, async (t) => {
    const { child, ended, post, printed } = await serve(t, STUCK, { more: LOGGING + more });
    await post("hi");
    await printed(/started/);
    child.kill(signal);
    await printed(/cut off 1 turns: [\da-f-]{36}/);
    assert.deepEqual(await ended, status);
    assert.deepEqual(await novu.replies(), ["The agent could not finish that. Please try again."]);
  });
}

test("with shutdownTimeoutMs, SIGTERM lets an open turn finish", WITH_SIGNALS, async (t) => {
  const onMessage = 'async () => { console.log("started"); await closing; return "Done"; }';
  const more = "const closing = new Promise((warn) => { console.warn = warn; });";
  const { child, ended, post, printed } = await serve(t, onMessage, {
    more,
    options: { shutdownTimeoutMs: 60_000 },
  });
  await post("hi");
  await printed(/started/);
  child.kill("SIGTERM");
  assert.deepEqual([await ended, await novu.replies()], [[null, "SIGTERM"], ["Done"]]);
});

test("with finishBeforeResponse, a process that is killed at the response has replied", async (t) => {
  const { child, post } = await serve(t, '() => "Done"', { options: { finishBeforeResponse: true } });
  await post("Hello");
  child.kill("SIGKILL");
  assert.deepEqual(await novu.replies(), ["Done"]);
});

test("by default a warning goes to the console, and a late verb does not end the process", async () => {
  const code = `new (require("novu-agents").Client)()
    .turn(${JSON.stringify(novu.ref)}, (turn) => turn)
    .then((turn) => void setTimeout(() => turn.reply("Late")));`;
  assert.match((await run(code)).stderr, /^novu-agents: `reply` was not sent. The turn has ended/);
});

test("a logger that rejects is reported, and does not end the process", async () => {
  const code = `
    const fail = async () => { throw new Error("the log is full"); };
    new (require("novu-agents").Bridge)({ agents: [require("novu-agents").agent("a", {})], logger: { error: fail, warn: fail } })
      .fetch(new Request("${novu.url}", { method: "POST" }))
      .then(({ status }) => console.log(status));`;
  const { stdout, stderr } = await run(code);
  assert.equal(stdout, "401\n");
  assert.match(stderr, /refused a request.*`logger` failed: Error: the log is full/s);
});

/** A program that has a client and a bridge log, and then goes on with `more`. */
const logging = (more) => `(async () => {
  async function use(name) {
    const { agent, Bridge, Client } = require("novu-agents");
    const write = (line) => console.log(name, /refused a request/.test(line));
    const bridge = new Bridge({ agents: [agent("a", {})], logger: name && { error: write, warn: write } });
    await bridge.fetch(new Request("${novu.url}", { method: "POST" }));
    await new Client().turn(${JSON.stringify(novu.ref)}, (turn) => turn.reply("Hi"));
    return bridge;
  }
  ${more}
})()`;

test("a second copy of the package, as Jest loads for each file, does not log to the first one's logger", async () => {
  const { stdout, stderr } = await run(
    logging(`
      await use("first");
      for (const file of Object.keys(require.cache)) delete require.cache[file];
      await use(undefined);`),
  );
  assert.equal(stdout, "first true\n");
  assert.match(stderr, /^novu-agents: .*refused a request/);
});

test("an idle client or bridge holds no async resource that a test runner would report", async () => {
  const { stdout } = await run(
    logging(`
      const open = new Map();
      const isReported = (type, resource) => type !== "PROMISE" && !("hasRef" in resource);
      async_hooks.createHook({
        init: (id, type, _, resource) => isReported(type, resource) && open.set(id, type),
        destroy: (id) => open.delete(id),
      }).enable();
      globalThis.kept = await use("only");
      process.once("beforeExit", () => console.log([...open.values()].filter((type) => /napi|novu/.test(type))));`),
  );
  assert.equal(stdout, "only true\n[]\n");
});

test("a card 60 deep is checked and sent from a worker with the smallest stack", async (t) => {
  let body;
  // With its envelope, the card is deeper than the emulator reads.
  const apiUrl = await listen(t, async (req, res) => {
    body ??= await readText(req);
    res.end('{"data":null}');
  });
  const worker = `
    const { Client, cards, validateReply } = require("novu-agents");
    let children = [cards.text("Deep")];
    for (let depth = 0; depth < 60; depth++) children = [cards.section(children)];
    const card = cards.card(children);
    const violations = validateReply({ ...${JSON.stringify(novu.address)}, reply: { card } });
    new Client({ apiUrl: "${apiUrl}" })
      .turn(${JSON.stringify(novu.ref)}, (turn) => turn.reply(card))
      .then(() => console.log(violations));`;
  const options = "{ eval: true, resourceLimits: { stackSizeMb: 0.3 } }";
  const printed = await run(`new worker_threads.Worker(${JSON.stringify(worker)}, ${options})`);
  assert.deepEqual(printed, { stdout: "[]\n", stderr: "" });
  assert.equal(body.match(/"section"/g).length, 60);
});

const IN_A_WORKER = {
  call: "client.sendReply('a', { conversationId, integrationIdentifier: 'i', typing: {} })",
  turn: "client.turn({ agentId: 'a', conversationId }, (turn) => turn.stream(['Hi']))",
  handler: `new Bridge({ ...options, agents: [agent("${novu.agentId}", { onMessage: (ctx) => (ctx.signal, ctx.reply("Hi")) })] })
    .fetch(new Request(options.apiUrl, workerData.request))`,
};

for (const [name, work] of Object.entries(IN_A_WORKER)) {
  test(`50 workers that alone load the addon can end during a ${name}'s request`, async () => {
    const signedRequest = signed(novu, delivery(novu, "Hello"));
    const request = { method: "POST", headers: [...signedRequest.headers], body: await signedRequest.text() };
    const worker = `
      const { workerData } = require("node:worker_threads");
      const { agent, Bridge, Client } = require("novu-agents");
      const options = { apiUrl: workerData.apiUrl, logger: { error() {}, warn() {} } };
      const [client, conversationId] = [new Client(options), "${novu.ref.conversationId}"];
      ${work};`;
    // The answer comes once the worker is gone, and finds nobody to take it.
    const code = `(async () => {
      let arrived;
      const server = http.createServer((req, res) => (req.url.startsWith(arrived.prefix) ? arrived(res) : res.end("{}")));
      await events.once(server.listen(0, "127.0.0.1"), "listening");
      for (let round = 0; round < 50; round++) {
        const prefix = "/" + round + "/";
        const workerData = { apiUrl: "http://127.0.0.1:" + server.address().port + prefix, request: ${JSON.stringify(request)} };
        const worker = new worker_threads.Worker(${JSON.stringify(worker)}, { eval: true, workerData });
        const res = await new Promise((resolve) => { arrived = Object.assign(resolve, { prefix }); });
        arrived = { prefix: "none" };
        await worker.terminate();
        res.end("{}");
      }
      server.close().closeAllConnections();
      console.log("done");
    })()`;
    assert.deepEqual(await run(code), { stdout: "done\n", stderr: "" });
  });
}

test("a panic is an error, in a call that waits and in one that does not", async (t) => {
  const code = `(async () => {
    const internal = (name) => require(path.join(require.resolve("novu-agents"), "..", name));
    const { addon, call } = internal("addon.js");
    const work = new (internal("link.js").Link)().work();
    const { provokePanic } = addon();
    if (!provokePanic) return;
    for (const act of [() => call(() => provokePanic(true)), () => work.wait(undefined, () => provokePanic(false))]) {
      try { await act(); } catch (error) { console.log(error.name, error.kind, error.outcome, /provoked/.test(error.message)); }
    }
    await ${SEND};
    console.log("sent");
  })()`;
  const { stdout } = await run(code);
  if (stdout === "") return t.skip("only a debug build can be made to panic");
  assert.equal(stdout, `${"NovuError internal unknown true\n".repeat(2)}sent\n`);
});
