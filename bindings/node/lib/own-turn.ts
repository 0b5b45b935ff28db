import type { CoreClient } from "./addon.js";
import { call, callAsync, refuse, watch } from "./call.js";
import type { ConversationRef } from "./generated/index.js";
import { toJsonText } from "./json.js";
import { type OptionTypes, readOptions } from "./options.js";
import { Turn } from "./turn.js";
import { Verbs } from "./verbs.js";

/** The options of `client.turn`. */
export interface TurnOptions {
  /** Names the piece of work, such as a job's id. Run again with the same key, a turn posts no message twice. */
  key?: string | undefined;
  /** Cancels the turn, which rejects with the signal's reason. What has not left yet is dropped. */
  signal?: AbortSignal | undefined;
  /**
   * Lets a turn with a key go on over the reply route where the server has no ingest route.
   * There, a second run posts its messages again.
   */
  allowReplyRoute?: boolean | undefined;
}

const TURN_OPTIONS: OptionTypes<TurnOptions> = {
  key: "a string",
  signal: "an AbortSignal",
  allowReplyRoute: "true or false",
};

export async function runOwnTurn<T>(
  client: CoreClient,
  conversation: ConversationRef,
  body: (turn: Turn) => T,
  options: TurnOptions,
): Promise<Awaited<T>> {
  const { key, signal, allowReplyRoute = false } = readOptions(options, TURN_OPTIONS);
  if (typeof body !== "function") refuse("wrong-type", "body", "must be a function that takes the turn");
  const reference = toJsonText(conversation);
  signal?.throwIfAborted();
  const own = call((core) => new core.OwnTurn(client, reference, key, allowReplyRoute));
  const verbs = new Verbs(own.turn());
  const end = (hasFailed: boolean) => callAsync(signal, (cancellation) => own.end(hasFailed, cancellation));

  async function speak(): Promise<Awaited<T>> {
    let result: Awaited<T>;
    try {
      result = await body(new Turn(verbs));
      await verbs.drain();
    } catch (error) {
      await end(true);
      throw error;
    }
    await end(false);
    return result;
  }

  if (!signal) return await speak();
  // JavaScript cannot stop `body`, so an abort leaves it behind with verbs that fail.
  return await new Promise<Awaited<T>>((resolve, reject) => {
    const unwatch = watch(signal, {
      cancel() {
        own.cancel();
        reject(signal.reason);
      },
    });
    speak().finally(unwatch).then(resolve, reject);
  });
}
