// Where npm got this package, so that `novu-agents new` can make a project depend on the same.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** A path or a URL. Other package managers, and npm for a global install, keep no such record. */
export function installedFrom(): string | undefined {
  const modules = join(__dirname, "../..");
  try {
    const lock = JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8"));
    const resolved: string = lock.packages["node_modules/novu-agents"].resolved;
    return resolved.startsWith("file:") ? resolve(modules, "..", resolved.slice("file:".length)) : resolved;
  } catch {
    return undefined;
  }
}
