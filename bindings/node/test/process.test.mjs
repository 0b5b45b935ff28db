import assert from "node:assert/strict";
import { test } from "node:test";
import { delivery, signed } from "./support/bridge.mjs";
import { node, setUp, start } from "./support/fixtures.mjs";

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

test("closing the server on SIGTERM loses none of 20 acknowledged turns, and then the process ends", async (t) => {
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
    const { call, callAsync } = require("./dist/call.js");
    const { provokePanic } = require("./dist/addon.js").addon();
    if (!provokePanic) return;
    for (const act of [() => call(() => provokePanic(true)), () => callAsync(undefined, () => provokePanic(false))]) {
      try { await act(); } catch (error) { console.log(error.name, error.outcome, /provoked/.test(error.message)); }
    }
    await ${SEND};
    console.log("sent");
  })()`;
  const { stdout } = await run(code);
  if (stdout === "") return t.skip("only a debug build can be made to panic");
  assert.equal(stdout, `${"NovuError unknown true\n".repeat(2)}sent\n`);
});
