import { call } from "./addon.js";
import { configError } from "./errors.js";
import { Context, type RunContext } from "./generated/api/context.js";
import { readOptions } from "./options.js";

/** The options of `remoteRunner`. */
export interface RemoteRunnerOptions {
  /** Sent with each request. Their values appear in no log or error. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** How long the endpoint may send nothing, in milliseconds. The default is two minutes. */
  timeoutMs?: number | undefined;
}

/**
 * Makes an `onRun` handler that lets an agent at an AG-UI endpoint answer the user. A request is never
 * resent, since the endpoint may have run a tool.
 * ```ts
 * const onRun = remoteRunner("http://localhost:8000/agent");
 * const helpdesk = agent("helpdesk", { onRun });
 * ```
 * @throws {NovuError} Of kind `config`, for a URL, a header or a timeout that is wrong.
 */
export function remoteRunner(
  url: string | URL,
  options: RemoteRunnerOptions = {},
): (ctx: RunContext) => Promise<void> {
  const { headers = {}, timeoutMs } = readOptions(options, { headers: "an object", timeoutMs: "a number" });
  const isPlain = Object.prototype.toString.call(headers) === "[object Object]";
  if (!isPlain || Object.values(headers).some((value) => typeof value !== "string")) {
    throw configError("`headers` must be a plain object of strings. Check that no variable in it is unset.");
  }
  const runner = call((core) => new core.RemoteRunner(String(url), Object.entries(headers), timeoutMs));
  return (ctx) => Context.eventOf(ctx).runRemote(runner);
}
