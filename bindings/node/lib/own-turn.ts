import { call, refuse } from "./addon.js";
import type { CoreClient } from "./addon-types.js";
import { TURN_OPTIONS, type TurnOptions } from "./generated/api/options.js";
import { Turn } from "./generated/api/turn.js";
import type { ConversationRef } from "./generated/index.js";
import { toJsonText } from "./json.js";
import type { Link } from "./link.js";
import { forCore, readOptions } from "./options.js";
import { Verbs } from "./verbs.js";
import { watch } from "./work.js";

export async function runOwnTurn<T>(
  client: CoreClient,
  link: Link,
  conversation: ConversationRef,
  body: (turn: Turn) => T,
  options: TurnOptions,
): Promise<Awaited<T>> {
  const { signal, ...others } = readOptions(options, TURN_OPTIONS);
  if (typeof body !== "function") refuse("wrong-type", "body", "must be a function that takes the turn");
  const [reference, work] = [toJsonText(conversation), link.work(signal)];
  signal?.throwIfAborted();
  const [turn, own, mustPull] = call((core) => core.openTurn(client, work.core, reference, forCore(others)));
  const ended = work.wait(signal, () => link.follow(work, mustPull));
  // JavaScript cannot stop `body`, so an abort leaves it behind with verbs that fail.
  if (signal) work.atEnd.add(watch(signal, () => own.cancel()));
  const result = (async () => await body(new Turn(new Verbs(turn, work))))();
  result.then(
    () => own.end(false),
    () => own.end(true),
  );
  await ended;
  return await result;
}
