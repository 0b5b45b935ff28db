import { call } from "./addon.js";
import type { CoreStream } from "./addon-types.js";
import type { NovuError } from "./errors.js";
import { Lazy } from "./lazy.js";
import type { Work } from "./work.js";

/** What is behind a `StreamWriter`. */
export class Writer<T> {
  #isOpen = true;
  #finished: Promise<T> | undefined;

  constructor(
    private readonly core: CoreStream,
    private readonly work: Work,
    private readonly toText: (given: unknown) => string,
    private readonly shown: () => Promise<T>,
  ) {}

  push(given: unknown): boolean {
    const text = this.toText(given);
    if (!this.#isOpen) return false;
    try {
      call(() => this.core.push(text));
    } catch (thrown) {
      const error = thrown as NovuError;
      this.#isOpen = false;
      const level = error.kind === "turn_ended" ? "info" : "error";
      this.work.log.write(level, `a stream takes no more text. ${error.message}`, { err: error });
    }
    return this.#isOpen;
  }

  finish(): Promise<T> {
    if (this.#finished) return this.#finished;
    this.#isOpen = false;
    this.core.finish();
    this.#finished = new Lazy(() => this.work.wait(undefined, this.shown));
    return this.#finished;
  }
}
