// Runs each example in hosts/ on its real framework or runtime, against the emulator.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { delivery, signed } from "../../../bindings/node/test/support/bridge.mjs";
import {
  node,
  PACKAGE,
  setUp,
  start,
  temporaryFolder,
} from "../../../bindings/node/test/support/fixtures.mjs";

const HOSTS = fileURLToPath(new URL("../hosts", import.meta.url));
const MODULES = join(HOSTS, "../node_modules");
const ANSWERS = ["Order **88** is two days late. Sorry about that.", "Order 88"];
const { novu } = await setUp();

const env = {
  ...novu.env,
  HOST: "127.0.0.1",
  PORT: "0",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  NEXT_IGNORE_INCORRECT_LOCKFILE: "1",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_DIR: temporaryFolder(),
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
};

/** The program in this platform's package. Install scripts, which would link it, are not run. */
function program(scope, path) {
  const [platform] = readdirSync(join(MODULES, scope)).sort();
  return join(MODULES, scope, platform, path + (process.platform === "win32" ? ".exe" : ""));
}

async function serve(t, command, args, more) {
  const server = start(t, command, args, { cwd: HOSTS, env: { ...env, ...more } });
  const [, port] = await server.printed(/(?:port |127\.0\.0\.1:)(\d+)\s/);
  const url = `http://127.0.0.1:${port}/api/novu`;
  await novu.connect(url);
  return { ...server, url };
}

/** The status of a health check, and of a delivery that Novu did not sign. */
async function probe(url) {
  const forged = signed({ secretKey: "another-key" }, delivery(novu, "Hi"), url);
  return [(await fetch(`${url}?action=health-check`)).status, (await fetch(forged)).status];
}

const DENO = ["run", "--cached-only", "--no-lock", "--allow-net=127.0.0.1", "--allow-env", "--allow-read"];
const SERVERS = {
  Express: () => [process.execPath, ["express.mjs"]],
  Fastify: () => [process.execPath, ["fastify.mjs"]],
  Hono: () => [process.execPath, ["hono.mjs"]],
  Bun: () => [program("@oven", "bin/bun"), ["--no-install", "bun.mjs"]],
  Deno: () => [program("@deno", "deno"), [...DENO, "--allow-ffi", "deno.mjs"]],
};

for (const [name, command] of Object.entries(SERVERS)) {
  test(`${name} answers, and finishes its open turn when it is told to stop`, async (t) => {
    const server = await serve(t, ...command());
    assert.deepEqual(await probe(server.url), [200, 401]);
    await novu.finished(await novu.say("Hello"));

    await novu.inject({ type: "stall" });
    const large = delivery(novu, `Where is order 88?${" ".repeat(1_500_000)}`);
    assert.equal((await fetch(signed(novu, large, server.url))).status, 200);
    await novu.requests(2);
    server.child.kill("SIGTERM");
    await novu.control("POST", "/faults/release");
    assert.deepEqual(await server.ended, [0, null]);
    assert.deepEqual(await novu.replies(), ["Which order is it about?", ...ANSWERS]);
  });
}

test("NestJS answers from an injected service", async (t) => {
  await node([join(PACKAGE, "node_modules/typescript/bin/tsc"), "--project", join(HOSTS, "nest")]).catch(
    (error) => assert.fail(error.stdout),
  );
  const server = await serve(t, process.execPath, ["nest/dist/main.js"]);
  assert.deepEqual(await probe(server.url), [200, 401]);
  await novu.finished(await novu.say("88"));
  assert.deepEqual(await novu.replies(), ["Order 88 is two days late."]);
});

test("Next.js builds with no key, answers, and gives the turn to its platform's waitUntil", async (t) => {
  const next = join(MODULES, "next/dist/bin/next");
  // Next.js does not follow this folder's link to the checkout, so it gets a copy, as from a registry.
  const installed = join(HOSTS, "next/node_modules");
  t.after(() => rmSync(installed, { recursive: true, force: true }));
  for (const name of ["package.json", "dist"]) {
    cpSync(join(PACKAGE, name), join(installed, "novu-agents", name), { recursive: true });
  }
  const { NOVU_SECRET_KEY: _, ...keyless } = env;
  await node([next, "build", "next"], { cwd: HOSTS, env: keyless });
  // This is how Next.js's manual tells a platform to provide it.
  const platform = join(temporaryFolder(), "platform.cjs");
  writeFileSync(
    platform,
    `let open = 0;
     const waitUntil = (work) => {
       open++;
       work.then(() => --open || console.log("may freeze"));
     };
     globalThis[Symbol.for("@next/request-context")] = { get: () => ({ waitUntil }) };`,
  );
  const args = ["--require", platform, next, "start", "next", "--hostname", "127.0.0.1"];
  const server = await serve(t, process.execPath, args);
  await server.printed(/Ready/);
  await novu.inject({ type: "stall" });
  await novu.say("hello");
  await novu.requests(1);
  assert.deepEqual(await probe(server.url), [200, 401]);
  assert.doesNotMatch((await server.printed(/.*/s))[0], /may freeze/);
  await novu.control("POST", "/faults/release");
  await server.printed(/may freeze/);
  assert.deepEqual(await novu.replies(), ["You said hello"]);
});

test("Lambda has replied by the time that it answers", async () => {
  const request = signed(novu, delivery(novu, "Where is order 88?"));
  const event = {
    requestContext: { http: { method: "POST" } },
    headers: Object.fromEntries(request.headers),
    body: await request.text(),
  };
  const code = `
    const { handler } = await import("./lambda.mjs");
    console.log((await handler(${JSON.stringify(event)})).statusCode);
    process.kill(process.pid, "SIGKILL");`;
  const frozen = await node(["--input-type=module", "--eval", code], { cwd: HOSTS, env }).catch((end) => end);
  assert.deepEqual([frozen.stdout, await novu.replies()], ["200\n", ANSWERS]);
});

test("one route serves the agent and a workflow of @novu/framework, and discover lists both", async (t) => {
  const { url } = await serve(t, process.execPath, ["workflows.mjs"], { NODE_ENV: "production" });
  await novu.finished(await novu.say("Where is order 88?"));
  assert.deepEqual(await novu.replies(), ANSWERS);

  const { headers } = signed(novu, {});
  const discovered = await (await fetch(`${url}?action=discover`, { headers })).json();
  assert.deepEqual(
    [discovered.workflows.map(({ workflowId }) => workflowId), discovered.agents],
    [["refund-issued"], [{ agentId: "helpdesk" }]],
  );
  assert.equal((await fetch(`${url}?action=discover`)).status, 401);
  assert.deepEqual((await (await fetch(url)).json()).discovered, { workflows: 1, steps: 1 });

  const step = { payload: { order: "88" }, state: [], subscriber: {}, controls: {}, context: {} };
  const executed = await fetch(
    signed(novu, step, `${url}?action=execute&workflowId=refund-issued&stepId=notice`),
  );
  assert.equal((await executed.json()).outputs.body, "Order 88 is refunded.");
});

test("on Cloudflare's workerd, the first error says where the package runs", async () => {
  const folder = temporaryFolder();
  cpSync(join(PACKAGE, "dist"), folder, { recursive: true, filter: (path) => !path.endsWith(".node") });
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js"));
  const modules = files.map((name) => name.replaceAll("\\", "/"));
  writeFileSync(
    join(folder, "worker.mjs"),
    `import novu from "./index.js";
     export default { test: () => void new novu.Client({ secretKey: "key" }) };`,
  );
  writeFileSync(
    join(folder, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (services = [(name = "main", worker = (
       compatibilityDate = "2026-01-01",
       compatibilityFlags = ["nodejs_compat"],
       modules = [
         (name = "worker.mjs", esModule = embed "worker.mjs"),
         ${modules.map((name) => `(name = "${name}", commonJsModule = embed "${name}")`).join(",\n")}
       ],
     ))]);`,
  );
  const run = promisify(execFile)(program("@cloudflare", "bin/workerd"), ["test", "config.capnp"], {
    cwd: folder,
  });
  await assert.rejects(run, { stderr: /Cloudflare Workers cannot load\. It runs on Node, Bun and Deno/ });
});

test("Deno without --allow-ffi says so", async () => {
  const run = promisify(execFile)(program("@deno", "deno"), [...DENO, "deno.mjs"], { cwd: HOSTS, env });
  await assert.rejects(run, { stderr: /cannot load its addon.*--allow-ffi/ });
});
