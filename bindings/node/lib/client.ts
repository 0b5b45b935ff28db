import type { CoreClient, TokenAnswer } from "./addon.js";
import { call, callAsync } from "./call.js";
import type { ChatCredentials, ChatCredentialsOptions } from "./chat.js";
import type { ConversationRef, SentMessage } from "./generated/index.js";
import { type LongStrings, toJsonText, toText } from "./json.js";
import { logTo } from "./logs.js";
import type { Agents } from "./manage/agents.js";
import type { Conversations } from "./manage/conversations.js";
import type { Skills } from "./manage/skills.js";
import { type CallOptions, type ClientOptions, readCallOptions, readClientOptions } from "./options.js";
import { runOwnTurn, type TurnOptions } from "./own-turn.js";
import type { ReplyRequest } from "./request.js";
import type { Turn } from "./turn.js";

/** Checks a client's options, and makes the core's client of them. */
export function openClient(options: ClientOptions): CoreClient {
  const checked = readClientOptions(options);
  const { bearerToken, ...others } = checked;
  const host = `node/${process.versions.node}`;
  const client = call((core) =>
    typeof bearerToken === "function"
      ? new core.Client(others, host, askFor.bind(undefined, bearerToken))
      : new core.Client(checked, host),
  );
  logTo(checked.logger);
  return client;
}

async function askFor(provider: () => unknown): Promise<TokenAnswer> {
  try {
    const token = await provider();
    if (typeof token === "string") return [true, token];
    return [false, `it returned ${token === null ? "null" : typeof token}, and not a string`];
  } catch (thrown) {
    const message = (thrown as Error | undefined)?.message ?? thrown;
    return [false, typeof message === "string" ? message : "it threw something other than an error"];
  }
}

/** Loads on first use, which keeps a program's start quick. */
function management(): typeof import("./manage/index.js") {
  return require("./manage/index.js");
}

/** A client of one Novu environment. Make one and share it: it pools connections and needs no closing. */
export class Client {
  /** The API URL that the client settled on. */
  readonly apiUrl: string;
  readonly #core: CoreClient;
  #agents: Agents | undefined;
  #conversations: Conversations | undefined;
  #skills: Skills | undefined;

  /**
   * Checks the options. Nothing is sent until the first call.
   * @throws {NovuError} Of kind `config`, for an option that is missing, unknown or wrong.
   */
  constructor(options: ClientOptions = {}) {
    this.#core = openClient(options);
    this.apiUrl = this.#core.apiUrl();
  }

  /** Creates, changes and links agents, managed ones included. */
  get agents(): Agents {
    this.#agents ??= new (management().Agents)(this.#core);
    return this.#agents;
  }

  /** Reads, changes and deletes conversations. */
  get conversations(): Conversations {
    this.#conversations ??= new (management().Conversations)(this.#core);
    return this.#conversations;
  }

  /** Uploads skills for managed agents. */
  get skills(): Skills {
    this.#skills ??= new (management().Skills)(this.#core);
    return this.#skills;
  }

  /**
   * What an app needs to chat with an agent as this subscriber, and nothing else. Nothing is sent.
   * @throws {NovuError} Of kind `validation` for a wrong id or context, and `config` without a secret key.
   */
  chatCredentials(
    agentId: string,
    subscriberId: string,
    options: ChatCredentialsOptions = {},
  ): ChatCredentials {
    return management().mintCredentials(this.#core, agentId, subscriberId, options);
  }

  /**
   * Runs `body` as a turn in a conversation.
   *
   * When `body` returns, what it queued is sent. When it throws, what it queued is dropped, and the
   * user is shown nothing.
   * @returns What `body` returned.
   * @throws What `body` threw, or a {@link NovuError} whose `failedEffects` nobody was waiting for.
   */
  turn<T>(
    conversation: ConversationRef,
    body: (turn: Turn) => T,
    options: TurnOptions = {},
  ): Promise<Awaited<T>> {
    return runOwnTurn(this.#core, conversation, body, options);
  }

  /**
   * Checks a request and sends it to the reply route.
   * @returns The message, if one was posted or edited.
   * @throws {NovuError} Whose `outcome` says whether the request took effect all the same.
   */
  async sendReply(
    agentId: string,
    request: ReplyRequest,
    options?: CallOptions,
  ): Promise<SentMessage | undefined> {
    const checked = readCallOptions(options);
    const id = toText("agentId", agentId);
    const longStrings: LongStrings = [];
    const body = toJsonText(request, longStrings);
    const sent = await callAsync(checked?.signal, (cancellation) =>
      this.#core.sendReply(id, body, checked, cancellation, longStrings.length > 0 ? longStrings : undefined),
    );
    return sent === null ? undefined : JSON.parse(sent);
  }

  /**
   * Calls a route that this client has no method for. Only a `GET` is taken to be safe to repeat.
   * @param method `GET`, `POST`, `PUT`, `PATCH` or `DELETE`.
   * @param path Starts with `/v1/`, and may have a query.
   * @param json The body, if any. No rule but those on size and depth applies to it.
   * @returns The response's whole JSON.
   * @throws {NovuError} Whose `outcome` says whether the request took effect all the same.
   */
  async rawRequest(method: string, path: string, json?: unknown, options?: CallOptions): Promise<unknown> {
    const checked = readCallOptions(options);
    const verb = toText("method", method);
    const route = toText("path", path);
    const body = json === undefined ? undefined : toJsonText(json);
    const response = await callAsync(checked?.signal, (cancellation) =>
      this.#core.rawRequest(verb, route, body, checked, cancellation),
    );
    return JSON.parse(response);
  }
}
