// A graph's messages as AG-UI's events.

import { randomUUID } from "node:crypto";
import type * as lc from "@langchain/core/messages";
import { type Item, text, toolCall, toolResult } from "./ag-ui.js";
import { type MessageClasses, PROVIDER_PARTS, providerParts, type ToolCall } from "./langchain-messages.js";

/** A model that speaks in a tool or a middleware's hook, as a summariser does, is not speaking to the user. */
const SILENT_NODE = /^tools$|\.(before|after)_(agent|model)$/;

export class Translator {
  /** The calls that have been announced, and have no result. */
  readonly open = new Map<string, ToolCall>();
  /** The open calls that the user has denied. */
  readonly denied = new Set<string>();
  /** The calls that a model has made. They are announced when a tool starts, since an approval may hold them all back. */
  unannounced: ToolCall[] = [];
  /** How much of each message's text has been told. It is Infinity once the message is whole. */
  readonly #told = new Map<string | undefined, number>();
  /** The message that a plain string would add to. */
  #speaking: string | undefined;
  /** The message of the unannounced calls. AG-UI knows of it only from its text or its calls. */
  #caller: { id: string; message: lc.AIMessage } | undefined;

  constructor(
    private readonly classes: MessageClasses,
    history: { id: string }[],
  ) {
    for (const { id } of history) this.#told.set(id, Number.POSITIVE_INFINITY);
  }

  /** Takes what the stream mode `messages` gives. */
  write(chunk: lc.BaseMessage, node: string): Item | undefined {
    if (!this.classes.AIMessageChunk.isInstance(chunk) || SILENT_NODE.test(node)) return undefined;
    const [{ id, text: delta }, told] = [chunk, this.#told.get(chunk.id) ?? 0];
    if (!id || !delta || told === Number.POSITIVE_INFINITY) return undefined;
    this.#told.set(id, told + delta.length);
    if (id === this.#speaking) return delta;
    this.#speaking = id;
    return text(id, delta);
  }

  /** Takes what the stream mode `updates` gives. A node may return messages that the graph had already. */
  *update(byNode: Record<string, unknown>): Generator<Item> {
    for (const update of Object.values(byNode).flat()) {
      for (const given of [Object(update).messages ?? []].flat()) {
        const message = this.classes.coerceMessageLikeToMessage(given);
        if (this.classes.AIMessage.isInstance(message)) yield* this.#said(message);
        else if (this.classes.ToolMessage.isInstance(message)) yield* this.#answered(message);
      }
    }
  }

  /** Announces these calls, and leaves the others. */
  *announce(calls = this.unannounced): Generator<Item> {
    if (calls.length === 0) return;
    this.unannounced = this.unannounced.filter((call) => !calls.includes(call));
    for (const call of calls) {
      this.open.set(call.id, call);
      yield* toolCall(call.id, call.name, call.args, this.#caller?.id);
    }
    if (this.#caller) yield* keep(this.#caller.id, this.#caller.message);
    this.#caller = undefined;
    this.#speaking = undefined;
  }

  *#said(message: lc.AIMessage): Generator<Item> {
    const id = message.id ?? randomUUID();
    const [told, words] = [this.#told.get(id) ?? 0, message.text];
    if (told === Number.POSITIVE_INFINITY) return;
    this.#told.set(id, Number.POSITIVE_INFINITY);
    this.#speaking = undefined;
    if (words.length > told) yield text(id, words.slice(told));
    this.unannounced = (message.tool_calls ?? []).map(({ id = randomUUID(), name, args }) => ({
      id,
      name,
      args,
    }));
    if (this.unannounced.length > 0) this.#caller = { id, message };
    else if (words) yield* keep(id, message);
  }

  *#answered(message: lc.ToolMessage): Generator<Item> {
    if (this.unannounced.some(({ id }) => id === message.tool_call_id)) yield* this.announce();
    if (!this.open.delete(message.tool_call_id)) return;
    this.#speaking = undefined;
    // LangChain also calls it an error when the user denies a call.
    const isError = message.status === "error" && !this.denied.has(message.tool_call_id);
    this.denied.delete(message.tool_call_id);
    yield toolResult(message.tool_call_id, message.text, isError);
  }
}

function keep(id: string, message: lc.AIMessage): Item[] {
  const kept = providerParts(message);
  return kept ? [PROVIDER_PARTS.event(id, kept)] : [];
}
