// `novu-agents/ai-sdk`. It takes only types from the AI SDK, so it loads from CommonJS too.

import type { ModelMessage } from "ai" with { "resolution-mode": "import" };
import { Run } from "./adapters/ag-ui.js";
import { type StreamResult, Translator } from "./adapters/ai-sdk-events.js";
import { toModelMessages } from "./adapters/ai-sdk-messages.js";
import { configError } from "./errors.js";
import type { RunContext } from "./generated/api/context.js";
import { readOptions } from "./options.js";
import { MODEL_MESSAGE_OPTIONS, type ModelMessageOptions, type RunEvent } from "./run-types.js";

/** What to pass on to `streamText`, or to an agent's `stream`. */
export interface RunSettings {
  /** The conversation, with the user's decisions on any calls that waited for approval. */
  messages: ModelMessage[];
  /** Aborts when the turn is cancelled, or the run fails. */
  abortSignal: AbortSignal;
}

/** What `streamText` gives. */
type Streamed = { readonly stream: AsyncIterable<{ type: string }> };

const USAGE = "as in `runner((settings) => streamText({ model, ...settings }))`";

/**
 * Makes an `onRun` handler for version 7 of the AI SDK. It streams the answer, shows the tools, asks for the
 * approvals that the AI SDK wants, and resumes when they are decided.
 * ```ts
 * const helpdesk = agent("helpdesk", {
 *   onRun: runner((settings) => streamText({ model, ...settings })),
 * });
 * ```
 * @param start Calls `streamText`, or an agent's `stream`, once for each run.
 * @throws {NovuError} Of kind `config`, for an argument that is wrong.
 */
export function runner(
  start: (settings: RunSettings, ctx: RunContext) => Streamed | PromiseLike<Streamed>,
  options: ModelMessageOptions = {},
): (ctx: RunContext) => AsyncGenerator<RunEvent | string> {
  if (typeof start !== "function") throw configError(`\`runner\` takes a function, ${USAGE}.`);
  const checked = readOptions(options, MODEL_MESSAGE_OPTIONS);
  return async function* (ctx) {
    const run = new Run(await ctx.runInput(checked), ctx.signal);
    try {
      yield run.start();
      const result = streamed(
        await start({ messages: toModelMessages(run.input), abortSignal: run.signal }, ctx),
      );
      const translator = new Translator();
      // The loop is here, since each generator that a token passes through adds to its cost.
      for await (const part of result.stream) {
        if (part.type === "text-delta") yield translator.write(part);
        else yield* translator.take(part);
      }
      if (translator.hasCalls) yield* translator.conclude((await result.responseMessages) ?? []);
      yield run.finish(translator.interrupts);
    } finally {
      run.close();
    }
  };
}

function streamed(result: Streamed): StreamResult {
  if ("stream" in Object(result)) return result as StreamResult;
  throw configError(`\`runner\` needs the result of \`streamText\` in version 7 of the AI SDK, ${USAGE}.`);
}
