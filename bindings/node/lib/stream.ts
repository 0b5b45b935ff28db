// Feeds an iterable to the core's stream.

import type { CorePending, CoreStreamWriter } from "./addon-agents.js";
import { call, callAsync, refuse } from "./call.js";
import { toText } from "./json.js";

export type Chunks = AsyncIterable<string> | Iterable<string>;

export function checkChunks(chunks: unknown): void {
  const source = Object(chunks);
  if (!(Symbol.asyncIterator in source || Symbol.iterator in source)) {
    refuse("wrong-type", "chunks", "must be an iterable of strings, such as an array or an async generator");
  }
}

/** Resolves when the producer is done. If it fails, the text so far is shown first. */
export async function pump(chunks: Chunks, writer: CoreStreamWriter): Promise<CorePending> {
  const push = (chunk: unknown): void => {
    const text = toText("chunk", chunk);
    call(() => writer.push(text));
  };
  // Cutting a string by length can part a surrogate pair, and neither half can cross alone.
  let half = "";
  try {
    for await (const chunk of chunks) {
      if (typeof chunk !== "string") push(chunk);
      const text = half + chunk;
      const endsInHalf = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
      half = endsInHalf ? text.slice(-1) : "";
      push(endsInHalf ? text.slice(0, -1) : text);
    }
    if (half) push(half);
  } catch (error) {
    await callAsync(undefined, () => writer.interrupt());
    throw error;
  }
  return call(() => writer.finish());
}
