// Calls the core's management methods by name. A method's options, less its signal, join its arguments.

import { call } from "./addon.js";
import type { CoreClient } from "./addon-types.js";
import { toJsonText } from "./json.js";
import type { Link } from "./link.js";
import { type OptionTypes, readOptions, toSeconds } from "./options.js";

/** The options of a management call. */
export interface ManageOptions {
  /** Stops the call, which rejects with the signal's reason. A request that has left may still take effect. */
  signal?: AbortSignal | undefined;
  /** How long one attempt of this call may take, in milliseconds. The default is the client's. */
  timeoutMs?: number | undefined;
}

/** The options of a list. It fetches a page when that page's first row is asked for. */
export interface ListOptions extends ManageOptions {
  /** How many rows to fetch at a time, from 1 to 100. The default is 100. */
  pageSize?: number | undefined;
}

/** What a method's own options must be. */
type OwnTypes<Options, Common> = OptionTypes<Omit<Options, keyof Common>>;

export class Caller {
  constructor(
    private readonly client: CoreClient,
    private readonly link: Link,
  ) {}

  async call<Result, Options extends ManageOptions>(
    method: string,
    args: object,
    options: Options | undefined,
    types?: OwnTypes<Options, ManageOptions>,
  ): Promise<Result> {
    const [text, signal] = prepare(args, options, types);
    const result = await this.link.perform(signal, (work) => this.client.manage(work, method, text));
    return (result ?? undefined) as Result;
  }

  /** Reads the arguments now, and fetches nothing yet. */
  list<Row, Options extends ListOptions>(
    method: string,
    args: object,
    options: Options | undefined,
    types?: OwnTypes<Options, ListOptions>,
  ): AsyncIterable<Row> {
    const [text, signal] = prepare(args, options, { ...types, pageSize: "a number" });
    return { [Symbol.asyncIterator]: () => this.#rows(method, text, signal) };
  }

  async *#rows<Row>(method: string, args: string, signal: AbortSignal | undefined): AsyncGenerator<Row> {
    const pages = call(() => this.client.list(method, args));
    for (;;) {
      const page: Row[] = await this.link.perform(signal, (work) => pages.nextPage(work));
      if (page.length === 0) return;
      for (const row of page) {
        signal?.throwIfAborted();
        yield row;
      }
    }
  }
}

function prepare(
  args: object,
  options: ManageOptions | undefined,
  types: object | undefined,
): [args: string, signal: AbortSignal | undefined] {
  const all = { ...types, signal: "an AbortSignal", timeoutMs: "a number" } as const;
  const { signal, timeoutMs, ...more } = readOptions(options ?? {}, all);
  const timeout = timeoutMs === undefined ? undefined : toSeconds(timeoutMs);
  return [toJsonText({ ...args, ...more, timeout }), signal];
}
