import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { freePort } from "../../bindings/node/test/support/port.mjs";
import { emptyProject, forgetOurCrates, GIT_URL, packaged } from "./support.mjs";

const ADDON_PACKAGE = `novu-agents-${process.platform}-${process.arch}`;
const main = packaged("npm", /^novu-agents-\d/);
const addon = packaged("npm", new RegExp(`^${ADDON_PACKAGE}-\\d`));
const INSTALL = ["install", "--no-audit", "--no-fund"];
// Offline, so that no registry is asked for the other platforms' addons.
const INSTALL_OFFLINE = [...INSTALL, "--offline"];

async function npmProject(t) {
  const project = await emptyProject(t);
  writeFileSync(join(project.folder, "package.json"), "{}");
  project.copy("examples/node/send-reply.mjs", "send-reply.mjs");
  return project;
}

async function assertItWorks({ folder, novu, run }, packages) {
  const installed = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, packages);
  await run("node", ["send-reply.mjs"]);
  assert.deepEqual(await novu.replies(), ["Your parcel **left the depot** at noon.", "Delivery on Friday"]);
  assert.match(await run("npx", ["--offline", "--no", "novu-agents", "demo"]), /\w/);
}

test("npm installs the tarballs; they send a reply and run the demo", async (t) => {
  const project = await npmProject(t);
  await project.run("npm", [...INSTALL_OFFLINE, main, addon]);
  await assertItWorks(project, ["novu-agents", ADDON_PACKAGE]);
});

test("the installed package passes the tests of exit and worker threads", async (t) => {
  const { run, copy } = await npmProject(t);
  await run("npm", [...INSTALL_OFFLINE, main, addon]);
  for (const name of ["process.test.mjs", "support"]) copy(`bindings/node/test/${name}`, `test/${name}`);
  // With this variable, the file would report to this runner in place of its own.
  assert.match(await run("node", ["test/process.test.mjs"], { NODE_TEST_CONTEXT: undefined }), /pass [1-9]/);
});

test("npm installs a git URL; it sends a reply and runs the demo", async (t) => {
  const project = await npmProject(t);
  forgetOurCrates();
  await project.run("npm", [...INSTALL, `git+${GIT_URL}`], { NOVU_AGENTS_PROFILE: "dev" });
  await assertItWorks(project, ["novu-agents"]);

  await project.run("npx", ["--offline", "--no", "novu-agents", "new", "support", "--language", "node"]);
  assert.match(await project.run("cat", ["support/package.json"]), /"novu-agents": "git\+.*#\w{40}"/);
});

test("an install that left the optional package out is told its name and the fix", async (t) => {
  const { run } = await npmProject(t);
  await run("npm", [...INSTALL_OFFLINE, "--omit=optional", main]);
  const advice = new RegExp(`optional package ${ADDON_PACKAGE}\\.\n.*npm install --include=optional`);
  await assert.rejects(run("node", ["send-reply.mjs"]), advice);
});

test("a Next.js app bundles, and its standalone server sends a reply and serves the bridge", async (t) => {
  const { folder, novu, run, copy } = await emptyProject(t);
  copy("tests/installs/next", ".");
  await run("npm", INSTALL);
  await run("npm", [...INSTALL_OFFLINE, main, addon]);
  await run("node_modules/.bin/next", ["build"], { NEXT_TELEMETRY_DISABLED: "1" });

  // The server gets only the files that Next.js traced.
  cpSync(join(folder, ".next/standalone"), join(folder, "deployed"), { recursive: true });
  rmSync(join(folder, "node_modules"), { recursive: true });
  const url = await serve(t, join(folder, "deployed/server.js"), novu.env);

  assert.equal(
    (await fetch(`${url}/api/reply`, { method: "POST", body: JSON.stringify(novu.hello) })).status,
    200,
  );
  await novu.connect(`${url}/api/novu`);
  await novu.finished(await novu.say("hi"));
  assert.deepEqual(await novu.replies(), ["Hello", "You said hi"]);
});

async function serve(t, file, env) {
  const server = spawn(process.execPath, [file], {
    env: { ...env, HOSTNAME: "127.0.0.1", PORT: await freePort() },
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => server.kill("SIGKILL"));
  for await (const line of createInterface({ input: server.stdout })) {
    const [url] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (url) return url;
  }
  assert.fail("the server ended without printing its address");
}
