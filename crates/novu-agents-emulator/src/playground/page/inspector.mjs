// The tabs that show what the agent did.

import { updateDetails } from "./details.mjs";
import { byId } from "./dom.mjs";
import { drawEntry } from "./entries.mjs";
import { WindowedList } from "./list.mjs";
import { showTab } from "./live.mjs";

/** @import { View } from "./types.mjs" */

const EMPTY_TEXTS = new Map([
  ["traffic", "Each turn shows here, from its delivery to its end."],
  ["history", "Novu's record of the conversation shows here."],
  ["signals", "Metadata changes, triggers, answers to human requests and resolves show here."],
  ["tools", "Tool calls show here, with their inputs, approvals and results."],
]);

const tabs = [...byId("tabs", HTMLElement).querySelectorAll("button")];
const scroller = byId("entries", HTMLElement);
const entries = new WindowedList("entries", scroller, drawEntry);
let [openTab] = tabs;

/** @param {string | null} name */
export function selectTab(name) {
  const chosen = tabs.find((tab) => tab.value === name) ?? tabs[0];
  openTab = chosen;
  sessionStorage.setItem("tab", chosen.value);
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
  const panel = EMPTY_TEXTS.has(chosen.value) ? "entries" : chosen.value;
  for (const id of ["entries", "details", "faults"]) byId(id, HTMLElement).hidden = id !== panel;
  scroller.ariaLabel = chosen.textContent;
  entries.showNewest();
  showTab(chosen.value);
}

export function startInspector() {
  for (const [position, tab] of tabs.entries()) {
    tab.onclick = () => selectTab(tab.value);
    tab.onkeydown = ({ key }) => {
      const wanted = { ArrowLeft: position - 1, ArrowRight: (position + 1) % tabs.length, Home: 0, End: -1 }[
        key
      ];
      const next = wanted === undefined ? undefined : tabs.at(wanted);
      next?.focus();
      next?.click();
    };
  }
  selectTab(sessionStorage.getItem("tab"));
}

/** @param {View} view */
export function updateInspector(view) {
  const subject = `${view.conversation?.id} ${openTab.value}`;
  if (view.entries) entries.update(view.entries, subject, EMPTY_TEXTS.get(openTab.value) ?? "");
  if (view.details) updateDetails(view.details);
}
