import { call } from "./addon.js";
import type { CoreClient } from "./addon-types.js";
import { toJsonText } from "./json.js";
import { readOptions } from "./options.js";

/** For each type of context, such as `tenant`, an id or `{ id, data }`. */
export type ChatContext = Record<string, string | { id: string; data?: object | undefined }>;

/** The options of `chatCredentials`. */
export interface ChatCredentialsOptions {
  /** What the chat is about, as in `{ tenant: "acme" }`. */
  context?: ChatContext | undefined;
}

/**
 * What your app needs for one user to chat with one agent. Hand it to the app as JSON. The hashes never
 * expire, so keep them as you would the user's password. `console.log` leaves them out.
 */
export interface ChatCredentials {
  /** The agent's identifier. */
  agentId: string;
  /** Your id for the person. */
  subscriberId: string;
  /** Needed when HMAC is on for the in-app integration. */
  subscriberHash: string;
  /** Needed when HMAC is on for the web chat integration. */
  agentHash: string;
  /** The context that was given. */
  context?: ChatContext;
  /** Needed with a context, when HMAC is on for the in-app integration. */
  contextHash?: string;
}

export function mintCredentials(
  client: CoreClient,
  agentId: string,
  subscriberId: string,
  options: ChatCredentialsOptions,
): ChatCredentials {
  const args = toJsonText({ agentId, subscriberId, ...readOptions(options, { context: "an object" }) });
  const credentials: ChatCredentials = JSON.parse(call(() => client.chatCredentials(args)));
  const { subscriberHash, agentHash, contextHash, ...shown } = credentials;
  return Object.defineProperty(credentials, Symbol.for("nodejs.util.inspect.custom"), { value: () => shown });
}
