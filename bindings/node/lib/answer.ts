import type { MessageContent } from "./content.js";
import type { Context, RunContext } from "./generated/api/context.js";
import type { MessageHandle, Relayed } from "./generated/api/turn.js";
import type { RunEvents } from "./run-types.js";

/** Returned by `onError`, it shows the user nothing in place of Novu's notice. */
export const SUPPRESS: { readonly suppress: true } = Object.freeze({ suppress: true });

type Chunks = AsyncIterable<string | null | undefined> | IterableIterator<string | null | undefined>;

/**
 * What a handler returns. Content becomes the turn's last reply, and a generator's text is streamed. A message's
 * handle, what `relay` gave, or nothing, posts nothing.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler may end by returning what a verb returned.
export type Answer = MessageContent | Chunks | MessageHandle | Relayed | null | undefined | void;

/** Handles one sort of event. */
export type Handler<Given extends Context = Context> = (ctx: Given) => Answer | PromiseLike<Answer>;

/** An `onRun` handler. Any iterable that it returns is relayed, and any other answer is as from a {@link Handler}. */
export type RunHandler = (ctx: RunContext) => Answer | RunEvents | PromiseLike<Answer | RunEvents>;
