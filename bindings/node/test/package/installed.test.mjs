// Runs after the other tests, because packing rebuilds the dist/ that they load.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { node, PACKAGE, setUp, temporaryFolder, typeCheck } from "../support/fixtures.mjs";

const project = temporaryFolder();
const npm = (args, cwd) => execSync(`npm ${args}`, { cwd, encoding: "utf8", stdio: "pipe" });
const [tarball] = JSON.parse(npm(`pack --json --pack-destination "${project}"`, PACKAGE));
writeFileSync(join(project, "package.json"), "{}");
npm(`install --prefix . --offline --no-audit --no-fund ./${tarball.filename}`, project);

const { novu } = await setUp();
const ADDON = `dist/novu-agents.${process.platform}-${process.arch}.node`;
const IMPORTS = {
  mjs: 'import { Client } from "novu-agents";',
  cjs: 'const { Client } = require("novu-agents");',
};

async function run(name, code, cwd = project) {
  writeFileSync(join(cwd, name), code);
  return (await node([name], { cwd, env: novu.env })).stdout.trim();
}

test("the tarball holds the addon and the licences, and installs nothing else", () => {
  const paths = tarball.files.map((file) => file.path);
  assert(paths.includes(ADDON));
  const others = paths.filter((path) => !path.startsWith("dist/"));
  assert.deepEqual(others.sort(), ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json"]);
  const installed = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["novu-agents"]);
});

for (const [extension, imports] of Object.entries(IMPORTS)) {
  test(`a .${extension} file sends a reply`, async () => {
    const send = `new Client().sendReply("${novu.agentId}", ${JSON.stringify(novu.hello)})`;
    const printed = await run(
      `send.${extension}`,
      `${imports} ${send}.then((m) => console.log(m.messageId));`,
    );
    assert.equal(printed, (await novu.conversation()).messages[0].id);
  });
}

test("ESM and CommonJS export the very same values", async () => {
  const code = `
    const required = require("novu-agents");
    import("novu-agents").then((imported) => {
      require("node:assert").deepStrictEqual(Object.keys(imported), Object.keys(required).sort());
      console.log(Object.keys(imported).filter((name) => imported[name] === required[name]).join(" "));
    });`;
  assert.equal(
    await run("same.cjs", code),
    "Bridge Client InlineSkill NovuError OutgoingFile SUPPRESS agent cardSchema cards remoteRunner validateReply",
  );
});

test("an ESM and a CommonJS consumer type-check", async () => {
  const consumers = ["consumer.mts", "consumer.cts"];
  for (const name of consumers) cpSync(join(PACKAGE, "test/types/requests.mts"), join(project, name));
  cpSync(join(PACKAGE, "test/types/handlers.mts"), join(project, "handlers.mts"));
  assert.equal(await typeCheck(project, [...consumers, "handlers.mts"]), "");
});

test("the test kit loads from ESM and CommonJS, and lets the process end unclosed", async () => {
  const code = `
    const { TestKit } = require("novu-agents/testing");
    const echo = require("novu-agents").agent("echo", { onMessage: (ctx) => ctx.message.text });
    import("novu-agents/testing").then(async (imported) => {
      const kit = await imported.TestKit.start([echo]);
      console.log(kit instanceof TestKit, (await kit.say("hello"))[0].markdown);
    });`;
  assert.equal(await run("kit.cjs", code), "true hello");
});

test("the AI SDK's adapter loads with no framework, and LangChain's names what is missing", async () => {
  const code = `
    const missing = (error) => error.message.match(/@langchain\\/core/)[0];
    (async () => {
      console.log((await import("novu-agents/ai-sdk")).runner === require("novu-agents/ai-sdk").runner);
      console.log(await import("novu-agents/langchain").catch(missing));
      console.log(await (async () => require("novu-agents/langchain"))().catch(missing));
    })();`;
  assert.deepEqual((await run("adapters.cjs", code)).split(/\s+/), [
    "true",
    "@langchain/core",
    "@langchain/core",
  ]);
});

test("npx runs the demo", () => {
  assert.match(npm("exec --offline --no -- novu-agents demo", project), /\w/);
});

test("every example posts to the emulator", async () => {
  const examples = join(PACKAGE, "../../examples/node");
  const names = readdirSync(examples).filter((name) => name.endsWith(".mjs"));
  assert.notDeepEqual(names, []);
  for (const name of names) {
    await novu.reset();
    cpSync(join(examples, name), join(project, name));
    await node([name], { cwd: project, env: novu.env });
    assert.notDeepEqual((await novu.conversation()).messages, [], name);
  }
});

async function loadAfter(damage) {
  const copy = temporaryFolder();
  cpSync(join(project, "node_modules"), join(copy, "node_modules"), { recursive: true });
  damage(join(copy, "node_modules/novu-agents", ADDON));
  const report = "console.log(JSON.stringify([error.kind, error.message, error.cause?.message]))";
  return JSON.parse(
    await run("load.cjs", `${IMPORTS.cjs} try { new Client() } catch (error) { ${report} }`, copy),
  );
}

test("a missing addon is named, with the fix", async () => {
  const [kind, message] = await loadAfter(rmSync);
  assert.equal(kind, "config");
  assert.match(message, /no addon for \w+-\w+: .*\.node is missing.*external.*npm pack/s);
});

test("an addon that cannot load shows the system's reason, with the fix", async () => {
  const [kind, message, cause] = await loadAfter((file) => writeFileSync(file, "not a library"));
  assert.equal(kind, "config");
  assert(message.includes(cause), message);
  assert.match(message, /cannot load.*npm pack/s);
});
