// Finds the addon: beside this file in a package that was built from source, or else in its platform's package.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { configError } from "./errors.js";

export const REBUILD = "run `npm pack` in bindings/node on a machine like this one, and install that tarball";

// Each name is spelt out, so that tools that trace a server's files, as Next.js does, take the addon along.
const PACKAGES: Record<string, () => string> = {
  "darwin-arm64": () => require.resolve("novu-agents-darwin-arm64"),
  "darwin-x64": () => require.resolve("novu-agents-darwin-x64"),
  "linux-arm64": () => require.resolve("novu-agents-linux-arm64"),
  "linux-arm64-musl": () => require.resolve("novu-agents-linux-arm64-musl"),
  "linux-x64": () => require.resolve("novu-agents-linux-x64"),
  "linux-x64-musl": () => require.resolve("novu-agents-linux-x64-musl"),
  "win32-x64": () => require.resolve("novu-agents-win32-x64"),
};

export function findAddon(): string {
  // It has a `process` that passes for Linux, so the search below would end in a misleading error.
  if ((globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent === "Cloudflare-Workers") {
    throw configError(
      "novu-agents is a native addon, which Cloudflare Workers cannot load. It runs on Node, Bun and Deno.",
    );
  }
  const system = `${process.platform}-${process.arch}`;
  // A bundle in ESM form has no `__dirname`.
  const ownFile = join(typeof __dirname === "string" ? __dirname : ".", `novu-agents.${system}.node`);
  if (existsSync(ownFile)) return ownFile;

  const platform = usesMusl() ? `${system}-musl` : system;
  const resolvePackage = PACKAGES[platform];
  const missing = `novu-agents has no addon for ${platform}: ${ownFile} is missing`;
  const otherFixes = `If you bundle your code, mark novu-agents as external. Otherwise ${REBUILD}.`;
  if (!resolvePackage) throw configError(`${missing}.\n${otherFixes}`);
  try {
    return resolvePackage();
  } catch (cause) {
    throw configError(
      `${missing}, and so is the optional package novu-agents-${platform}.\n` +
        "If a lockfile or a flag left it out, delete the lockfile and node_modules, " +
        `and run \`npm install --include=optional\`. ${otherFixes}`,
      { cause },
    );
  }
}

function usesMusl(): boolean {
  if (process.platform !== "linux") return false;
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    // The report needs no /proc, but takes far longer.
    const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
    return !header.glibcVersionRuntime;
  }
}
