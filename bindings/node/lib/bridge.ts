import { call, refuse } from "./addon.js";
import type { CoreBridge } from "./addon-types.js";
import { readBridgeOptions } from "./bridge-options.js";
import type { FastifyHost } from "./fastify.js";
import type { BridgeOptions } from "./generated/api/bridge-options.js";
import { Handling } from "./handling.js";
import { type BridgeResponse, type NodeRequest, type NodeResponse, readRequest } from "./hosts.js";
import type { LambdaEvent, LambdaResponse } from "./lambda.js";
import type { Link } from "./link.js";
import { checkMiddleware, type Middleware } from "./middleware.js";
import { forCore, type OptionTypes, readOptions } from "./options.js";
import { Receiver } from "./receiver.js";
import type { BridgeStats } from "./report.js";
import { type Stoppable, stopWithProcess } from "./stopping.js";

/** A verified event, to put on a queue whole, as JSON. It holds what users wrote, and no secret. */
export interface Delivery {
  /** The same for an event and Novu's retries of it, so a queue can drop repeats by it. */
  readonly id: string;
  /** The agent that it is for. */
  readonly agentId: string;
  /** Its conversation, by which a queue can keep turns in order. */
  readonly conversationId: string;
}

/** The result of `bridge.accept`: an event for your job queue, and the response for Novu. */
export interface Accepted {
  /** Send this to Novu once `delivery` is safely on your queue. */
  response: BridgeResponse;
  /** The event to give to `bridge.run`, if the request was one. */
  delivery: Delivery | undefined;
}

/** The options of `bridge.run`. */
export interface RunOptions {
  /**
   * Pass false if your queue will retry. A failure then does not call `onError`, and shows the user nothing.
   * The default is true.
   */
  finalAttempt?: boolean | undefined;
  /** Cancels the handler's turn. The call rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The options of `bridge.close`. */
export interface CloseOptions {
  /**
   * How long to wait for the accepted events, in milliseconds. The default is `shutdownTimeoutMs`, or else as
   * long as they take.
   */
  timeoutMs?: number | undefined;
}

/** An event that the bridge had accepted, and that `bridge.close` cancelled when its time ran out. */
export interface CutOff {
  /** The agent that it was for. */
  agentId: string;
  /** The id of its conversation. */
  conversationId: string;
  /** Novu's id of the event. */
  deliveryId: string;
}

const RUN_OPTIONS: OptionTypes<RunOptions> = { finalAttempt: "true or false", signal: "an AbortSignal" };
const ignore = (): void => {};

/**
 * The HTTP endpoint at which Novu calls your agents. It checks each request's signature, answers Novu at
 * once, and then runs the handler. Handling one event is called a turn. It answers at any path.
 * ```ts
 * const bridge = new Bridge({ agents: [helpdesk] }); // reads NOVU_SECRET_KEY
 * createServer(bridge.nodeHandler).listen(4000);
 * ```
 * A running turn keeps the process alive, and an idle bridge does not. One whose `store` is a database does,
 * until it is closed.
 */
export class Bridge {
  readonly #core: CoreBridge;
  readonly #link: Link;
  readonly #handling: Handling;
  readonly #receiver: Receiver;
  readonly #stoppable: Stoppable;
  #isWatched = false;

  /**
   * Checks the options. Nothing is sent yet.
   * @throws {NovuError} Of kind `config`, for an option that is missing, unknown or wrong.
   */
  constructor(options: BridgeOptions) {
    const [checked, connect] = readBridgeOptions(options);
    this.#handling = new Handling(checked);
    const { link, outlines } = this.#handling;
    const client = connect();
    this.#core = link.call((core) => new core.Bridge(client, outlines, forCore(checked)));
    this.#link = link;
    this.#receiver = new Receiver(this.#core, link, checked, () => this.#onFirstTurn());
    this.#stoppable = {
      stop: () => this.close({ timeoutMs: checked.shutdownTimeoutMs ?? 0 }).catch(ignore),
      stopNow: () => {
        if (link.isIdle) return;
        link.call(() => this.#core.closeNow());
        link.takeLastRecords();
      },
    };
    link.owner = this;
  }

  /** A handler for `node:http`, Express and NestJS. Mount it before any body parser. It never rejects. */
  readonly nodeHandler = async (request: NodeRequest, response: NodeResponse): Promise<void> => {
    const { status, headers, body } = await this.#receiver.respond(request);
    if (response.headersSent) return;
    response.writeHead(status, headers);
    response.end(body);
  };

  /**
   * A handler for hosts of the Fetch API, such as Hono, Next.js, Bun and Deno.
   * @param host Whatever else the host passes. An object with a `waitUntil` is given the turn's end.
   */
  readonly fetch = async (request: Request, ...host: unknown[]): Promise<Response> => {
    const response = await this.#receiver.respond(request, host);
    return new Response(response.body || null, response);
  };

  /** A plugin, as in `app.register(bridge.fastify, { prefix: "/api/novu" })`. Closing the app closes the bridge. */
  readonly fastify = async (app: FastifyHost): Promise<void> => {
    const { mountOnFastify }: typeof import("./fastify.js") = require("./fastify.js");
    mountOnFastify(
      app,
      (request) => this.#receiver.respond(request),
      () => this.close(),
    );
  };

  /** A handler for AWS Lambda, behind API Gateway or a function URL. It finishes the turn before it answers. */
  readonly lambdaHandler = async (event: LambdaEvent): Promise<LambdaResponse> => {
    const { fromLambda }: typeof import("./lambda.js") = require("./lambda.js");
    const { status, headers, body } = await this.#receiver.finishAndRespond(fromLambda(event));
    return { statusCode: status, headers, body };
  };

  /** Runs `middleware` around the handlers of later turns, inside any that was added before. */
  use(middleware: Middleware): this {
    this.#handling.middleware = [...this.#handling.middleware, checkMiddleware(middleware)];
    return this;
  }

  /** What the bridge is doing in this process. It asks no database, so it suits a gauge or a readiness probe. */
  stats(): BridgeStats {
    return JSON.parse(call(() => this.#core.stats()));
  }

  /**
   * Checks a request's signature, and gives its event for your own job queue. Pass that to `run` later. It
   * does not detect repeats, so use the event's `id` as the job's id.
   * @throws {NovuError} Of kind `config`, if a body parser has taken the raw body.
   */
  async accept(request: NodeRequest | Request): Promise<Accepted> {
    const read = await readRequest(request, this.#core);
    const [response, delivery] = this.#link.call(() => this.#core.accept(read));
    return { response, delivery: delivery === null ? undefined : JSON.parse(delivery) };
  }

  /**
   * Handles an event that `accept` gave. Its signature is checked again, but not its age.
   * @throws What the handler threw, or a {@link NovuError}, so that the queue can try again.
   */
  async run(delivery: Delivery, options: RunOptions = {}): Promise<void> {
    const { finalAttempt = true, signal } = readOptions(options, RUN_OPTIONS);
    const text = JSON.stringify(delivery) ?? "";
    const work = this.#link.work(signal);
    const start = () => this.#link.follow(work, this.#core.run(work.core, text, finalAttempt));
    // The turn may be waiting behind others, so an abort does not wait for its end.
    await work.wait(signal, start, true);
  }

  /**
   * Opens the `store` database, and handles its waiting events until `close`. A first request does the same,
   * so only a worker with no web server needs this.
   * @throws {NovuError} Of kind `unavailable`, after which the bridge goes on trying, or `config`, which
   * closes it.
   */
  async start(): Promise<void> {
    this.#watchProcess();
    await this.#link.perform(undefined, (work) => this.#core.start(work));
  }

  /** Erases all that the `store` has of a conversation, including its waiting and running events. */
  async forget(conversationId: string): Promise<void> {
    if (typeof conversationId !== "string") refuse("wrong-type", "conversationId", "must be a string");
    await this.#link.perform(undefined, (work) => this.#core.forget(work, conversationId));
  }

  /**
   * Refuses new events, and waits for the accepted ones.
   * @returns Those that outlasted `timeoutMs`. They are cancelled, and their users see Novu's error message.
   * If the `store` is a database, they see none, and the unfinished events stay there for another process.
   */
  async close(options: CloseOptions = {}): Promise<CutOff[]> {
    const { timeoutMs } = readOptions(options, { timeoutMs: "a number" });
    return await this.#link.perform(undefined, (work) => this.#core.close(work, timeoutMs));
  }

  #onFirstTurn(): void {
    this.#watchProcess();
    // Only a child process can be a cluster's worker, and the module is slow to load.
    if (!process.connected) return;
    void import("node:cluster").then(({ default: cluster }) => {
      if (cluster.isWorker)
        this.#link.call(() => this.#core.noteSeveralWorkers("this is a cluster's worker"));
    }, ignore);
  }

  #watchProcess(): void {
    if (!this.#isWatched) stopWithProcess(this.#stoppable);
    this.#isWatched = true;
  }
}
