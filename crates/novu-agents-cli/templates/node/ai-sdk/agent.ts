// An agent on the Vercel AI SDK.

import { openai } from "@ai-sdk/openai";
import { isStepCount, ToolLoopAgent, tool } from "ai";
import { type Agent, agent } from "novu-agents";
import { runner } from "novu-agents/ai-sdk";
import { z } from "zod";
import { refund } from "./shop.js";
import { standIn } from "./stand-in.js";

export function createAgent(): Agent {
  const brain = new ToolLoopAgent({
    model: process.env.MODEL ? openai(process.env.MODEL) : standIn(),
    instructions: "You help the customers of a shop. Be brief.",
    tools: {
      refund: tool({
        description: "Refunds an order",
        inputSchema: z.object({ order: z.number() }),
        execute: ({ order }) => refund(order),
      }),
    },
    toolApproval: { refund: "user-approval" },
    stopWhen: isStepCount(10),
  });
  return agent("my-agent", { onRun: runner((settings) => brain.stream(settings)) });
}
