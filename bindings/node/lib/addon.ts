// Finds and loads the Rust addon, and declares what `src/*.rs` exports. Data crosses as JSON text.

import { existsSync } from "node:fs";
import { join, toNamespacedPath } from "node:path";
import type { AgentExports } from "./addon-agents.js";
import { configError } from "./errors.js";
import type { CallOptions, ClientOptions } from "./options.js";

export interface Cancellation {
  cancel(): void;
}

export interface CoreClient {
  apiUrl(): string;
  sendReply(
    agentId: string,
    request: string,
    options?: CallOptions,
    cancellation?: Cancellation,
  ): Promise<string | null>;
  rawRequest(
    method: string,
    path: string,
    body?: string,
    options?: CallOptions,
    cancellation?: Cancellation,
  ): Promise<string>;
}

export interface Addon extends AgentExports {
  Client: new (options: ClientOptions, host: string) => CoreClient;
  Cancellation: new () => Cancellation;
  JSON_DEPTH: number;
  BODY_BYTES: number;
  JSON_TEXT_BYTES: number;
  validateReply(request: string): string;
  refuse(rule: string, path: string, message: string): never;
  refuseDepth(): never;
  refuseSize(): never;
  jsonPath(steps: (string | number)[]): string;
  listenToLogs(listener: (level: "error" | "warn" | "info", line: string) => void, hasLogger: boolean): void;
  runCommand(commandLine: string[]): number;
  fileFromBytes(filename: string, bytes: Uint8Array): string;
  fileFromPath(path: string): string;
  fileFromUrl(filename: string, url: string): string;
}

const REBUILD = "run `npm pack` in bindings/node on a machine like this one, and install that tarball";

let loaded: Addon | undefined;

/** Loads on first use, so that a failure is a `NovuError` that the caller can catch. */
export function addon(): Addon {
  loaded ??= load();
  return loaded;
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  // A bundle in ESM form has no `__dirname`.
  const file = join(typeof __dirname === "string" ? __dirname : ".", `novu-agents.${platform}.node`);
  if (!existsSync(file)) {
    throw configError(
      `novu-agents has no addon for ${platform}: ${file} is missing.\n` +
        `If you bundle your code, mark novu-agents as external. Otherwise ${REBUILD}.`,
    );
  }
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
