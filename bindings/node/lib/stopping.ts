// When a process ends by `process.exit`, an uncaught exception or SIGTERM, its open turns must not vanish.

/** What a bridge does then. Neither method throws. */
export interface Stoppable {
  /** Lets the turns end, or cuts them off. */
  stop(): Promise<unknown>;
  /** Cuts them off, with no help from the event loop. */
  stopNow(): void;
}

const watched = new Set<WeakRef<Stoppable>>();
let isListening = false;

function all(): Stoppable[] {
  for (const reference of watched) if (!reference.deref()) watched.delete(reference);
  return [...watched].flatMap((reference) => reference.deref() ?? []);
}

export function stopWithProcess(bridge: Stoppable): void {
  all();
  watched.add(new WeakRef(bridge));
  if (isListening) return;
  isListening = true;
  process.on("exit", () => {
    for (const bridge of all()) bridge.stopNow();
  });
  // Deno does not show whether the program listens, and its plan for stopping must not be cut short.
  if (process.versions.deno) return;
  // First and once, so that a listener which acts only when it is alone finds itself so.
  process.prependOnceListener("SIGTERM", async () => {
    // A program that listens has its own plan for stopping.
    if (process.listenerCount("SIGTERM") > 0) return;
    await Promise.all(all().map((bridge) => bridge.stop()));
    process.kill(process.pid, "SIGTERM");
    // As a container's first process, it would ignore that.
    process.exit(128 + 15);
  });
}
