// Unlike the other entries, this does not borrow the CommonJS one, which would load LangChain a second time.

import * as messages from "@langchain/core/messages";
import * as langgraph from "@langchain/langgraph";
import type { Modules } from "./adapters/langchain-run.js";
import { runnerWith } from "./adapters/langchain-runner.js";
import type * as commonJs from "./langchain.js";

export type { Graph, RunnerOptions } from "./langchain.js";

/** The two builds declare the same classes, which TypeScript takes for different ones. */
const modules = { messages, langgraph } as unknown as Modules;

/**
 * Makes an `onRun` handler that lets a LangChain agent, or a compiled LangGraph graph, answer the user.
 * ```ts
 * const brain = createAgent({ model, tools });
 * const helpdesk = agent("helpdesk", { onRun: runner(brain) });
 * ```
 */
export const runner: typeof commonJs.runner = (graph, options = {}) => runnerWith(modules, graph, options);
