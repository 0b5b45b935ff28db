// A support agent on the AI SDK. It looks orders up, and asks the user before it refunds one.

import { createServer } from "node:http";
import { anthropic } from "@ai-sdk/anthropic";
import { isStepCount, ToolLoopAgent, tool } from "ai";
import { agent, Bridge } from "novu-agents";
import { runner } from "novu-agents/ai-sdk";
import { z } from "zod";
import { listen, lookUp, refund } from "./shop.js";

const inputSchema = z.object({ order: z.number() });
const brain = new ToolLoopAgent({
  model: anthropic("claude-sonnet-4-6"),
  instructions: "You help a shop's customers with their orders.",
  tools: {
    lookup: tool({ description: "Finds an order", inputSchema, execute: ({ order }) => lookUp(order) }),
    refund: tool({ description: "Refunds an order", inputSchema, execute: ({ order }) => refund(order) }),
  },
  toolApproval: { refund: "user-approval" },
  stopWhen: isStepCount(10),
});

const helpdesk = agent("helpdesk", { onRun: runner((settings) => brain.stream(settings)) });
listen(createServer(new Bridge({ agents: [helpdesk] }).nodeHandler));
