#!/usr/bin/env node
// The `novu-agents` command.

import { call } from "./addon.js";
import { installedFrom } from "./origin.js";

// The command blocks this thread, so Ctrl-C and SIGTERM are its own to handle. Removing the last listener
// puts the system's default in place of Node's handler, which would end the process before the command
// could.
const ignore = (): void => {};
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, ignore).off(signal, ignore);

const args = process.argv.slice(2);
const origin = args[0] === "new" && installedFrom();
if (origin) args.splice(1, 0, "--installed-from", origin);

try {
  process.exitCode = call((core) => core.runCommand(["novu-agents", ...args]));
} catch (error) {
  console.error(`error: ${(error as Error).message}`);
  process.exitCode = 1;
}
