// An agent on LangChain. It needs no checkpointer.

import { createAgent as createBrain, humanInTheLoopMiddleware, tool } from "langchain";
import { type Agent, agent } from "novu-agents";
import { runner } from "novu-agents/langchain";
import { z } from "zod";
import { refund } from "./shop.js";
import { StandIn } from "./stand-in.js";

export function createAgent(): Agent {
  const refundTool = tool(({ order }: { order: number }) => refund(order), {
    name: "refund",
    description: "Refunds an order",
    schema: z.object({ order: z.number() }),
  });
  const brain = createBrain({
    model: process.env.MODEL || new StandIn({}),
    systemPrompt: "You help the customers of a shop. Be brief.",
    tools: [refundTool],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
  });
  return agent("my-agent", { onRun: runner(brain) });
}
