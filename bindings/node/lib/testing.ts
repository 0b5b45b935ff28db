// `novu-agents/testing`.

import { types } from "node:util";
import { addon, call } from "./addon.js";
import type { CoreTestKit } from "./addon-types.js";
import type { Agent } from "./agent.js";
import { Client } from "./client.js";
import { kitRefusal } from "./errors.js";
import type { ConversationRef, ConversationStatus } from "./generated/index.js";
import { Handling } from "./handling.js";
import { toJsonText } from "./json.js";
import type { Logger } from "./logs.js";
import { checkMiddleware } from "./middleware.js";
import { type OptionTypes, readOptions } from "./options.js";
import type {
  SayOptions,
  SeenConversation,
  SeenMessage,
  SeenTrigger,
  TestKitOptions,
  UserAction,
} from "./testing-types.js";
import type { Work } from "./work.js";

export type * from "./testing-types.js";

const KIT_OPTIONS: OptionTypes<TestKitOptions> = {
  platform: "a string",
  subscriber: "an object",
  anonymous: "true or false",
  context: "an object",
  metadata: "an object",
  humanInteractions: "true or false",
  ingest: "true or false",
  turnDeadlineMs: "a number",
  release: "a string",
  conversationId: "a string",
  middleware: "an array",
  logger: "an object with `error` and `warn`",
};

/**
 * Plays a user who talks to your agent, through an emulator of Novu in this process.
 * ```ts
 * const kit = await TestKit.start([helpdesk]);
 * const [reply] = await kit.say("hello");
 * assert.equal(reply?.markdown, "You said hello");
 * await kit.close();
 * ```
 * Each action waits for its handler, and for any `onResolve` that it caused, and gives the messages that the
 * agent added. If a handler throws, so does the action, whether or not `onError` answered.
 */
export class TestKit {
  /** A client of the emulator. */
  readonly client: Client;
  /** Names the conversation, for `client.turn`. */
  readonly conversationRef: ConversationRef;
  readonly #core: CoreTestKit;
  readonly #work: Work;
  readonly #secretKey: string;

  private constructor(core: CoreTestKit, work: Work, logger: Logger | undefined) {
    const { url, secretKey, conversationRef } = JSON.parse(core.connection());
    this.client = new Client({ apiUrl: url, secretKey, logger });
    this.conversationRef = conversationRef;
    this.#core = core;
    this.#work = work;
    this.#secretKey = secretKey;
  }

  /** Opens a conversation with the first of these agents. An idle kit does not keep the process alive. */
  static async start(agents: readonly Agent[], options: TestKitOptions = {}): Promise<TestKit> {
    const { turnDeadlineMs, middleware = [], logger, ...others } = readOptions(options, KIT_OPTIONS);
    const handling = new Handling({ agents, logger });
    handling.middleware = middleware.map(checkMiddleware);
    const { link, outlines } = handling;
    const text = toJsonText({ ...others, turnDeadlineSeconds: turnDeadlineMs && turnDeadlineMs / 1000 });
    const work = link.work();
    const start = () => addon().startTestKit(work.core, outlines, text, (steps) => link.take(steps));
    const kit = new TestKit(await work.wait(undefined, start), work, logger);
    void link.follow(work, false);
    return kit;
  }

  /** Sends a message as the user, with any files, and gives the agent's new messages. */
  async say(text: string, options: SayOptions = {}): Promise<SeenMessage[]> {
    const { files = {} } = readOptions(options, { files: "an object" });
    const attachments = Object.entries(files).map(([name, bytes]) => {
      if (!types.isUint8Array(bytes))
        throw kitRefusal('`files` holds bytes by name, as in `{ "a.png": buffer }`');
      return { name, data: Buffer.from(bytes).toString("base64") };
    });
    return await this.act({ type: "say", text, attachments });
  }

  /** Clicks the newest button with this action id or label, or picks the option with this label. */
  click(target: string): Promise<SeenMessage[]> {
    return this.act({ type: "click", target });
  }

  /** Puts an emoji, such as `thumbs_up`, on the agent's newest message. */
  react(emoji: string): Promise<SeenMessage[]> {
    return this.act({ type: "react", emoji });
  }

  /** Approves the newest pending tool call. */
  approve(): Promise<SeenMessage[]> {
    return this.act({ type: "approve" });
  }

  /** Denies the newest pending tool call. */
  deny(): Promise<SeenMessage[]> {
    return this.act({ type: "deny" });
  }

  /** Does anything else that a user can: attach a file, edit a message, answer a request, press Stop. */
  async act(action: UserAction): Promise<SeenMessage[]> {
    const text = toJsonText(action);
    return JSON.parse(await this.#work.wait(undefined, () => this.#core.act(text)));
  }

  /** All that Novu knows of the conversation now. */
  get conversation(): SeenConversation {
    return JSON.parse(call(() => this.#core.conversation()));
  }

  /** What the user sees now, their own messages included, oldest first. */
  get messages(): SeenMessage[] {
    return this.conversation.messages;
  }

  /** The conversation's metadata. */
  get metadata(): Record<string, unknown> {
    return this.conversation.metadata;
  }

  /** The workflows that the agent has started. */
  get triggers(): SeenTrigger[] {
    return this.conversation.triggers;
  }

  /** Whether the conversation is open or resolved. */
  get status(): ConversationStatus {
    return this.conversation.status;
  }

  /** Steers the emulator: `POST /faults` makes a request fail, and `GET /requests` lists them. */
  async control(method: string, path: string, json?: unknown): Promise<unknown> {
    const response = await fetch(`${this.client.apiUrl}/_emulator${path}`, {
      method,
      headers: { authorization: `ApiKey ${this.#secretKey}`, "content-type": "application/json" },
      body: json === undefined ? null : toJsonText(json),
    });
    const answer = await response.json();
    if (!response.ok) throw kitRefusal((answer as Error).message);
    return answer;
  }

  /** Cancels any handler that is still running, and stops the emulator. */
  close(): Promise<void> {
    return this.#work.wait(undefined, () => this.#core.close());
  }
}
