/**
 * A promise that starts waiting only when somebody waits for it. So a verb that nobody awaits is no
 * unhandled rejection, and the core knows to report its failure at the turn's end.
 */
export class Lazy<T> extends Promise<T> {
  readonly #wait: () => Promise<T>;
  #waited: Promise<T> | undefined;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  constructor(wait: () => Promise<T>) {
    super(() => {});
    this.#wait = wait;
  }

  get isAwaited(): boolean {
    return this.#waited !== undefined;
  }

  // biome-ignore lint/suspicious/noThenProperty: `await`, `catch` and `finally` all call this.
  override then<Fulfilled = T, Rejected = never>(
    onFulfilled?: ((value: T) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.#waited ??= this.#wait();
    return this.#waited.then(onFulfilled, onRejected);
  }
}
