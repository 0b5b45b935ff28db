import type { MessageContent } from "./content.js";
import type { Context, RunContext } from "./generated/api/context.js";
import type { MessageHandle, Relayed } from "./generated/api/turn.js";
import type { RunEvents } from "./run-types.js";

/** Return this from `onError` to show the user nothing, not even Novu's error message. */
export const SUPPRESS: { readonly suppress: true } = Object.freeze({ suppress: true });

type Chunks = AsyncIterable<string | null | undefined> | IterableIterator<string | null | undefined>;

/**
 * What a handler returns. Markdown or a card is posted as its last reply, and a generator's text is streamed.
 * Returning nothing, or what `reply` or `relay` gave, posts nothing.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler may end by returning what a verb returned.
export type Answer = MessageContent | Chunks | MessageHandle | Relayed | null | undefined | void;

/** Handles one sort of event. */
export type Handler<Given extends Context = Context> = (ctx: Given) => Answer | PromiseLike<Answer>;

/**
 * An `onRun` handler. An iterable of text and AG-UI events is shown as the model's answer, and anything else
 * is treated as from a {@link Handler}.
 */
export type RunHandler = (ctx: RunContext) => Answer | RunEvents | PromiseLike<Answer | RunEvents>;
