// Answers a bridge's requests, from any host.

import { call } from "./addon.js";
import type { CoreBridge } from "./addon-types.js";
import { NovuError } from "./errors.js";
import type { Fallback } from "./fallback.js";
import type { BridgeOptions } from "./generated/api/bridge-options.js";
import { type BridgeResponse, type NodeRequest, readRequest } from "./hosts.js";
import type { Link } from "./link.js";
import { describe } from "./logs.js";
import { observing } from "./records.js";
import { findWaitUntil, freezeWarning, type WaitUntil } from "./serverless.js";

type Options = Pick<BridgeOptions, "waitUntil" | "finishBeforeResponse" | "fallback">;

const NOTHING_GIVEN: readonly unknown[] = [];
const ignore = (): void => {};

export class Receiver {
  readonly #options: Options;
  #hasReceived = false;
  #mayWarn: boolean;

  constructor(
    private readonly core: CoreBridge,
    private readonly link: Link,
    { waitUntil, finishBeforeResponse, fallback }: Options,
    private readonly onFirstTurn: () => void,
  ) {
    this.#options = { waitUntil, fallback };
    // A program that sets it to false has made its choice.
    this.#mayWarn = finishBeforeResponse === undefined;
  }

  /**
   * It never rejects.
   * @param given What the host passed beside the request.
   */
  respond(request: NodeRequest | Request, given = NOTHING_GIVEN): Promise<BridgeResponse> {
    return this.#respond(request, given, this.#options.waitUntil);
  }

  /** Gives the response only once any turn is over. */
  async finishAndRespond(request: Request): Promise<BridgeResponse> {
    let turn: Promise<void> | undefined;
    const response = await this.#respond(request, NOTHING_GIVEN, (end) => (turn = end));
    await turn;
    return response;
  }

  async #respond(
    request: NodeRequest | Request,
    given: readonly unknown[],
    chosen: WaitUntil | undefined,
  ): Promise<BridgeResponse> {
    try {
      const { fallback } = this.#options;
      const shared = fallback && this.#share(request, fallback);
      if (shared) return await shared;

      const [waitUntil, trace] = [chosen ?? findWaitUntil(given), observing.observer?.trace()];
      const read = await readRequest(request, this.core);
      if (trace) read.setTrace(...trace);
      const work = this.link.work();
      const [response, mustPull, records] = call(() => this.core.receive(work.core, read, !!waitUntil));
      this.link.logAll(records);
      if (mustPull !== null) {
        // This never rejects, since the core logs a turn's failure.
        const end = this.link.follow(work, mustPull).catch(ignore);
        if (waitUntil)
          void this.#stayAwake(
            waitUntil,
            end.then(() => work.reported),
          );
        else if (this.#mayWarn) this.#warnOfFreezing();
        if (!this.#hasReceived) this.onFirstTurn();
        this.#hasReceived = true;
      }
      return response ?? (await work.response());
    } catch (error) {
      const isOurs = error instanceof NovuError;
      const message = isOurs ? error.message : "The request broke off.";
      const line = isOurs ? message : `${message} ${describe(error)}`;
      this.link.log.write(isOurs ? "error" : "warn", line, { err: error });
      return serverError(message);
    }
  }

  /** The fallback's response, unless the request is an agent's event. */
  #share(request: NodeRequest | Request, fallback: Fallback): Promise<BridgeResponse> | undefined {
    const {
      actionOf,
      askFallback,
      toFetchRequest,
    }: typeof import("./fallback.js") = require("./fallback.js");
    if (actionOf(request) === "agent-event") return undefined;
    const ask = (action: string): BridgeResponse =>
      this.link.call(() => this.core.accept(this.core.request("GET", `action=${action}`, undefined, 0)))[0];
    return askFallback(fallback, toFetchRequest(request), ask).catch((thrown) => {
      this.link.hookFailed("fallback", thrown);
      return serverError("The bridge's fallback failed.");
    });
  }

  /** The turn has started, so a hook that fails must not refuse its delivery. */
  async #stayAwake(waitUntil: WaitUntil, turn: Promise<void>): Promise<void> {
    try {
      await waitUntil(turn);
    } catch (thrown) {
      this.link.hookFailed("waitUntil", thrown);
    }
  }

  #warnOfFreezing(): void {
    this.#mayWarn = false;
    const warning = freezeWarning();
    if (warning) this.link.log.write("warn", warning);
  }
}

function serverError(message: string): BridgeResponse {
  return { status: 500, headers: { "content-type": "application/json" }, body: JSON.stringify({ message }) };
}
