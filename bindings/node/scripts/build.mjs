// Fills dist/ with the JavaScript, its types and this machine's addon. `npm pack` runs it first.
//
// --out FOLDER fills another folder, and --no-addon leaves the addon out.
// NOVU_AGENTS_ADDON names a library that cargo has already built, to use in place of a build.
// NOVU_AGENTS_PROFILE names the cargo profile of that build, in place of `release`.

import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values: flags } = parseArgs({
  options: { out: { type: "string" }, "no-addon": { type: "boolean" } },
});
const out = flags.out ? resolve(flags.out) : "dist";
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Returns the command's output. Ours goes to stderr, as `npm pack` prints its result on stdout. */
function run(command, args, { stdout = process.stderr, shell = false } = {}) {
  const result = spawnSync(command, args, {
    stdio: ["ignore", stdout, "inherit"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    shell,
  });
  if (result.status !== 0) {
    const cause = result.error?.code === "ENOENT" ? "is not installed" : "failed";
    console.error(`\`${command}\` ${cause}. Building novu-agents needs npm, and Rust 1.93 or later.`);
    process.exit(1);
  }
  return result.stdout;
}

function buildAddon() {
  const profile = process.env.NOVU_AGENTS_PROFILE || "release";
  const args = ["build", "--profile", profile, "--locked", "--package", "novu-agents-node"];
  const messages = run("cargo", [...args, "--message-format=json-render-diagnostics"], { stdout: "pipe" });
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .findLast((message) => message.filenames && message.target.name === "novu_agents_node")
    .filenames.find((name) => /\.(so|dylib|dll)$/.test(name));
}

const compiler = "node_modules/typescript/bin/tsc";
const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
if (!Object.keys(devDependencies).every((name) => existsSync(join("node_modules", name)))) {
  // An outer npm's flags reach this command through the environment.
  const resets = ["--no-dry-run", "--no-global", "--no-engine-strict", "--prefix=."];
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", ...resets];
  run("npm", args, { shell: process.platform === "win32" });
}
const library = flags["no-addon"] ? undefined : process.env.NOVU_AGENTS_ADDON || buildAddon();

rmSync(out, { recursive: true, force: true });
run(process.execPath, [compiler, "--outDir", out]);
chmodSync(join(out, "command.js"), 0o755);
if (library) copyFileSync(library, join(out, `novu-agents.${process.platform}-${process.arch}.node`));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(`../../${licence}`, licence);
}
