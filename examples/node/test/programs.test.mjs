// Runs the servers and workers as their users would, against the emulator and a Redis of the test's own.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { setUp, start, temporaryFolder } from "../../../bindings/node/test/support/fixtures.mjs";
import { freePort } from "../../../bindings/node/test/support/port.mjs";

const { novu } = await setUp();
const ANSWERS = ["Order **88** is two days late. Sorry about that.", "Order 88"];

function example(t, name, env) {
  const file = fileURLToPath(new URL(`../${name}`, import.meta.url));
  const options = { env: { ...novu.env, HOST: "127.0.0.1", PORT: "0", ...env } };
  return start(t, process.execPath, [file], options);
}

async function serve(t, name, env) {
  const server = example(t, name, env);
  const [, port] = await server.printed(/port (\d+)/);
  await novu.connect(`http://127.0.0.1:${port}`);
  return server;
}

async function stopsCleanly(program) {
  program.child.kill("SIGTERM");
  assert.deepEqual(await program.ended, [0, null]);
}

test("the helpdesk's server answers, and ends on SIGTERM", async (t) => {
  const server = await serve(t, "helpdesk/server.mjs");
  await novu.finished(await novu.say("Where is order 88?"));
  assert.deepEqual(await novu.replies(), ANSWERS);
  await stopsCleanly(server);
});

const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;
const skip = !hasRedis && process.env.CI !== "true" && "redis-server is not installed";

async function startRedis(t) {
  assert(hasRedis, "CI needs redis-server");
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", temporaryFolder()];
  await start(t, "redis-server", args).printed(/Ready to accept/);
  return { REDIS_URL: `redis://127.0.0.1:${port}` };
}

test("a delivery waits on the queue for a worker", { skip }, async (t) => {
  const env = await startRedis(t);
  const web = await serve(t, "queue/web.mjs", env);
  const delivery = await novu.say("Where is order 88?");
  const worker = example(t, "queue/worker.mjs", env);
  await novu.finished(delivery);
  assert.deepEqual(await novu.replies(), ANSWERS);
  await Promise.all([web, worker].map(stopsCleanly));
});

test("a worker that is killed in mid-turn loses no delivery, and doubles no message", { skip }, async (t) => {
  const env = { ...(await startRedis(t)), LOCK_MS: "1000" };
  await serve(t, "queue/web.mjs", env);
  const doomed = example(t, "queue/worker.mjs", env);
  await novu.inject({ type: "stall" });
  await novu.inject({ type: "hangAfterApplying" });
  const delivery = await novu.say("Where is order 88?");
  await novu.requests(1);
  await novu.control("POST", "/faults/release");
  await novu.requests(2);
  doomed.child.kill("SIGKILL");
  await doomed.ended;
  assert.equal((await novu.replies()).length, 1);

  example(t, "queue/worker.mjs", env);
  await novu.finished(delivery);
  assert.deepEqual(await novu.replies(), ANSWERS);
});
