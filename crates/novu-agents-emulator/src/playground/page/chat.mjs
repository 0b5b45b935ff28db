// The open conversation, as its user sees it.

import { startComposer, updateComposer } from "./composer.mjs";
import { button, byId, fill, h, setText, whenChanged } from "./dom.mjs";
import { channelName, count } from "./format.mjs";
import { WindowedList } from "./list.mjs";
import { act, resolveConversation } from "./live.mjs";
import { drawMessage } from "./message.mjs";
import { planIn } from "./plan.mjs";

/** @import { Conversation, Message, Page } from "./types.mjs" */

const messages = new WindowedList("messages", byId("messages", HTMLElement), drawMessage);
const resolve = byId("resolve", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
const [plan, approvals, dropped] = [h("div"), h("div"), h("div")];

export function startChat() {
  fill(byId("waiting", HTMLElement), dropped, plan, approvals);
  startComposer(() => messages.showNewest());
  resolve.onclick = resolveConversation;
  stop.onclick = () => act({ type: "stop" });
  byId("redeliver", HTMLButtonElement).onclick = () => act({ type: "redeliver" });
}

const drawLimits = whenChanged((/** @type {string[]} */ limits) => {
  fill(
    byId("limits", HTMLElement),
    limits.map((limit) => h("li", { className: "chip" }, limit)),
  );
});

const drawPlan = planIn(plan);

const drawApprovals = whenChanged((/** @type {Conversation["approvals"]} */ pending) => {
  const prompts = pending.map(({ id: approvalId, name }) =>
    h(
      "p",
      { className: "row prompt" },
      h("span", {}, "The agent asks to use ", h("code", {}, name)),
      button("Approve", () => act({ type: "approve", approvalId }), { className: "primary" }),
      button("Deny", () => act({ type: "deny", approvalId })),
    ),
  );
  fill(approvals, prompts);
});

const drawDropped = whenChanged((/** @type {[number, string[]]} */ [total, reasons]) => {
  if (total === 0) return fill(dropped);
  const summary = h("summary", {}, `Novu answered 200 but dropped ${count(total, "thing")}: ${reasons[0]}`);
  const list = h(
    "ul",
    {},
    reasons.map((reason) => h("li", {}, reason)),
  );
  return fill(dropped, h("details", { className: "warning" }, summary, list));
});

/**
 * @param {Conversation} conversation
 * @param {Page<Message>} page
 */
export function updateChat(conversation, page) {
  const { id, agentId, status, typing, isRunning } = conversation;
  const channel = channelName(conversation.platform);
  setText(byId("chat-title", HTMLElement), `${agentId} on ${channel}`);
  Object.assign(byId("chat-status", HTMLElement), { className: `chip ${status}`, textContent: status });
  setText(byId("typing", HTMLElement), typing === null ? "" : typing || `${agentId} is typing`);
  resolve.disabled = status === "resolved";
  stop.hidden = !isRunning;
  drawLimits(conversation.limits);
  drawPlan(conversation.plan?.status === "running" ? conversation.plan : null);
  drawApprovals(conversation.approvals);
  drawDropped([conversation.droppedCount, conversation.dropped]);
  updateComposer(conversation);
  messages.update(
    page,
    id,
    `You are a user on ${channel}. Write to ${agentId}, and the inspector shows what it does.`,
  );

  // A screen reader hears the answer once, and not each draft of a stream.
  const last = page.items.at(-1);
  if (last?.sender === "agent" && !isRunning && page.after === 0) {
    setText(
      byId("announcer", HTMLElement),
      `${last.author}: ${(last.text ?? last.card?.title ?? "").slice(0, 500)}`,
    );
  }
}
