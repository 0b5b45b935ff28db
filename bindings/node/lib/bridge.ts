import type { CoreBridge } from "./addon-agents.js";
import { type Agent, outline } from "./agent.js";
import { call, callAsync } from "./call.js";
import { openClient } from "./client.js";
import { NovuError } from "./errors.js";
import { Handling } from "./handling.js";
import { type BridgeResponse, type NodeRequest, type NodeResponse, readRequest } from "./hosts.js";
import { describe, log } from "./logs.js";
import { type OptionTypes, readOptions, SHARED_OPTIONS, type SharedOptions } from "./options.js";

/** The options of a bridge. Turns answer at the URLs in each delivery, unless an API URL is set. */
export interface BridgeOptions extends SharedOptions {
  /** The agents to serve. */
  agents: readonly Agent[];
  /** How long a turn may run before it is cut off, in milliseconds. The default is ten minutes. */
  turnDeadlineMs?: number | undefined;
  /** Acknowledge only once the turn is over, for a host that freezes after the response. Novu waits about 90 s. */
  finishBeforeResponse?: boolean | undefined;
  /** Is given the end of each turn, for a host that stays awake for such a promise, as Next.js's `after` does. */
  waitUntil?: ((turn: Promise<void>) => unknown) | undefined;
  /** The largest delivery to take. The default is 64 MiB, since Novu 3.19.0 repeats inline files in each one. */
  maxDeliveryBytes?: number | undefined;
}

/** A verified event, to put on a queue whole, as JSON. It holds what users wrote, and no secret. */
export interface Delivery {
  /** The same for a delivery and Novu's retries of it, so a queue can drop repeats by it. */
  readonly id: string;
  /** The agent that it is for. */
  readonly agentId: string;
  /** Its conversation, by which a queue can keep turns in order. */
  readonly conversationId: string;
}

/** What `bridge.accept` made of a request. */
export interface Accepted {
  /** Send this once the delivery is safely on the queue. */
  response: BridgeResponse;
  /** The event to run, if the request was one. */
  delivery: Delivery | undefined;
}

/** The options of `bridge.run`. */
export interface RunOptions {
  /** False while the queue will try again: a failure then skips `onError` and Novu's notice. The default is true. */
  finalAttempt?: boolean | undefined;
  /** Cuts the turn off. The call rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The options of `bridge.close`. */
export interface CloseOptions {
  /** How long to wait for the accepted turns, in milliseconds. The default is as long as they take. */
  timeoutMs?: number | undefined;
}

/** A delivery that was acknowledged, and whose turn `bridge.close` had to cut off. */
export interface CutOff {
  /** The agent that it was for. */
  agentId: string;
  /** Its conversation. */
  conversationId: string;
  /** Novu's id of the delivery. */
  deliveryId: string;
}

const BRIDGE_OPTIONS: OptionTypes<BridgeOptions> = {
  agents: "an array",
  turnDeadlineMs: "a number",
  finishBeforeResponse: "true or false",
  waitUntil: "a function",
  maxDeliveryBytes: "a number",
  ...SHARED_OPTIONS,
};
const RUN_OPTIONS: OptionTypes<RunOptions> = { finalAttempt: "true or false", signal: "an AbortSignal" };

/**
 * Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers. It answers at any path.
 *
 * An accepted turn keeps the process alive, and an idle bridge does not.
 */
export class Bridge {
  readonly #core: CoreBridge;
  readonly #agents: readonly Agent[];
  readonly #finishBeforeResponse: boolean;
  readonly #waitUntil: BridgeOptions["waitUntil"];

  /** @throws {NovuError} Of kind `config`, for an option that is missing, unknown or wrong. */
  constructor(options: BridgeOptions) {
    const { agents, turnDeadlineMs, finishBeforeResponse, waitUntil, maxDeliveryBytes, ...forClient } =
      readOptions(options, BRIDGE_OPTIONS);
    const outlines = outline(agents);
    const client = openClient(forClient);
    this.#core = call((core) => new core.Bridge(client, outlines, turnDeadlineMs, maxDeliveryBytes));
    this.#agents = [...options.agents];
    this.#finishBeforeResponse = finishBeforeResponse ?? false;
    this.#waitUntil = waitUntil;
  }

  /** A handler for `node:http` and Express. Mount it before any body parser. It never rejects. */
  readonly nodeHandler = async (request: NodeRequest, response: NodeResponse): Promise<void> => {
    const { status, headers, body } = await this.#respond(request);
    if (response.headersSent) return;
    response.writeHead(status, headers);
    response.end(body);
  };

  /** A handler for hosts of the Fetch API, such as Hono and Next.js. */
  readonly fetch = async (request: Request): Promise<Response> => {
    const response = await this.#respond(request);
    return new Response(response.body, response);
  };

  /**
   * Verifies a request of either kind, and neither runs nor remembers it.
   * @throws {NovuError} Of kind `config`, if a body parser has taken the raw body.
   */
  async accept(request: NodeRequest | Request): Promise<Accepted> {
    const read = await readRequest(request, this.#core.maxDeliveryBytes());
    const [response, delivery] = call(() => this.#core.accept(read));
    return { response, delivery: delivery === null ? undefined : JSON.parse(delivery) };
  }

  /**
   * Verifies a delivery again, its age aside, and runs its turn.
   * @throws What the handler threw, or a {@link NovuError}, so that the queue can try again.
   */
  async run(delivery: Delivery, options: RunOptions = {}): Promise<void> {
    const { finalAttempt = true, signal } = readOptions(options, RUN_OPTIONS);
    const text = JSON.stringify(delivery) ?? "";
    const handling = new Handling(this.#agents);
    await callAsync(
      signal,
      (cancellation) => handling.follow(this.#core.run(text, finalAttempt, cancellation)),
      (failure) => handling.original(failure),
    );
  }

  /**
   * Refuses new deliveries, and waits for the accepted ones.
   * @returns The turns that outlasted `timeoutMs`. They are cut off, and their users get Novu's notice.
   */
  async close(options: CloseOptions = {}): Promise<CutOff[]> {
    const { timeoutMs } = readOptions(options, { timeoutMs: "a number" });
    return JSON.parse(await callAsync(undefined, () => this.#core.close(timeoutMs)));
  }

  async #respond(request: NodeRequest | Request): Promise<BridgeResponse> {
    try {
      const read = await readRequest(request, this.#core.maxDeliveryBytes());
      const [response, dispatch] = call(() => this.#core.receive(read));
      if (dispatch) {
        const turn = new Handling(this.#agents)
          .follow(dispatch)
          .catch((error) => log("error", describe(error)));
        void this.#stayAwakeFor(turn);
        if (this.#finishBeforeResponse) await turn;
      }
      return response;
    } catch (error) {
      const isOurs = error instanceof NovuError;
      const message = isOurs ? error.message : "The request broke off.";
      log(isOurs ? "error" : "warn", isOurs ? message : `${message} ${describe(error)}`);
      return {
        status: 500,
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ message }),
      };
    }
  }

  /** The turn has started, so a hook that fails must not refuse its delivery. */
  async #stayAwakeFor(turn: Promise<void>): Promise<void> {
    try {
      await this.#waitUntil?.call(undefined, turn);
    } catch (error) {
      log("error", `\`waitUntil\` failed, so the host may freeze this turn: ${describe(error)}`);
    }
  }
}
