import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, beforeEach } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client, NovuError } from "novu-agents";
import { startEmulator } from "./emulator.mjs";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

/** The options of a test that the release check cannot run, since it has only the tarballs. */
export const WITH_TOOLS = { skip: process.env.NOVU_AGENTS_IS_PACKED && "needs the development dependencies" };

/** The options of a test that signals a process, which on Windows only kills it. */
export const WITH_SIGNALS = { skip: process.platform === "win32" && "needs signals" };

/** One emulator for the calling file, reset before each test, and a client of it. */
export async function setUp() {
  const novu = await startEmulator();
  beforeEach(() => novu.reset());
  after(() => novu.stop());
  return { novu, client: new Client(novu.options) };
}

/** The `NovuError` that `act` throws or rejects with. */
export async function failure(act) {
  try {
    await act();
  } catch (error) {
    assert(error instanceof NovuError, error);
    return error;
  }
  assert.fail("it succeeded");
}

/** Each violation as its rule and path. */
export const located = (violations) => violations.map(({ rule, path }) => [rule, path]);

/** Runs Node to its end, and fails if its status is not 0. The time limit only ends a hung test. */
export const node = (args, options) =>
  promisify(execFile)(process.execPath, args, { cwd: PACKAGE, timeout: 120_000, ...options });

/** Starts a program that the test's end kills. `printed` waits for its output to match. */
export function start(t, command, args, options) {
  const child = spawn(command, args, { cwd: PACKAGE, stdio: ["ignore", "pipe", "inherit"], ...options });
  t.after(() => child.kill("SIGKILL"));
  const ended = once(child, "close");
  let [output, hasEnded] = ["", false];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  async function printed(pattern) {
    while (!pattern.test(output)) {
      assert(!hasEnded, `it ended without printing ${pattern}: ${output}`);
      hasEnded = await Promise.race([once(child.stdout, "data").then(() => false), ended.then(() => true)]);
    }
    return output.match(pattern);
  }
  return { child, ended, printed };
}

/** A promise, with the function that resolves it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Type-checks strictly, as a user's project would, and returns the compiler's complaints. */
export async function typeCheck(cwd, files) {
  const compiler = join(PACKAGE, "node_modules/typescript/bin/tsc");
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--module", "node16", "--target", "es2022"];
  try {
    return (await node([compiler, ...flags, ...files], { cwd })).stdout;
  } catch (error) {
    return error.stdout || error.message;
  }
}

/** An empty folder outside the checkout, removed when the process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "novu-agents-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
