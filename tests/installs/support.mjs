// `cargo xtask test --installs` makes the packages, and sets the variables that these tests read.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { startEmulator } from "../../bindings/node/test/support/emulator.mjs";

export const ROOT = resolve(fileURLToPath(new URL("../..", import.meta.url)));
export const GIT_URL = pathToFileURL(ROOT).href;
export const VERSION = JSON.parse(readFileSync(join(ROOT, "bindings/node/package.json"), "utf8")).version;
/** This machine, as Rust and Python name it. */
export const ARCH = { x64: "x86_64", arm64: "aarch64" }[process.arch];

// Cargo sets this for xtask. It would let a program find a library that its package lacks.
delete process.env.LD_LIBRARY_PATH;

/** The one file that `cargo xtask package NAME` made whose name matches. */
export function packaged(name, pattern) {
  const folder = join(process.env.NOVU_AGENTS_PACKAGES, name);
  const files = readdirSync(folder).filter((file) => pattern.test(file));
  assert.equal(files.length, 1, `${folder} must have one file like ${pattern}`);
  return join(folder, files[0]);
}

/** An empty folder outside the checkout, and an emulator that its programs find by their variables. */
export async function emptyProject(t) {
  const folder = mkdtempSync(join(tmpdir(), "novu-agents-install-"));
  const novu = await startEmulator();
  t.after(() => {
    novu.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  /** Returns what the command printed, and fails if its status is not 0. */
  async function run(command, args, variables) {
    const options = { cwd: folder, env: { ...novu.env, ...variables }, maxBuffer: Number.POSITIVE_INFINITY };
    try {
      return (await promisify(execFile)(command, args, options)).stdout;
    } catch (error) {
      assert.fail(`${error.message}\n${error.stdout}`);
    }
  }
  const copy = (source, name) => cpSync(join(ROOT, source), join(folder, name), { recursive: true });
  return { folder, novu, run, copy };
}

/**
 * Source installs share a target folder, so that the dependencies compile once. Cargo would also reuse our own
 * crates from another install, since it goes by their files' dates, and those in an archive are old.
 */
export function forgetOurCrates() {
  const records = join(process.env.CARGO_TARGET_DIR, "debug/.fingerprint");
  if (!existsSync(records)) return;
  for (const name of readdirSync(records).filter((name) => name.startsWith("novu-agents"))) {
    rmSync(join(records, name), { recursive: true });
  }
}
