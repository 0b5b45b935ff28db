import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { PACKAGE, setUp, start, WITH_SIGNALS } from "./support/fixtures.mjs";

const { novu } = await setUp();
const COMMAND = "dist/command.js";
const run = (args, input) =>
  spawnSync(process.execPath, [COMMAND, ...args], { cwd: PACKAGE, env: novu.env, input, encoding: "utf8" });

test("the command reads its input and the environment, and gives its exit code", async () => {
  assert.equal(run(["reply", novu.agentId, "-"], JSON.stringify(novu.hello)).status, 0);
  assert.deepEqual(await novu.replies(), ["Hello"]);
  const refused = run(["validate", "--json", "-"], "{}");
  assert.equal(refused.status, 1);
  assert.notDeepEqual(JSON.parse(refused.stdout).violations, []);
  assert.equal(run(["--nonsense"]).status, 2);
});

test("Ctrl-C stops the emulator cleanly", WITH_SIGNALS, async (t) => {
  const { child, printed, ended } = start(t, process.execPath, [COMMAND, "emulate", "--json", "--port", "0"]);
  await printed(/secretKey/);
  child.kill("SIGINT");
  assert.deepEqual(await ended, [0, null]);
});

test("Ctrl-C ends a hung request", async (t) => {
  await novu.inject({ type: "hang" });
  const options = { env: novu.env, stdio: ["pipe", "pipe", "inherit"] };
  const { child, ended } = start(t, process.execPath, [COMMAND, "reply", novu.agentId, "-"], options);
  child.stdin.end(JSON.stringify(novu.hello));
  await novu.requests(1);
  child.kill("SIGINT");
  assert.deepEqual(await ended, [null, "SIGINT"]);
});
