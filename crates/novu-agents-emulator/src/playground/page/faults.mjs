// Making Novu fail, and its switches.

import { command } from "./api.mjs";
import { byId, fill, h, whenChanged } from "./dom.mjs";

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
  random.onchange = () => command("POST", "faults/random", { rate: random.checked ? RANDOM_RATE : 0 });
  release.onclick = () => command("POST", "faults/release");
  byId("clear-faults", HTMLButtonElement).onclick = () => command("DELETE", "faults");
  const boxes = SWITCHES.map(([name, label, effect]) => {
    const box = h("input", { type: "checkbox", name });
    box.onchange = () => command("PATCH", "switches", { [name]: box.checked });
    return h("label", { className: "switch" }, box, h("span", {}, label, h("small", {}, effect)));
  });
  fill(switches, boxes);
}

export const updateFaults = whenChanged((/** @type {Status} */ status) => {
  const { queued, rate, stalled } = status.faults;
  const labels = queued.map(
    (fault) => FAULTS.find(([, { type, status }]) => type === fault.type && status === fault.status)?.[0],
  );
  fill(
    byId("queued-faults", HTMLElement),
    labels.map((label) => h("li", {}, label)),
  );
  random.checked = rate > 0;
  release.hidden = stalled === 0;
  byId("faults-on", HTMLElement).hidden = queued.length + rate + stalled === 0;
  for (const box of switches.querySelectorAll("input")) box.checked = status.switches[box.name];
});
