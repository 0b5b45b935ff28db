// What surrounds the panes: the bridge's health, shortcuts, and the choice of pane when narrow.

import { focusComposer } from "./composer.mjs";
import { byId, setText } from "./dom.mjs";
import { clock } from "./format.mjs";

/** @import { View } from "./types.mjs" */

const LABELS = {
  unknown: "No bridge seen yet",
  down: "Bridge down",
  unresponsive: "No answer",
  refusing: "Bridge failing",
  otherKey: "Wrong key",
  noAgents: "No agents",
};

const health = byId("health", HTMLElement);
const trouble = byId("trouble", HTMLElement);
const paneButtons = byId("panes", HTMLElement).querySelectorAll("button");

/** @param {string} pane */
export function showPane(pane) {
  document.body.dataset.pane = pane;
  sessionStorage.setItem("pane", pane);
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

/** @param {View} view */
export function updateHealth({ status, conversation }) {
  const { health, advice, restartedAt } = status.bridge;
  const restart = restartedAt ? ` It restarted at ${clock(restartedAt, { seconds: true }).textContent}.` : "";
  if (health !== "ready") showHealth(health === "unknown" ? "" : "is-ill", LABELS[health], advice);
  else if (conversation?.isServed !== false) showHealth("is-well", advice + restart);
  else
    showHealth(
      "is-ill",
      "Agent not served",
      `This conversation is with ${conversation.agentId}. ${advice} Open a new one, or add the agent.`,
    );
}

export function showOffline() {
  showHealth("is-ill", "Emulator stopped", "The emulator does not answer. Run `novu-agents dev` again.");
}

export function startShell() {
  for (const button of paneButtons) button.onclick = () => showPane(button.value);
  showPane(sessionStorage.getItem("pane") ?? "chat");
  // Safari scrolls a pane by keyboard only if it takes the focus.
  for (const id of ["messages", "entries", "details"]) byId(id, HTMLElement).tabIndex = 0;

  // The first click of two may put another button under the pointer.
  const ignoreSecond = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2 || !(event.target instanceof Element && event.target.closest("button"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of /** @type {const} */ (["mousedown", "click"]))
    addEventListener(type, ignoreSecond, true);

  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    showPane("chat");
    focusComposer();
  };
  focusComposer();
}
