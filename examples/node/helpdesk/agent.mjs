import { agent, cards } from "novu-agents";

/** Stands in for a language model, which would take `ctx.llmMessages()` and `ctx.signal`. */
async function* explainDelay(order) {
  yield* ["Order ", `**${order}** `, "is two days late. ", "Sorry about that."];
}

export const helpdesk = agent("helpdesk", {
  async onMessage(ctx) {
    const order = ctx.message.text.match(/\d+/)?.[0];
    if (!order) return "Which order is it about?";
    await ctx.typing("Looking it up");
    ctx.metadata.set("order", order);
    await ctx.stream(explainDelay(order));
    const buttons = [cards.button("refund", "Refund it"), cards.button("wait", "I can wait")];
    return cards.card([cards.actions(buttons)], { title: `Order ${order}` });
  },

  async onAction(ctx) {
    if (ctx.action.actionId === "wait") {
      ctx.resolve();
      return "Thank you for your patience.";
    }
    const order = ctx.metadata.get("order");
    await ctx.requestToolApproval({ id: `refund-${order}`, name: "refund", input: { order } });
  },

  async onToolApproval(ctx) {
    const { approved, toolCall } = ctx.decision;
    if (!approved) return "No refund, then.";
    const { order } = toolCall.input;
    await ctx.toolResult({ toolCallId: toolCall.id, toolName: "refund", output: { refunded: true } });
    ctx.trigger("refund-issued", { payload: { order } });
    ctx.resolve(`Refunded order ${order}`);
    return "Refunded.";
  },
});
