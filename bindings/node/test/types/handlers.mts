// Handlers as Novu's guide writes them. The tests type-check this file, and run it.

import { agent, SUPPRESS } from "novu-agents";

export const guide = agent("guide", {
  onMessage: async (ctx) => {
    const text = ctx.message?.text ?? "";
    const documents = (ctx.message?.attachments ?? []).filter(
      (file) => file.type === "document" || file.type === "file",
    );
    const history = ctx.history.map((entry) => ({ role: entry.role, content: entry.content }));
    ctx.metadata.set("entries", history.length);
    ctx.trigger("escalate", { to: ctx.subscriber?.subscriberId, payload: { text } });
    ctx.trigger("audit", { to: undefined });
    await ctx.reply(`${text}, with ${documents.length} files`);
    await ctx.reply({
      type: "card",
      children: [{ type: "actions", children: [{ type: "button", id: "done", label: "Done", value: "7" }] }],
    });
  },
  onAction: async (ctx) => {
    const { actionId, value } = ctx.action;
    await ctx.reply({ markdown: `${actionId} ${value}` });
    ctx.resolve();
  },
  onReaction: async (ctx) => {
    const { emoji, added, message } = ctx.reaction;
    await ctx.reply(`${emoji.name} ${added} ${message?.text}`);
  },
  onResolve: async (ctx) => {
    await ctx.reply("Goodbye");
  },
});

agent("typed", {
  onMessage: (ctx) => ctx.reply(ctx.message.text),
  onToolApproval: (ctx) => ctx.decision.approvalMessage?.delete(),
  onError: async () => SUPPRESS,
  // @ts-expect-error A click need not have a message.
  onAction: (ctx) => ctx.message.text,
  // @ts-expect-error Only `onError` can suppress.
  onResolve: () => SUPPRESS,
  // @ts-expect-error A number is no content.
  onReaction: () => 7,
});

agent("streaming", {
  async *onMessage() {
    yield "Hello";
  },
});
