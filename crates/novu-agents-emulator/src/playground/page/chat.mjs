// The open conversation, as its user sees it.

import { focusComposer, startComposer, updateComposer } from "./composer.mjs";
import { button, byId, fill, h, setText, whenChanged } from "./dom.mjs";
import { channelName } from "./format.mjs";
import { WindowedList } from "./list.mjs";
import { act, resolveConversation } from "./live.mjs";
import { drawMessage } from "./message.mjs";
import { planIn } from "./plan.mjs";

/** @import { Conversation, Message, Page } from "./types.mjs" */

const pane = byId("chat", HTMLElement);
/** @type {WindowedList<Message>} */
const messages = new WindowedList("messages", byId("messages", HTMLElement), (message) =>
  drawMessage(message, () => messages.showNewest()),
);
const resolve = byId("resolve", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
const [plan, approvals] = [h("div"), h("div")];

export function startChat() {
  fill(byId("waiting", HTMLElement), plan, approvals);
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

/**
 * @param {Conversation} conversation
 * @param {Page<Message>} page
 */
export function updateChat(conversation, page) {
  const { id, agentId, status, typing, isRunning } = conversation;
  const channel = channelName(conversation.platform);
  const hadFocus = pane.contains(document.activeElement);
  setText(byId("chat-title", HTMLElement), `${agentId} on ${channel}`);
  Object.assign(byId("chat-status", HTMLElement), { className: `chip ${status}`, textContent: status });
  setText(byId("typing", HTMLElement), typing === null ? "" : typing || `${agentId} is typing`);
  resolve.disabled = status === "resolved";
  stop.hidden = !isRunning;
  drawLimits(conversation.limits);
  drawPlan(conversation.plan);
  drawApprovals(conversation.approvals);
  updateComposer(conversation);
  messages.update(
    page,
    id,
    `You are a user on ${channel}. Write to ${agentId}, and the inspector shows what it does.`,
  );
  // Stop, Resolve, Delete and a decision each take their own button away.
  const focused = document.activeElement;
  if (hadFocus && (!pane.contains(focused) || focused?.matches(":disabled, [hidden]"))) focusComposer();

  // A screen reader hears the answer once, and not each draft of a stream.
  const last = page.items.at(-1);
  if (last && last.sender !== "user" && !isRunning && page.after === 0) {
    setText(
      byId("announcer", HTMLElement),
      `${last.author ?? "Playground"}: ${(last.text ?? last.card?.title ?? "").slice(0, 500)}`,
    );
  }
}
