// Fills dist/ with the JavaScript, its types and this machine's addon. `npm pack` runs it first.
// NOVU_AGENTS_ADDON names a library that cargo has already built, to use in place of a release build.

import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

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
  const args = ["build", "--release", "--locked", "--package", "novu-agents-node"];
  const messages = run("cargo", [...args, "--message-format=json-render-diagnostics"], { stdout: "pipe" });
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .findLast((message) => message.filenames && message.target.name === "novu_agents_node")
    .filenames.find((name) => /\.(so|dylib|dll)$/.test(name));
}

const compiler = "node_modules/typescript/bin/tsc";
if (!existsSync(compiler)) {
  // The flags of an outer `npm pack --dry-run` reach this command through the environment.
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund"];
  run("npm", args, { shell: process.platform === "win32" });
}
const library = process.env.NOVU_AGENTS_ADDON || buildAddon();

rmSync("dist", { recursive: true, force: true });
run(process.execPath, [compiler]);
chmodSync("dist/command.js", 0o755);
copyFileSync(library, `dist/novu-agents.${process.platform}-${process.arch}.node`);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(`../../${licence}`, licence);
}
