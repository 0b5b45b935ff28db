import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ARCH, emptyProject, forgetOurCrates, GIT_URL, packaged, ROOT } from "./support.mjs";

const SOURCES = {
  "the wheel": () => packaged("wheels", new RegExp(`-abi3-(many)?linux_.*${ARCH}.whl$`)),
  "the sdist": () => packaged("sdist", /\.tar\.gz$/),
  "a git URL": () => `git+${GIT_URL}#subdirectory=bindings/python`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  test(`pip installs ${name} and nothing else; it sends a reply and runs the demo`, async (t) => {
    const { novu, run, copy } = await emptyProject(t);
    forgetOurCrates();
    await run("python3", ["-m", "venv", "--without-pip", "env"]);
    const pip = (...args) =>
      run("python3", ["-m", "pip", "--python", "env", ...args], { MATURIN_PEP517_ARGS: "--profile dev" });
    await pip("install", "--no-cache-dir", source());
    const installed = JSON.parse(await pip("list", "--format=json")).map((each) => each.name);
    assert.deepEqual(installed, ["novu-agents"]);

    copy("examples/python/reply.py", "reply.py");
    await run("env/bin/python", ["reply.py"]);
    assert.deepEqual(await novu.replies(), ["Your parcel **left the depot** at one.", "Delivery on Friday"]);
    assert.match(await run("env/bin/novu-agents", ["demo"]), /\w/);

    await run("env/bin/novu-agents", ["new", "support", "--language", "python"]);
    const requirements = await run("cat", ["support/requirements.txt"]);
    assert.match(requirements, name === "a git URL" ? /^novu-agents @ git\+.*@\w{40}#/ : /^\.\/vendor\//);
  });
}

// A release library is linked differently from a debug one, and its stack frames have other sizes.
test("the wheel survives forks, exits and threads", async (t) => {
  const { run } = await emptyProject(t);
  const tests = join(ROOT, "bindings/python/tests");
  const [pytest] = readFileSync(join(tests, "../requirements-dev.txt"), "utf8").match(/^pytest==\S+/m);
  await run("python3", ["-m", "venv", "--without-pip", "env"]);
  await run("python3", ["-m", "pip", "--python", "env", "install", pytest, SOURCES["the wheel"]()]);
  const files = ["test_process.py", "test_fork_connections.py", "test_exit_under_load.py"];
  await run("env/bin/python", ["-m", "pytest", "-q", ...files.map((file) => join(tests, file))]);
});
