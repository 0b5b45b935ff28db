import assert from "node:assert/strict";
import { test } from "node:test";
import { node, setUp } from "./support/fixtures.mjs";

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

test("workers that alone load the addon can end during a call", async () => {
  const worker = `${SEND}; require("node:worker_threads").parentPort.postMessage("started");`;
  const code = `(async () => {
    for (let round = 0; round < 10; round++) {
      const worker = new worker_threads.Worker(${JSON.stringify(worker)}, { eval: true });
      await events.once(worker, "message");
      await worker.terminate();
    }
    console.log("done");
  })()`;
  assert.deepEqual(await run(code), { stdout: "done\n", stderr: "" });
});
