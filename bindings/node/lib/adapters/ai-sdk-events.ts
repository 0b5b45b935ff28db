// The AI SDK's stream as AG-UI's events.

import { randomUUID } from "node:crypto";
import type * as ai from "ai" with { "resolution-mode": "import" };
import { approval, type Interrupt, type Item, text, toolCall, toolResult } from "./ag-ui.js";
import {
  CALL,
  type KeptCall,
  MODEL_OUTPUT,
  type Provided,
  REASONING,
  TEXT,
  type TextBlock,
} from "./ai-sdk-messages.js";

type Part = ai.TextStreamPart<ai.ToolSet>;

export interface StreamResult {
  stream: AsyncIterable<Part>;
  /** A result that retains nothing lacks them. */
  responseMessages?: PromiseLike<ai.ModelMessage[]>;
}

const asText = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value ?? null);

export class Translator {
  readonly interrupts: Interrupt[] = [];
  /** The message that text goes to. A step, reasoning or a result ends it. */
  #message: { id: string; blocks: TextBlock[] } | undefined;
  #block: TextBlock = { length: 0 };
  readonly #reasoning = new Map<string, Provided & { text: string }>();
  readonly #calls = new Map<string, KeptCall>();
  readonly #results = new Map<string, { messageId: string; content: string }>();

  get hasCalls(): boolean {
    return this.interrupts.length > 0 || this.#results.size > 0;
  }

  write(part: Extract<Part, { type: "text-delta" }>): Item {
    this.#block.length += part.text.length;
    if (part.providerMetadata) this.#block.providerOptions = part.providerMetadata;
    if (this.#message || !part.text) return part.text;
    this.#message = { id: randomUUID(), blocks: [] };
    return text(this.#message.id, part.text);
  }

  *take(part: Part): Generator<Item> {
    switch (part.type) {
      case "text-start":
        this.#block = { length: 0, providerOptions: part.providerMetadata };
        break;
      case "text-end":
        if (part.providerMetadata) this.#block.providerOptions = part.providerMetadata;
        if (this.#block.length > 0 || this.#block.providerOptions) this.#message?.blocks.push(this.#block);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        yield* this.#reason(part);
        break;
      case "finish-step":
        yield* this.#endMessage();
        break;
      case "tool-call": {
        const kept = { providerOptions: part.providerMetadata, providerExecuted: part.providerExecuted };
        this.#calls.set(part.toolCallId, kept);
        yield* toolCall(
          part.toolCallId,
          part.toolName,
          part.invalid && typeof part.input !== "object" ? {} : part.input,
        );
        if (kept.providerOptions || kept.providerExecuted) yield CALL.event(part.toolCallId, kept);
        break;
      }
      case "tool-approval-request": {
        if (part.isAutomatic) break;
        const { toolCall, ...request } = part;
        this.interrupts.push(approval(toolCall.toolCallId));
        yield this.#keepRequest({ ...request, toolCallId: toolCall.toolCallId });
        break;
      }
      case "tool-result": {
        if (part.preliminary) break;
        const result = { messageId: randomUUID(), content: asText(part.output) };
        this.#results.set(part.toolCallId, result);
        yield toolResult(part.toolCallId, result.content, false, result.messageId);
        if (part.providerExecuted) yield* this.#endMessage();
        break;
      }
      case "tool-error":
        yield toolResult(
          part.toolCallId,
          part.error instanceof Error ? part.error.message : asText(part.error),
          true,
        );
        break;
      case "tool-output-denied":
        yield toolResult(part.toolCallId, "This call was denied, so it did not run.", false);
        break;
      case "error":
        throw part.error;
      case "abort":
        throw new DOMException(part.reason ?? "The model's run was aborted.", "AbortError");
    }
  }

  /** Keeps what only the AI SDK's own messages tell: a call's input before its schema, and `toModelOutput`. */
  *conclude(messages: ai.ModelMessage[]): Generator<Item> {
    const parts = messages.flatMap<Exclude<ai.ModelMessage["content"], string>[number]>(({ content }) =>
      typeof content === "string" ? [] : content,
    );
    for (const part of parts.reverse()) {
      if (part.type === "tool-approval-request" && "inputSchemaInput" in part) yield this.#keepRequest(part);
      if (part.type !== "tool-result") continue;
      const [result, given] = [this.#results.get(part.toolCallId), outputText(part.output)];
      // Models reuse ids, and only an id's last result is known here.
      this.#results.delete(part.toolCallId);
      if (result && given !== result.content) yield MODEL_OUTPUT.event(result.messageId, given);
    }
  }

  /** The user never sees reasoning, so it is told whole, at its end. */
  *#reason(part: Extract<Part, { type: `reasoning-${"start" | "delta" | "end"}` }>): Generator<Item> {
    const reasoning = this.#reasoning.get(part.id) ?? { text: "" };
    this.#reasoning.set(part.id, reasoning);
    if (part.providerMetadata) reasoning.providerOptions = part.providerMetadata;
    if (part.type === "reasoning-delta") reasoning.text += part.text;
    if (part.type !== "reasoning-end") return;
    this.#reasoning.delete(part.id);
    yield* this.#endMessage();
    const [messageId, { providerOptions }] = [randomUUID(), reasoning];
    yield { type: "REASONING_MESSAGE_CHUNK", messageId, delta: reasoning.text };
    if (providerOptions) yield REASONING.event(messageId, { providerOptions });
  }

  *#endMessage(): Generator<Item> {
    const message = this.#message;
    this.#message = undefined;
    if (message?.blocks.some((block) => block.providerOptions)) yield TEXT.event(message.id, message.blocks);
  }

  #keepRequest(request: ai.ToolApprovalRequest): Item {
    return CALL.event(request.toolCallId, { ...this.#calls.get(request.toolCallId), request });
  }
}

function outputText(output: ai.ToolResultPart["output"]): string {
  if (output.type !== "content") return asText("value" in output ? output.value : output.reason);
  return output.value.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}
