// Every call into the addon goes through here, so that it fails as a `NovuError`.

import { type Addon, addon, type Cancellation } from "./addon.js";
import { fromAddon } from "./errors.js";

/** Calls the addon for something that does not wait. */
export function call<T>(run: (core: Addon) => T): T {
  const core = addon();
  try {
    return run(core);
  } catch (thrown) {
    throw fromAddon(thrown);
  }
}

/**
 * Calls the addon for something that waits. An abort rejects with the signal's reason once the core
 * has stopped; a call that had ended by then keeps its own result.
 */
export async function callAsync<T>(
  signal: AbortSignal | undefined,
  start: (cancellation: Cancellation | undefined) => Promise<T>,
  convert: (thrown: unknown) => unknown = fromAddon,
): Promise<T> {
  signal?.throwIfAborted();
  const cancellation = signal && new (addon().Cancellation)();
  const unwatch = signal && cancellation && watch(signal, cancellation);
  try {
    return await start(cancellation);
  } catch (thrown) {
    throw signal && (thrown as { code?: string }).code === "Cancelled" ? signal.reason : convert(thrown);
  } finally {
    unwatch?.();
  }
}

/** The calls that wait on each signal. They share one listener, as Node warns of a leak past ten. */
const watchers = new WeakMap<AbortSignal, { calls: Set<Cancellation>; onAbort: () => void }>();

/** Cancels on an abort, until the function that it returns is called. */
export function watch(signal: AbortSignal, cancellation: Cancellation): () => void {
  let watcher = watchers.get(signal);
  if (!watcher) {
    const calls = new Set<Cancellation>();
    const onAbort = (): void => {
      for (const pending of calls) pending.cancel();
    };
    watcher = { calls, onAbort };
    watchers.set(signal, watcher);
    signal.addEventListener("abort", onAbort);
  }
  const { calls, onAbort } = watcher;
  calls.add(cancellation);
  return () => {
    calls.delete(cancellation);
    if (calls.size === 0) {
      watchers.delete(signal);
      signal.removeEventListener("abort", onAbort);
    }
  };
}

/** Throws the `validation` error for something that only JavaScript can see. */
export function refuse(rule: string, path: string, message: string): never {
  return call((core) => core.refuse(rule, path, message));
}
