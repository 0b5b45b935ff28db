// A scripted model, for the tests and for trying the agent with no key.

import { randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { findOrder } from "./shop.js";

function respond(last: BaseMessage | undefined): AIMessage {
  if (last?.type === "tool") return new AIMessage(last.text);
  const order = findOrder(last?.text ?? "");
  if (order === undefined) {
    return new AIMessage("Which order should I refund? I only follow a script until you set MODEL.");
  }
  return new AIMessage({ content: "", tool_calls: [{ id: randomUUID(), name: "refund", args: { order } }] });
}

export class StandIn extends BaseChatModel {
  _llmType(): string {
    return "stand-in";
  }

  override bindTools(): this {
    return this;
  }

  async _generate(messages: BaseMessage[]): Promise<ChatResult> {
    const message = respond(messages.at(-1));
    return { generations: [{ message, text: message.text }] };
  }
}
