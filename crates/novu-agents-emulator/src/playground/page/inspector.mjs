// The tabs that show what the agent did.

import { updateDetails } from "./details.mjs";
import { byId } from "./dom.mjs";
import { drawEntry } from "./entries.mjs";
import { WindowedList } from "./list.mjs";
import { showTab } from "./live.mjs";
import { planIn } from "./plan.mjs";

/** @import { View } from "./types.mjs" */

const EMPTY_TEXTS = new Map([
  ["traffic", "Each delivery to the bridge and each request from it shows here."],
  ["history", "Novu's record of the conversation shows here."],
  ["signals", "Metadata changes, triggers, answers to human requests and resolves show here."],
  ["tools", "Tool approvals, decisions and results show here."],
]);

const tabs = [...byId("tabs", HTMLElement).querySelectorAll("button")];
const scroller = byId("entries", HTMLElement);
const entries = new WindowedList("entries", scroller, drawEntry);
const drawPlan = planIn(byId("latest-plan", HTMLElement));
let [openTab] = tabs;

/** @param {HTMLButtonElement} chosen */
function select(chosen) {
  openTab = chosen;
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
  const panel = EMPTY_TEXTS.has(chosen.value) ? "entries" : chosen.value;
  for (const id of ["entries", "details", "faults"]) byId(id, HTMLElement).hidden = id !== panel;
  scroller.ariaLabel = chosen.textContent;
  showTab(chosen.value);
}

export function startInspector() {
  for (const [position, tab] of tabs.entries()) {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key }) => {
      const wanted = { ArrowLeft: position - 1, ArrowRight: (position + 1) % tabs.length, Home: 0, End: -1 }[
        key
      ];
      const next = wanted === undefined ? undefined : tabs.at(wanted);
      next?.focus();
      next?.click();
    };
  }
  select(openTab);
}

/** @param {View} view */
export function updateInspector(view) {
  const subject = `${view.conversation?.id} ${openTab.value}`;
  if (view.entries) entries.update(view.entries, subject, EMPTY_TEXTS.get(openTab.value) ?? "");
  drawPlan(openTab.value === "tools" ? (view.conversation?.plan ?? null) : null);
  if (view.details) updateDetails(view.details);
}
