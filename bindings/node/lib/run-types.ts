// What a model's run takes and gives. The messages are written so that each SDK's own types accept them.

import type { Platform, Subscriber } from "./generated/index.js";
import type { OptionTypes } from "./options.js";

/** An event of the AG-UI protocol, version 1.0, in camelCase. One of an unknown type is ignored. */
export type RunEvent =
  { readonly type: string } | { readonly type: string; readonly [member: string]: unknown };

/** A run's events. A string among them is text, and null adds nothing. */
export type RunEvents =
  | AsyncIterable<RunEvent | string | null | undefined>
  | (Iterable<RunEvent | string | null | undefined> & object);

/** What goes into a model's messages. */
export interface ModelMessageOptions {
  /**
   * How the model gets pictures and PDFs. With `inline`, the default, their bytes are in the messages. With `url`
   * the provider fetches them, by links that last 15 minutes. With `none` it is only told that they were sent.
   */
  files?: "inline" | "url" | "none" | undefined;
  /** The most bytes that the messages may take. The oldest are left out first. The default is 20 MiB. */
  maxBytes?: number | undefined;
}

/** @internal */
export const MODEL_MESSAGE_OPTIONS: OptionTypes<ModelMessageOptions> = {
  files: "a string",
  maxBytes: "a number",
};

/** The messages of each format of `ctx.modelMessages`. */
export interface ModelMessages {
  /** AG-UI 1.0's, the only ones with reasoning and providers' opaque parts. */
  "ag-ui": AgUiMessage[];
  /** Those of OpenAI's Chat Completions, which many other servers take too. */
  openai: OpenAiMessage[];
  /** Those of Anthropic's Messages. */
  anthropic: AnthropicMessage[];
}

/** The input for an agent that speaks the AG-UI protocol, which calls it `RunAgentInput`. */
export interface RunInput {
  /** The conversation's id. */
  threadId: string;
  /** New for each call. */
  runId: string;
  /** AG-UI's version. */
  protocolVersion: string;
  /** The conversation. Each call is followed by its result, except those that `resume` answers. */
  messages: AgUiMessage[];
  /** An answer to each of a paused run's interrupts, if this turn resumes it. */
  resume?: ResumeEntry[];
  /** The state that the last run left, or an empty object. */
  state: unknown;
  /** Always empty. */
  tools: never[];
  /** Always empty. */
  context: never[];
  /** Who is speaking, and where. */
  forwardedProps: {
    novu: {
      agentId: string;
      platform: Platform;
      subscriber: Subscriber | null;
      context: Record<string, unknown> | null;
    };
  };
}

/** How the user answered an interrupt. */
export interface ResumeEntry {
  /** The interrupt's id. */
  interruptId: string;
  /** It is `cancelled` if the user did something else instead. */
  status: "resolved" | "cancelled";
  /** Their decision on a tool call, or their reply to a question. */
  payload?: { approved: boolean } | string;
}

/** Text, in all three formats. */
type TextPart = { type: "text"; text: string };

/** A call in an AG-UI or an OpenAI message. Its `arguments` are JSON, as the model wrote it. */
type FunctionCall = { id: string; type: "function"; function: { name: string; arguments: string } };

/** A piece of an AG-UI message. A file's `value` is its bytes in base64, or its URL. */
export type AgUiPart =
  | TextPart
  | {
      type: "image" | "document";
      source: { type: "data" | "url"; value: string; mimeType: string };
      metadata?: { filename: string };
    };

/** An AG-UI message. An `encryptedValue` is a provider's opaque part, as a run gave it. */
export type AgUiMessage = { id: string; encryptedValue?: string } & (
  | { role: "user"; content: string | AgUiPart[] }
  | { role: "assistant"; content?: string; toolCalls?: (FunctionCall & { encryptedValue?: string })[] }
  | { role: "tool"; toolCallId: string; content: string | AgUiPart[]; error?: string }
  | { role: "reasoning"; content: string }
);

/** A piece of a user's message for OpenAI. */
type OpenAiPart =
  | TextPart
  | { type: "image_url"; image_url: { url: string } }
  | { type: "file"; file: { filename: string; file_data: string } };

/** A message of OpenAI's Chat Completions. */
export type OpenAiMessage =
  | { role: "user"; content: string | OpenAiPart[] }
  | { role: "assistant"; content: string | null; tool_calls?: FunctionCall[] }
  | { role: "tool"; tool_call_id: string; content: string };

/** Where Anthropic finds a file. */
type AnthropicSource<MediaType> =
  { type: "base64"; media_type: MediaType; data: string } | { type: "url"; url: string };

/** A piece of a message for Anthropic. */
type AnthropicBlock =
  | TextPart
  | { type: "image"; source: AnthropicSource<"image/jpeg" | "image/png" | "image/gif" | "image/webp"> }
  | { type: "document"; source: AnthropicSource<"application/pdf"> }
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown> }
  | { type: "tool_result"; tool_use_id: string; content: string; is_error: boolean };

/** A message of Anthropic's Messages. */
export type AnthropicMessage = { role: "user" | "assistant"; content: string | AnthropicBlock[] };
