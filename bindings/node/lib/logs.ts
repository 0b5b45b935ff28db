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

export type Log = (level: keyof Logger, line: string) => void;

let lastGiven = CONSOLE;

/** Writes to `logger`, or else to the one that was given last. It never throws, nor leaves a rejection. */
export function logTo(logger: Logger | undefined): Log {
  lastGiven = logger ?? lastGiven;
  return async (level, line) => {
    try {
      await (logger ?? lastGiven)[level]?.(line);
    } catch (thrown) {
      CONSOLE[level]?.(line);
      CONSOLE.error(`the hook \`logger\` failed: ${describe(thrown)}`);
    }
  };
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
