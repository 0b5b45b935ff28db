// Loads the Rust addon, and calls it so that it fails as a `NovuError`.

import { toNamespacedPath } from "node:path";
import { findAddon, REBUILD } from "./addon-file.js";
import type { Addon } from "./addon-types.js";
import { configError, fromAddon } from "./errors.js";

let loaded: Addon | undefined;

/** Loads on first use, so that a failure is a `NovuError` that the caller can catch. */
export function addon(): Addon {
  loaded ??= load();
  return loaded;
}

function load(): Addon {
  const file = findAddon();
  try {
    // Unlike `require`, this is a call that no bundler tries to follow.
    const module = { exports: {} };
    process.dlopen(module, toNamespacedPath(file));
    return module.exports as Addon;
  } catch (cause) {
    throw configError(
      `novu-agents cannot load its addon: ${(cause as Error).message}\n` +
        `If it is damaged, or was built for another system or C library, ${REBUILD}.`,
      { cause },
    );
  }
}

/** Calls the addon for something that does not wait. */
export function call<T>(run: (core: Addon) => T): T {
  const core = addon();
  try {
    return run(core);
  } catch (thrown) {
    throw fromAddon(thrown);
  }
}

/** Throws the `validation` error for something that only JavaScript can see. */
export function refuse(rule: string, path: string, message: string): never {
  return call((core) => core.refuse(rule, path, message));
}
