// Loads the Rust addon, and declares what `src/*.rs` exports. Data crosses as JSON text.

import { toNamespacedPath } from "node:path";
import type { AgentExports } from "./addon-agents.js";
import { findAddon, REBUILD } from "./addon-file.js";
import type { ManageExports } from "./addon-manage.js";
import { configError } from "./errors.js";
import type { LongStrings } from "./json.js";
import type { CallOptions, ClientOptions } from "./options.js";

export interface Cancellation {
  cancel(): void;
}

/** The token, or why there is none. */
export type TokenAnswer = [isToken: boolean, text: string];

export interface CoreClient {
  apiUrl(): string;
  sendReply(
    agentId: string,
    request: string,
    options?: CallOptions,
    cancellation?: Cancellation,
    longStrings?: LongStrings,
  ): Promise<string | null>;
  rawRequest(
    method: string,
    path: string,
    body?: string,
    options?: CallOptions,
    cancellation?: Cancellation,
  ): Promise<string>;
}

/** A file as JSON text, less its data, and that data. */
export type CoreFile = [file: string, data: string | null];

export interface Addon extends AgentExports, ManageExports {
  Client: new (options: ClientOptions, host: string, provider?: () => Promise<TokenAnswer>) => CoreClient;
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
  fileFromBytes(filename: string, bytes: Uint8Array): CoreFile;
  fileFromPath(path: string): CoreFile;
  fileFromUrl(filename: string, url: string): CoreFile;
}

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
