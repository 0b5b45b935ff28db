import { debuglog } from "node:util";
import type { Level } from "./addon-types.js";

/**
 * Takes the log's lines. `console`, pino and winston all fit.
 *
 * Each method is given one string, which is never a format. A logger that has `child` and `isLevelEnabled`, as
 * pino and winston have, is also given each line's fields through `child`, with any exception as `err`.
 */
export interface Logger {
  /** A turn failed, or something was lost. */
  error(line: string): unknown;
  /** Something was retried, refused or left out. */
  warn(line: string): unknown;
  /** Something ordinary, such as a user's Stop. */
  info?(line: string): unknown;
  /** Each step of a turn. Is called only if `isLevelEnabled("debug")`, or `NODE_DEBUG` names `novu-agents`. */
  debug?(line: string): unknown;
}

interface StructuredLogger extends Logger {
  child(fields: Fields): Logger;
  isLevelEnabled(level: Level): boolean;
}

export type Fields = Record<string, unknown>;

const CONSOLE: Required<Logger> = {
  error: (line) => console.error(`novu-agents: ${line}`),
  warn: (line) => console.warn(`novu-agents: ${line}`),
  info: (line) => isDebugging() && console.error(`novu-agents: ${line}`),
  debug: (line) => console.error(`novu-agents: ${line}`),
};

const isDebugging = (): boolean => debuglog("novu-agents").enabled;

/** A logger with this member writes the stack of `err` itself. */
const PINO = Symbol.for("pino.serializers");

/** The log of one client, bridge or test kit. */
export class Log {
  readonly wantsDebug: boolean;
  readonly #logger: Logger;

  constructor(logger: Logger = CONSOLE) {
    this.#logger = logger;
    this.wantsDebug = isStructured(logger) ? logger.isLevelEnabled("debug") : isDebugging();
  }

  /** It never throws, nor leaves a rejection. */
  async write(level: Level, line: string, fields?: Fields): Promise<void> {
    if (level === "debug" && !this.wantsDebug) return;
    try {
      const logger = this.#logger;
      if (!fields || !isStructured(logger)) await logger[level]?.(line);
      else await logger.child(fields)[level]?.(PINO in logger ? withoutStack(line, fields.err) : line);
    } catch (thrown) {
      CONSOLE[level](line);
      CONSOLE.error(`the hook \`logger\` failed: ${describe(thrown)}`);
    }
  }
}

function isStructured(logger: Logger & Partial<StructuredLogger>): logger is StructuredLogger {
  return typeof logger.child === "function" && typeof logger.isLevelEnabled === "function";
}

function withoutStack(line: string, error: unknown): string {
  return error instanceof Error ? line.replace(/\n {4}at .*/s, "") : line;
}

/** What was thrown, with its stack and causes. Its other members are left out, as they may hold credentials. */
export function describe(thrown: unknown, depth = 0): string {
  try {
    const { stack, cause } = Object(thrown) as Error;
    const text = typeof stack === "string" ? stack : String(thrown);
    return cause === undefined || depth === 4 ? text : `${text}\nCaused by: ${describe(cause, depth + 1)}`;
  } catch {
    return "a value that cannot be shown";
  }
}
