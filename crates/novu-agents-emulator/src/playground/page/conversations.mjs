// The list of conversations, and opening a new one.

import { command } from "./api.mjs";
import { focusComposer } from "./composer.mjs";
import { byId, fill, h, whenChanged } from "./dom.mjs";
import { CHANNELS, channelName, clock, count } from "./format.mjs";
import { WindowedList } from "./list.mjs";
import { openConversation } from "./live.mjs";
import { showPane } from "./shell.mjs";

/** @import { ConversationRow, View } from "./types.mjs" */

const form = byId("new-conversation", HTMLFormElement);
const [agentPicker, channelPicker] = form.querySelectorAll("select");
const scroller = byId("conversations", HTMLElement);
const list = new WindowedList("conversations", scroller, drawRow, { isNewestFirst: true });

/** @param {string} id */
function open(id) {
  openConversation(id);
  showPane("chat");
  focusComposer();
}

/** @param {ConversationRow} row */
function drawRow({ key, agentId, platform, status, preview, messageCount, lastActivityAt }) {
  const opener = h(
    "button",
    { type: "button", className: "conversation", value: key, onclick: () => open(key) },
    h("span", { className: "name" }, h("b", {}, channelName(platform)), " ", agentId),
    clock(lastActivityAt),
    h("span", { className: "preview" }, preview ?? "No messages yet"),
    h("span", { className: "muted" }, count(messageCount, "message")),
    h("span", { className: `chip ${status}` }, status),
  );
  return h("li", {}, opener);
}

export function startConversations() {
  fill(
    channelPicker,
    [...CHANNELS].map(([value, name]) => h("option", { value }, name)),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    const opened = await command("POST", "conversations", {
      agentId: agentPicker.value,
      platform: channelPicker.value,
    });
    if (!opened) return;
    list.showNewest();
    open(opened.id);
  };
}

const drawAgents = whenChanged((/** @type {string[]} */ agents) => {
  const chosen = agentPicker.value;
  fill(
    agentPicker,
    agents.map((value) => h("option", { value, selected: value === chosen }, value)),
  );
  agentPicker.hidden = agents.length < 2;
});

/** @param {View} view */
export function updateConversations({ status, conversations, conversation }) {
  drawAgents(status.agents);
  list.update(conversations, "all", "No conversations yet.");
  for (const opener of scroller.querySelectorAll("button")) {
    opener.ariaCurrent = opener.value === conversation?.id ? "true" : null;
  }
}
