// Making Novu fail, and its switches.

import { command } from "./api.mjs";
import { byId, fill, h, whenChanged } from "./dom.mjs";
import { askAnew } from "./live.mjs";

/** @import { Status } from "./types.mjs" */

/** @type {[string, {type: string, status?: number, retryAfter?: number}][]} */
const FAULTS = [
  ["Drop the response, after applying", { type: "dropResponse" }],
  ["Drop the request", { type: "dropRequest" }],
  ["429: rate limit, for 2 seconds", { type: "rateLimit", retryAfter: 2 }],
  ["500 from Novu", { type: "serverError", status: 500 }],
  ["503 from a gateway", { type: "serverError", status: 503 }],
  ["Stall until released", { type: "stall" }],
  ["Stall at the post, until released", { type: "stallMidway" }],
  ["Hang", { type: "hang" }],
  ["Hang, after applying", { type: "hangAfterApplying" }],
  ["The channel refuses the post", { type: "platformFailure", status: 400 }],
  ["The channel posts, then reports failure", { type: "postedThenFailed" }],
  ["402: the plan's limit", { type: "planLimit" }],
];
const SWITCHES = [
  [
    "humanInteractions",
    "Human interactions",
    "Without it, as at Novu by default, human requests are dropped",
  ],
  ["idempotency", "Idempotency", "With it, Idempotency-Key is honoured"],
  ["ingest", "Ingest route", "Without it, turns use the older reply route"],
  ["agentActive", "Agent active", "An inactive agent gets no events, and its posts get 422"],
];
const RANDOM_RATE = 0.2;

const random = byId("random-faults", HTMLInputElement);
const release = byId("release", HTMLButtonElement);
const switches = byId("switches", HTMLElement);
const generation = byId("generation", HTMLSelectElement);

/** @type {Status | undefined} */
let known;
/** Those under way, during which a control keeps what the user set. */
let changes = 0;

/**
 * A control whose change did not arrive goes back to the truth.
 * @param {Parameters<typeof command>} request
 */
async function change(...request) {
  changes++;
  const answer = await command(...request);
  changes--;
  if (answer) askAnew();
  else if (known) updateFaults(known);
}

export function startFaults() {
  const form = byId("queue-fault", HTMLFormElement);
  const [picker] = form.querySelectorAll("select");
  fill(
    picker,
    FAULTS.map(([label]) => h("option", {}, label)),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    command("POST", "faults", FAULTS[picker.selectedIndex][1]);
  };
  generation.onchange = () => change("PATCH", "switches", { release: generation.value });
  random.onchange = () => change("POST", "faults/random", { rate: random.checked ? RANDOM_RATE : 0 });
  release.onclick = () => command("POST", "faults/release");
  byId("clear-faults", HTMLButtonElement).onclick = () => command("DELETE", "faults");
  const boxes = SWITCHES.map(([name, label, effect]) => {
    const box = h("input", { type: "checkbox", name });
    box.onchange = () => change("PATCH", "switches", { [name]: box.checked });
    return h("label", { className: "switch" }, box, h("span", {}, label, h("small", {}, effect)));
  });
  fill(switches, boxes);
}

/** @param {Status["faults"]["queued"][number]} fault */
function labelOf({ type, ...settings }) {
  const isSame = (/** @type {(typeof FAULTS)[number]} */ [, own]) =>
    own.type === type && own.status === settings.status && own.retryAfter === settings.retryAfter;
  return FAULTS.find(isSame)?.[0] ?? `${type} ${JSON.stringify(settings)}`;
}

const drawQueue = whenChanged((/** @type {string[]} */ labels) => {
  fill(
    byId("queued-faults", HTMLElement),
    labels.map((label) => h("li", {}, label)),
  );
});

/** @param {Status} status */
export function updateFaults(status) {
  known = status;
  const { queued, rate, stalled } = status.faults;
  drawQueue(queued.map(labelOf));
  release.hidden = stalled === 0;
  byId("faults-on", HTMLElement).hidden = queued.length + rate + stalled === 0;
  if (changes > 0) return;
  random.checked = rate > 0;
  generation.value = String(status.switches.release);
  for (const box of switches.querySelectorAll("input")) box.checked = status.switches[box.name] === true;
}
