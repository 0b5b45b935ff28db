// `runner` for either of LangChain's builds.

import { configError } from "../errors.js";
import type { RunContext } from "../generated/api/context.js";
import { readOptions } from "../options.js";
import { MODEL_MESSAGE_OPTIONS, type ModelMessageOptions, type RunEvent } from "../run-types.js";
import { Run } from "./ag-ui.js";
import { GraphRun, type Modules, type Runnable } from "./langchain-run.js";

/** What `createAgent` gives, or a compiled LangGraph graph whose state has `messages`. */
export interface Graph {
  /** Runs it. */
  stream(...args: never[]): unknown;
  /** Copies it. */
  withConfig(config: never): unknown;
  /** Reads its state. */
  getState(...args: never[]): unknown;
}

/** The options of `runner`. */
export interface RunnerOptions extends ModelMessageOptions {
  /** Gives each run's config, such as its `context`, `configurable`, `callbacks` or `recursionLimit`. */
  config?: ((ctx: RunContext) => object | PromiseLike<object>) | undefined;
}

/** @internal */
export function runnerWith(
  modules: Modules,
  graph: Graph | ((ctx: RunContext) => Graph | PromiseLike<Graph>),
  options: RunnerOptions,
): (ctx: RunContext) => AsyncGenerator<RunEvent | string> {
  const { config, ...others } = readOptions(options, { ...MODEL_MESSAGE_OPTIONS, config: "a function" });
  if (typeof graph !== "function") checked(graph);
  return async function* (ctx) {
    // These can fail, and must do so before `runInput` spends an approval.
    const own = checked(typeof graph === "function" ? await graph(ctx) : graph);
    const settings = (await config?.(ctx)) ?? {};
    const run = new Run(await ctx.runInput(others), ctx.signal);
    try {
      yield run.start();
      yield run.finish(yield* new GraphRun(modules, run.input, own, settings).events(run.signal));
    } finally {
      run.close();
    }
  };
}

function checked(graph: Graph): Runnable {
  if (typeof graph?.getState === "function") return graph as Runnable;
  throw configError(
    "`runner` takes what `createAgent` gives, or a graph. Call `compile()` on a `StateGraph` first.",
  );
}
