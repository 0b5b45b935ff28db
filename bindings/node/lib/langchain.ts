// `novu-agents/langchain`.

import * as messages from "@langchain/core/messages";
import * as langgraph from "@langchain/langgraph";
import { type Graph, type RunnerOptions, runnerWith } from "./adapters/langchain-runner.js";
import type { RunContext } from "./generated/api/context.js";
import type { RunEvent } from "./run-types.js";

export type { Graph, RunnerOptions };

/**
 * Makes an `onRun` handler for LangChain 1.6 and LangGraph. It streams the answer, shows the tools, asks for
 * the approvals that `humanInTheLoopMiddleware` wants, and resumes when they are decided. Any other
 * `interrupt` is a question.
 * ```ts
 * const brain = createAgent({ model, tools });
 * const helpdesk = agent("helpdesk", { onRun: runner(brain) });
 * ```
 * Each run gets the whole conversation as `messages`, and uses no checkpointer of the graph's.
 * @param graph An agent or a compiled graph, or a function that gives one for each run.
 * @throws {NovuError} Of kind `config`, for an argument that is wrong.
 */
export function runner(
  graph: Graph | ((ctx: RunContext) => Graph | PromiseLike<Graph>),
  options: RunnerOptions = {},
): (ctx: RunContext) => AsyncGenerator<RunEvent | string> {
  return runnerWith({ messages, langgraph }, graph, options);
}
