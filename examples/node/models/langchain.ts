// A support agent on LangChain. It looks orders up, and asks the user before it refunds one.

import { createServer } from "node:http";
import { ChatAnthropic } from "@langchain/anthropic";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { agent, Bridge } from "novu-agents";
import { runner } from "novu-agents/langchain";
import { z } from "zod";
import { listen, lookUp, refund } from "./shop.js";

const schema = z.object({ order: z.number() });
type Input = z.infer<typeof schema>;
const brain = createAgent({
  model: new ChatAnthropic({ model: "claude-sonnet-4-6" }),
  systemPrompt: "You help a shop's customers with their orders.",
  tools: [
    tool(({ order }: Input) => lookUp(order), { name: "lookup", description: "Finds an order", schema }),
    tool(({ order }: Input) => refund(order), { name: "refund", description: "Refunds an order", schema }),
  ],
  middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
});

const helpdesk = agent("helpdesk", { onRun: runner(brain) });
listen(createServer(new Bridge({ agents: [helpdesk] }).nodeHandler));
