import type { CoreClient, LongStrings } from "./addon-types.js";
import type { ChatCredentials, ChatCredentialsOptions } from "./chat.js";
import { connect } from "./connect.js";
import type { Agents, Conversations, management, Skills } from "./generated/api/manage.js";
import { CLIENT_OPTIONS, type ClientOptions, type TurnOptions } from "./generated/api/options.js";
import type { Turn } from "./generated/api/turn.js";
import type { ConversationRef, SentMessage } from "./generated/index.js";
import { toJsonText, toText } from "./json.js";
import { Link } from "./link.js";
import type { Logger } from "./logs.js";
import { CALL_OPTIONS, type CallOptions, NO_OPTIONS, readOptions } from "./options.js";
import { runOwnTurn } from "./own-turn.js";
import type { ReplyRequest } from "./request.js";

const orUndefined = <T>(value: T | null): T | undefined => value ?? undefined;

/**
 * Writes to conversations and manages agents, in one Novu environment. Make one and share it: it pools
 * connections and needs no closing.
 * ```ts
 * const client = new Client(); // reads NOVU_SECRET_KEY
 * await client.turn({ agentId: "helpdesk", conversationId }, async (turn) => {
 *   await turn.reply("Your parcel has shipped.");
 * });
 * ```
 */
export class Client {
  /** The URL of Novu's API that this client uses. */
  readonly apiUrl: string;
  readonly #core: CoreClient;
  readonly #link: Link;
  readonly #logger: Logger | undefined;
  #groups: ReturnType<typeof management> | undefined;

  /**
   * Checks the options. Nothing is sent until the first call.
   * @throws {NovuError} Of kind `config`, for an option that is missing, unknown or wrong.
   */
  constructor(options: ClientOptions = {}) {
    const checked = readOptions(options, CLIENT_OPTIONS);
    this.#core = connect(checked);
    this.#link = new Link(checked.logger);
    this.#logger = checked.logger;
    this.apiUrl = this.#core.apiUrl();
  }

  /** @internal */
  static partsOf(client: object): { core: CoreClient; logger: Logger | undefined } | undefined {
    return #core in client ? { core: client.#core, logger: client.#logger } : undefined;
  }

  /** Creates, changes and links agents, managed ones included. */
  get agents(): Agents {
    return this.#management().agents;
  }

  /** Reads, changes and deletes conversations. */
  get conversations(): Conversations {
    return this.#management().conversations;
  }

  /** Uploads skills for managed agents. */
  get skills(): Skills {
    return this.#management().skills;
  }

  /**
   * Makes the credentials with which your app chats with an agent as this subscriber. Nothing is sent.
   * @throws {NovuError} Of kind `validation` for a wrong id or context, and `config` without a secret key.
   */
  chatCredentials(
    agentId: string,
    subscriberId: string,
    options: ChatCredentialsOptions = {},
  ): ChatCredentials {
    const { mintCredentials }: typeof import("./chat.js") = require("./chat.js");
    return mintCredentials(this.#core, agentId, subscriberId, options);
  }

  /**
   * Lets `body` speak in a conversation, through the turn that it is given.
   *
   * Calls that return no promise, such as `trigger`, are queued. When `body` returns, any that remain are
   * sent. When it throws, they are dropped, and the user is shown no error.
   * @returns What `body` returned.
   * @throws What `body` threw, or a {@link NovuError} whose `failedEffects` lists the calls that failed
   * unawaited.
   */
  turn<T>(
    conversation: ConversationRef,
    body: (turn: Turn) => T,
    options: TurnOptions = NO_OPTIONS,
  ): Promise<Awaited<T>> {
    return runOwnTurn(this.#core, this.#link, conversation, body, options);
  }

  /**
   * Checks one request and sends it to Novu's reply endpoint. For most uses, `turn` is simpler.
   * @returns The message, if one was posted or edited.
   * @throws {NovuError} Whose `outcome` says whether the request took effect all the same.
   */
  async sendReply(
    agentId: string,
    request: ReplyRequest,
    options: CallOptions = NO_OPTIONS,
  ): Promise<SentMessage | undefined> {
    const { signal, idempotencyKey, timeoutMs } = readOptions(options, CALL_OPTIONS);
    const id = toText("agentId", agentId);
    const longStrings: LongStrings = [];
    const body = toJsonText(request, longStrings);
    const sent = this.#link.perform<SentMessage | null>(signal, (work) =>
      this.#core.sendReply(work, id, body, longStrings, [idempotencyKey, timeoutMs]),
    );
    return sent.then(orUndefined);
  }

  /**
   * Calls an endpoint of Novu's API that has no method here. Only a `GET` is taken to be safe to repeat.
   * @param method `GET`, `POST`, `PUT`, `PATCH` or `DELETE`.
   * @param path Starts with `/v1/`, and may have a query.
   * @param json The body, if any. Only its size and depth are checked.
   * @returns The response's whole JSON.
   * @throws {NovuError} Whose `outcome` says whether the request took effect all the same.
   */
  async rawRequest(
    method: string,
    path: string,
    json?: unknown,
    options: CallOptions = NO_OPTIONS,
  ): Promise<unknown> {
    const { signal, idempotencyKey, timeoutMs } = readOptions(options, CALL_OPTIONS);
    const verb = toText("method", method);
    const route = toText("path", path);
    const body = json === undefined ? undefined : toJsonText(json);
    return await this.#link.perform(signal, (work) =>
      this.#core.rawRequest(work, verb, route, body, [idempotencyKey, timeoutMs]),
    );
  }

  /** Loads on first use, which keeps a program's start quick. */
  #management(): ReturnType<typeof management> {
    const groups: typeof import("./generated/api/manage.js") = require("./generated/api/manage.js");
    this.#groups ??= groups.management(this.#core, this.#link);
    return this.#groups;
  }
}
