import { call } from "./call.js";

/** Takes the log's lines. `console`, pino and winston all fit. */
export interface Logger {
  /** A turn failed, or something was lost. */
  error(line: string): unknown;
  /** Something was retried, refused or left out. */
  warn(line: string): unknown;
  /** Something ordinary, such as a user's Stop. */
  info?(line: string): unknown;
}

const CONSOLE: Logger = {
  error: (line) => console.error(`novu-agents: ${line}`),
  warn: (line) => console.warn(`novu-agents: ${line}`),
};

let current: Logger | undefined;

/** Starts the log, and sends it to `logger` from now on if one is given. */
export function logTo(logger: Logger | undefined): void {
  const isFirstOfItsRank = current === undefined || (current === CONSOLE && logger !== undefined);
  if (isFirstOfItsRank) call((core) => core.listenToLogs(log, logger !== undefined));
  current = logger ?? current ?? CONSOLE;
}

/** Never throws: a broken logger must not end the process. */
export function log(level: keyof Logger, line: string): void {
  try {
    (current ?? CONSOLE)[level]?.(line);
  } catch {
    CONSOLE[level]?.(line);
  }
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
