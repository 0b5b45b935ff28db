// Where a graph stopped. A run keeps this as its state, which takes the place of a checkpointer.
// Stores and conversations hold it, so its names are a format.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { configError } from "../errors.js";
import type { RunInput } from "../run-types.js";
import { approval, DENIED, decision, type Interrupt, openCalls } from "./ag-ui.js";
import { type ToolCall, toToolCall } from "./langchain-messages.js";

export interface Pause {
  /** The graph's state, less its messages. */
  values: Record<string, unknown>;
  tasks: PausedTask[];
  /** The calls that the interrupts are for. */
  asked: ToolCall[];
  /** The calls that need no approval, and wait for those that do. */
  held: ToolCall[];
}

export interface Task {
  node: string;
  /** What it was sent, unless it reads the graph's state. */
  input?: unknown;
  /** The answers to its interrupts so far. A task that resumes starts over, and gets them all again. */
  answers: unknown[];
}

export interface PausedTask extends Task {
  /** The two modes of `humanInTheLoopMiddleware`, or any other `interrupt`. */
  asks: "batched" | "per_call" | "question";
  interruptIds: string[];
}

/**
 * What a value that was given to `interrupt` asks of the user.
 * @param calls Those with no result.
 */
export function readInterrupt(value: unknown, calls: ToolCall[]): [PausedTask["asks"], Interrupt[]] {
  const { actionRequests, type, tool_call_id, message, question } = Object(value);
  const left = [...calls];
  const approve = (isIt: (call: ToolCall) => boolean): Interrupt => {
    const index = left.findIndex(isIt);
    if (index >= 0) return approval((left.splice(index, 1)[0] as ToolCall).id);
    throw configError(
      "The graph asks to approve a call that is not in its own `messages`. An approval inside a subgraph or " +
        "another agent cannot resume, so put `humanInTheLoopMiddleware` on the outermost agent.",
    );
  };
  if (Array.isArray(actionRequests)) {
    const approveAction = ({ name, args }: ToolCall) =>
      approve((call) => call.name === name && isDeepStrictEqual(call.args, args));
    return ["batched", actionRequests.map(approveAction)];
  }
  if (type === "tool_approval") return ["per_call", [approve(({ id }) => id === tool_call_id)]];
  const words = [value, message, question].find((words) => typeof words === "string");
  return [
    "question",
    [{ id: randomUUID(), reason: "input_required", message: words, toolCallId: calls[0]?.id }],
  ];
}

/** Gives each task the user's answer. It says false, and gives none, unless the input has them all. */
export function addAnswers(pause: Pause, input: RunInput): boolean {
  // Models reuse ids, and a state that was too large to keep leaves an older one in its place.
  const open = openCalls(input).map(toToolCall);
  if (!pause.asked.every((call) => open.some((other) => isDeepStrictEqual(call, other)))) return false;
  const payloads = new Map(input.resume?.map(({ interruptId, payload }) => [interruptId, payload]));
  if (!pause.tasks.every((task) => task.interruptIds.every((id) => payloads.get(id) !== undefined)))
    return false;
  for (const { asks, interruptIds, answers } of pause.tasks) {
    const decide = (id: string) =>
      decision(input, id) ? { type: "approve" } : { type: "reject", message: DENIED };
    if (asks === "batched") answers.push({ decisions: interruptIds.map(decide) });
    else answers.push(...interruptIds.map((id) => (asks === "question" ? payloads.get(id) : decide(id))));
  }
  return true;
}
