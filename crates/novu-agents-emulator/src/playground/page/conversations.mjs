// The list of conversations, and opening a new one.

import { command } from "./api.mjs";
import { focusComposer, showDraftOf } from "./composer.mjs";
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

function openers() {
  return [...scroller.querySelectorAll("button")].filter((opener) => opener.matches(".conversation"));
}

/** @param {string} id */
function open(id) {
  openConversation(id);
  showDraftOf(id);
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
  // The list is one stop for Tab, and the arrows move within it.
  scroller.onkeydown = (event) => {
    const all = openers();
    const position = all.findIndex((opener) => opener.matches(":focus"));
    const wanted = { ArrowUp: position - 1, ArrowDown: position + 1, Home: 0, End: all.length - 1 }[
      event.key
    ];
    if (position < 0 || wanted === undefined) return;
    event.preventDefault();
    all[wanted]?.focus();
  };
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
  const all = openers();
  const current = all.find((opener) => opener.value === conversation?.id);
  for (const opener of all) {
    opener.ariaCurrent = opener === current ? "true" : null;
    opener.tabIndex = opener === (current ?? all[0]) ? 0 : -1;
  }
}
