// What the test kit takes and shows. These are the emulator's own forms, which its reference describes.

import type { Card, ConversationStatus, HumanKind, Platform, Subscriber } from "./generated/index.js";
import type { Logger } from "./logs.js";
import type { Middleware } from "./middleware.js";

/** The options of a test kit. */
export interface TestKitOptions {
  /** Where the conversation is. The default is `slack`. */
  platform?: Platform | undefined;
  /** The user, in place of a made-up one. */
  subscriber?: Subscriber | undefined;
  /** Whether the user is linked to no subscriber. */
  anonymous?: boolean | undefined;
  /** What handlers get as `ctx.context`. */
  context?: object | undefined;
  /** The metadata that the conversation starts with. */
  metadata?: object | undefined;
  /** Whether `ask`, `tell` and the like reach the user. Off by default, as at Novu. */
  humanInteractions?: boolean | undefined;
  /**
   * Whether the server has Novu's newer events API, which `emit`, `toolStarted` and Stop need. On by default,
   * but off for the release `"3.19"`.
   */
  ingest?: boolean | undefined;
  /** How long a turn may run before it fails the test, in milliseconds. The default is 30,000. */
  turnDeadlineMs?: number | undefined;
  /** Which version of Novu's server to imitate. Self-hosted users run `"3.19"`. The default is `"later"`. */
  release?: "3.19" | "later" | undefined;
  /** The conversation's id, of 24 hexadecimal digits. By default each kit has its own. */
  conversationId?: string | undefined;
  /** What a bridge would be given by `use`, in that order. */
  middleware?: readonly Middleware[] | undefined;
  /** Where log lines go. The default is the console, for warnings and errors. */
  logger?: Logger | undefined;
}

/** The options of `kit.say`. */
export interface SayOptions {
  /** The bytes of each file that the user attaches, by its name. Its media type follows from the name. */
  files?: Readonly<Record<string, Uint8Array>> | undefined;
}

/** A file that the user sends. */
export interface UserFile {
  /** Its name. */
  name: string;
  /** Its bytes, in base64. */
  data: string;
  /** Its media type. The default follows from its name. */
  mimeType?: string;
  /** How many seconds its link lasts. The default is 900, and 0 tests expiry. */
  linkSeconds?: number;
}

/**
 * Anything that a user can do. An id that is left out means the newest.
 * An `approvalId` may name an approval that is decided already, as a second click on its card does.
 */
export type UserAction =
  | { type: "say"; text?: string; attachments?: readonly UserFile[] }
  | { type: "click"; target: string; value?: string; messageId?: string }
  | { type: "react"; emoji: string; messageId?: string; remove?: boolean }
  | { type: "edit"; text: string; messageId?: string }
  | { type: "delete"; messageId?: string }
  | { type: "approve" | "deny"; approvalId?: string }
  | { type: "answer"; text: string; requestId?: string }
  | { type: "redeliver" | "stop" };

/** A message as the user sees it now. */
export interface SeenMessage {
  /** The platform's id. */
  id: string;
  /** The `id` that `reply` or `stream` returned for it. */
  clientId: string | null;
  /** Who wrote it. */
  sender: "agent" | "user";
  /** Its text. */
  markdown: string | null;
  /** Its card. */
  card: Card | null;
  /** Its files. */
  files: { filename: string; mimeType: string | null; size: number | null; url: string | null }[];
  /** The names of the emoji on it. */
  reactions: string[];
  /** How often it was edited. */
  edits: number;
  /** The id of the message that it quotes. */
  quotes: string | null;
}

/** A workflow that the agent started. */
export interface SeenTrigger {
  /** The workflow's identifier. */
  workflowId: string;
  /** Who is notified. */
  to: unknown;
  /** The workflow's input. */
  payload: unknown;
}

/** All that Novu knows of a conversation. */
export interface SeenConversation {
  /** Its id. */
  id: string;
  /** Its subscriber. */
  subscriberId: string;
  /** Whether it is open or resolved. */
  status: ConversationStatus;
  /** What the user sees now, their own messages included, oldest first. */
  messages: SeenMessage[];
  /** The typing status, `""` on a platform that shows no text, or null. */
  typing: string | null;
  /** The latest progress card, which shows tool calls as steps. */
  plan: { status: string; steps: { toolCallId: string; name: string; input: unknown }[] } | null;
  /** What the agent has stored. */
  metadata: Record<string, unknown>;
  /** The workflows that the agent has started. */
  triggers: SeenTrigger[];
  /** The requests from `ask`, `tell` and the like that reached the user. */
  humanRequests: {
    requestId: string;
    kind: HumanKind;
    to: string[];
    from: string | null;
    ttlSeconds: number;
  }[];
  /** Novu's record, in order. */
  history: { type: string; [member: string]: unknown }[];
  /** A sentence for each thing that Novu accepted and did not do. */
  dropped: string[];
}
