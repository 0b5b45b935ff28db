// An agent with no model: its handlers decide what to say.

import { type Agent, agent } from "novu-agents";
import { findOrder, refund } from "./shop.js";

export function createAgent(): Agent {
  return agent("my-agent", {
    async onMessage(ctx) {
      const order = findOrder(ctx.message.text);
      if (order === undefined) return "Which order should I refund?";
      await ctx.requestToolApproval({ id: `refund-${order}`, name: "refund", input: { order } });
    },

    // Runs once for each approval, however often the user clicks.
    async onToolApproval(ctx) {
      if (!ctx.decision.approved) return "I have not refunded it.";
      const order = ctx.decision.toolCall.input?.order;
      if (typeof order !== "number") throw new Error("the approved call names no order");
      // After a crash the handler runs again, and `once` keeps it from refunding again.
      return await ctx.once("refund", () => refund(order));
    },
  });
}
