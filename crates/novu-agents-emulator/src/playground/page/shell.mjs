// What surrounds the panes: the bridge's health, the theme, shortcuts, and the choice of pane when narrow.

import { focusComposer } from "./composer.mjs";
import { byId, setText } from "./dom.mjs";

/** @import { Status } from "./types.mjs" */

const LABELS = {
  unknown: "No bridge seen yet",
  down: "Bridge down",
  otherKey: "Wrong key",
  noAgents: "No agents",
};

const health = byId("health", HTMLElement);
const trouble = byId("trouble", HTMLElement);
const paneButtons = byId("panes", HTMLElement).querySelectorAll("button");

/** @param {string} pane */
export function showPane(pane) {
  document.body.dataset.pane = pane;
  for (const button of paneButtons) button.ariaPressed = String(button.value === pane);
}

/**
 * @param {string} tone
 * @param {string} label
 */
function showHealth(tone, label, advice = "") {
  health.className = `health ${tone}`;
  setText(health, label);
  setText(trouble, advice && `${advice} This page recovers by itself.`);
  trouble.hidden = !advice;
}

/** @param {Status["bridge"]} bridge */
export function updateHealth({ health, advice }) {
  if (health === "ready") showHealth("is-well", advice);
  else showHealth(health === "unknown" ? "" : "is-ill", LABELS[health], advice);
}

export function showOffline() {
  showHealth("is-ill", "Emulator stopped", "The emulator does not answer. Run `novu-agents dev` again.");
}

export function startShell() {
  for (const button of paneButtons) button.onclick = () => showPane(button.value);

  const theme = byId("theme", HTMLSelectElement);
  theme.value = localStorage.getItem("theme") ?? "system";
  document.documentElement.dataset.theme = theme.value;
  theme.onchange = () => {
    document.documentElement.dataset.theme = theme.value;
    localStorage.setItem("theme", theme.value);
  };

  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    showPane("chat");
    focusComposer();
  };
  focusComposer();
}
