// Runs a graph once. To resume, it starts a new thread at the tasks that were interrupted, lets them
// interrupt again, and answers them. So the model is not asked again, and no checkpoint outlives the run.

import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type * as lc from "@langchain/core/messages";
import type * as lg from "@langchain/langgraph";
import type { RunInput } from "../run-types.js";
import { DENIED, decision, type Interrupt, type Item, NOT_RUN, openCalls, toolResult } from "./ag-ui.js";
import { Translator } from "./langchain-events.js";
import { type MessageClasses, toMessages, toToolCall } from "./langchain-messages.js";
import { addAnswers, type Pause, type PausedTask, readInterrupt, type Task } from "./langchain-pause.js";

/** The user's own copies of the modules, which are either ESM or CommonJS. */
export interface Modules {
  messages: MessageClasses;
  langgraph: typeof lg;
}

/** What we call of a compiled graph, or of an agent. */
export interface Runnable {
  checkpointer: unknown;
  store: unknown;
  withConfig(config: object): Runnable;
  stream(input: unknown, config: object): Promise<AsyncIterable<Streamed>>;
  getState(config: object): Promise<lg.StateSnapshot>;
}

type TaskEvent = { id: string; name: string; input?: unknown; triggers?: string[] };
type Streamed =
  | ["messages", [lc.BaseMessage, { langgraph_node: string }]]
  | ["updates", Record<string, unknown>]
  | ["tools", { event: string }]
  | ["tasks", TaskEvent];

const PLACE_LOST = "The user approved this call, but it did not run, because the graph's place was lost.";

export class GraphRun {
  readonly #graph: Runnable;
  readonly #saver: lg.MemorySaver;
  readonly #thread: { configurable: object };
  readonly #translator: Translator;
  /** The paused tasks that have not started again yet. */
  readonly #toResume: Task[] = [];
  readonly #started = new Map<string, Task & { answered: number }>();

  constructor(
    private readonly modules: Modules,
    private readonly input: RunInput,
    graph: Runnable,
    config: { configurable?: object },
  ) {
    this.#saver = new modules.langgraph.MemorySaver();
    // A copy, so that turns share no checkpointer.
    this.#graph = Object.assign(graph.withConfig(config), { checkpointer: this.#saver, store: graph.store });
    this.#thread = { configurable: { thread_id: input.threadId, ...config.configurable } };
    this.#translator = new Translator(modules.messages, input.messages);
  }

  async *events(signal: AbortSignal): AsyncGenerator<Item, Interrupt[]> {
    const kept = Object(this.input.state).langgraph;
    const pause: Pause | undefined =
      kept && (await this.#saver.serde.loadsTyped("json", JSON.stringify(kept)));
    if (pause) yield { type: "STATE_SNAPSHOT", snapshot: {} };
    let next = pause && addAnswers(pause, this.input) ? await this.#backTo(pause) : yield* this.#fromStart();
    while (yield* this.#stream(next, signal)) {
      const state = await this.#graph.getState(this.#thread);
      const waiting = state.tasks.filter(({ interrupts, result }) => interrupts.length > 0 && !result);
      const answers = waiting.flatMap((task) => this.#nextAnswer(task));
      if (answers.length === 0) return yield* this.#pause(waiting, state.values);
      next = new this.modules.langgraph.Command({ resume: Object.fromEntries(answers) });
    }
    return [];
  }

  /** Says whether the graph was interrupted. */
  async *#stream(input: object, signal: AbortSignal): AsyncGenerator<Item, boolean> {
    const translator = this.#translator;
    const streamMode = ["messages", "updates", "tools", "tasks"];
    const config = {
      ...this.#thread,
      signal,
      streamMode,
      durability: "exit",
      callbacks: [guards(translator.denied)],
    };
    let isInterrupted = false;
    for await (const [mode, data] of await this.#graph.stream(input, config)) {
      if (mode === "messages") {
        const item = translator.write(data[0], data[1].langgraph_node);
        if (item) yield item;
      } else if (mode === "tools") {
        if (data.event === "on_tool_start") yield* translator.announce();
      } else if (mode === "tasks") {
        this.#noteTask(data);
      } else if ("__interrupt__" in data) {
        isInterrupted = true;
      } else {
        yield* translator.update(data);
      }
    }
    return isInterrupted;
  }

  /** The input of a run in which no call that waited is run. */
  *#fromStart(): Generator<Item, object> {
    const unanswered = new Map<string, string>();
    for (const { id } of openCalls(this.input)) {
      const isApproved = decision(this.input, id);
      if (isApproved === undefined) unanswered.set(id, NOT_RUN);
      else unanswered.set(id, isApproved ? PLACE_LOST : DENIED);
      if (isApproved) yield toolResult(id, PLACE_LOST, true);
    }
    return { messages: toMessages(this.modules.messages, this.input.messages, unanswered) };
  }

  /** The input that starts the paused tasks again. */
  async #backTo(pause: Pause): Promise<object> {
    const { Command, emptyCheckpoint, Send } = this.modules.langgraph;
    // As an input, the state would pass through its reducers a second time.
    const channel_values = { ...pause.values, messages: this.#messagesAt(pause) };
    const channel_versions = Object.fromEntries(Object.keys(channel_values).map((name) => [name, 1]));
    const checkpoint = { ...emptyCheckpoint(), channel_values, channel_versions };
    await this.#saver.put(this.#thread, checkpoint, { source: "update", step: 0, parents: {} });

    this.#toResume.push(...pause.tasks);
    this.#translator.unannounced = pause.held;
    for (const call of openCalls(this.input)) {
      this.#translator.open.set(call.id, toToolCall(call));
      if (decision(this.input, call.id) === false) this.#translator.denied.add(call.id);
    }
    const goto = pause.tasks.map(({ node, input }) => (input === undefined ? node : new Send(node, input)));
    return new Command({ goto });
  }

  /** A question and its answer are left out, since the graph gets the answer from `interrupt`. */
  #messagesAt({ tasks, held }: Pause): lc.BaseMessage[] {
    const questions = tasks.flatMap((task) => (task.asks === "question" ? task.interruptIds : []));
    const given = this.input.messages.filter(({ id }) => !questions.includes(id));
    if (questions.length > 0 && given.at(-1)?.role === "user") given.pop();
    const messages = toMessages(this.modules.messages, given, new Map());
    const caller = messages.filter((message) => this.modules.messages.AIMessage.isInstance(message)).at(-1);
    caller?.tool_calls?.push(...held);
    return messages;
  }

  #noteTask({ id, name, input, triggers }: TaskEvent): void {
    if (this.#started.has(id)) return;
    const task = { node: name, input: triggers?.includes("__pregel_push") ? input : undefined };
    const index = this.#toResume.findIndex(({ node, input }) => isDeepStrictEqual({ node, input }, task));
    const [resumed] = index < 0 ? [] : this.#toResume.splice(index, 1);
    this.#started.set(id, { ...task, answers: resumed?.answers ?? [], answered: 0 });
  }

  /** The task's interrupt and its answer, if the user has given that already. */
  #nextAnswer({ id, interrupts }: lg.StateSnapshot["tasks"][number]): [string | undefined, unknown][] {
    const task = this.#started.get(id);
    if (!task || task.answered === task.answers.length) return [];
    return [[interrupts[0]?.id, task.answers[task.answered++]]];
  }

  async *#pause(
    waiting: lg.StateSnapshot["tasks"],
    { messages, ...values }: Record<string, unknown>,
  ): AsyncGenerator<Item, Interrupt[]> {
    const translator = this.#translator;
    const [tasks, interrupts]: [PausedTask[], Interrupt[]] = [[], []];
    const isAsked = (call: { id: string }) => interrupts.some(({ toolCallId }) => toolCallId === call.id);
    for (const task of waiting) {
      const calls = [...translator.open.values(), ...translator.unannounced].filter((call) => !isAsked(call));
      const [asks, own] = readInterrupt(task.interrupts[0]?.value, calls);
      const { input, answers = [] } = this.#started.get(task.id) ?? {};
      tasks.push({ node: task.name, input, answers, asks, interruptIds: own.map(({ id }) => id) });
      interrupts.push(...own);
    }
    yield* translator.announce(translator.unannounced.filter(isAsked));
    const asked = [...translator.open.values()].filter(isAsked);
    const pause: Pause = { values, tasks, asked, held: translator.unannounced };
    const [, json] = await this.#saver.serde.dumpsTyped(pause);
    yield { type: "STATE_SNAPSHOT", snapshot: { langgraph: JSON.parse(new TextDecoder().decode(json)) } };
    return interrupts;
  }
}

/** A handler of LangChain's callbacks. */
function guards(denied: Set<string>): object {
  return {
    raiseError: true,
    awaitHandlers: true,
    // A graph that fails drops whatever of its stream is unread, which may be an approved call's result.
    handleChainError: () => setImmediate(),
    // A denied call must not run even if the graph no longer asks, as after a change to its `interruptOn`.
    handleToolStart(...details: unknown[]): void {
      const toolCallId = details[7];
      if (denied.has(toolCallId as string)) throw new Error(DENIED);
    },
  };
}
