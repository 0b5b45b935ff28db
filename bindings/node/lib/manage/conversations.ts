import type { CoreClient } from "../addon.js";
import type {
  Activity,
  ConversationFilter,
  ConversationRecord,
  ConversationUpdate,
} from "../generated/index.js";
import { Caller, type ListOptions, type ManageOptions } from "./caller.js";

/** The conversations of an environment. Novu's community edition does not have these routes. */
export class Conversations {
  readonly #core: Caller;

  /** @internal */
  constructor(client: CoreClient) {
    this.#core = new Caller(client);
  }

  /** The conversations that fit `filter`, newest first. */
  list(filter?: ConversationFilter, options?: ListOptions): AsyncIterable<ConversationRecord> {
    return this.#core.list("conversations.list", { filter }, options);
  }

  /** One conversation, by its `conv_…` identifier. */
  get(identifier: string, options?: ManageOptions): Promise<ConversationRecord> {
    return this.#core.call("conversations.get", { identifier }, options);
  }

  /** A conversation's timeline, oldest first, by its `conv_…` identifier. */
  activities(identifier: string, options?: ListOptions): AsyncIterable<Activity> {
    return this.#core.list("conversations.activities", { identifier }, options);
  }

  /** Changes a conversation's status, title or metadata. Needs `bearerToken`. */
  update(
    identifier: string,
    update: ConversationUpdate,
    options?: ManageOptions,
  ): Promise<ConversationRecord> {
    return this.#core.call("conversations.update", { identifier, update }, options);
  }

  /** Deletes a conversation and its timeline. Needs `bearerToken`. */
  delete(identifier: string, options?: ManageOptions): Promise<void> {
    return this.#core.call("conversations.delete", { identifier }, options);
  }
}
