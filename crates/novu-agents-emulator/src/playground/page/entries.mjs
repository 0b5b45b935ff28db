// A delivery, a request or a line of the history, which opens to show its JSON.

import { call } from "./api.mjs";
import { button, fill, h } from "./dom.mjs";
import { clock, duration } from "./format.mjs";

/** @import { Entry } from "./types.mjs" */

const SHOWN_STRING = 2000;
const SHOWN_JSON = 100_000;
const DIRECTIONS = { delivery: "Novu → agent", request: "Agent → Novu" };

/**
 * @param {Entry} entry
 * @param {HTMLElement} [before] Its last drawing, whose JSON stays in sight while the new one loads.
 */
export function drawEntry(entry, before) {
  const { direction, outcome, milliseconds, problem } = entry;
  const sections = before?.querySelector(".sections") ?? h("div", { className: "sections" });
  const summary = h(
    "summary",
    {},
    h("b", {}, entry.title),
    h(
      "span",
      { className: "result" },
      typeof milliseconds === "number" && duration(milliseconds),
      outcome ? h("span", { className: `chip ${entry.tone}` }, outcome) : clock(entry.at, { seconds: true }),
    ),
    h("span", { className: "gist" }, direction && h("i", {}, DIRECTIONS[direction]), entry.summary),
    direction && clock(entry.at, { seconds: true }),
    problem && h("span", { className: "problem" }, problem),
  );
  const details = h("details", { open: before?.querySelector("details")?.open ?? false }, summary, sections);
  details.ontoggle = async () => {
    if (!details.open) return sections.replaceChildren();
    const loaded = await call("GET", entry.path).then(
      (named) => Object.entries(named).flatMap(drawSection),
      (error) => [h("p", { className: "problem" }, error.message)],
    );
    if (!details.open || !details.contains(sections)) return;
    const isJustOpened = !sections.hasChildNodes();
    sections.replaceChildren(...loaded);
    if (isJustOpened) details.scrollIntoView({ block: "nearest" });
  };
  return h("li", { className: `entry ${direction ?? "record"} tone-${entry.tone}` }, details);
}

/** @param {[string, unknown]} section */
function drawSection([name, value]) {
  const copy = button(
    "Copy",
    async () => {
      await navigator.clipboard.writeText(JSON.stringify(value, null, 2));
      fill(copy, "Copied");
    },
    { className: "quiet", ariaLabel: `Copy ${name}` },
  );
  return [h("h3", {}, name, copy), drawJson(value)];
}

/**
 * Shortened where it is long, as a file's data is, and coloured.
 * @param {unknown} value
 */
function drawJson(value) {
  const shorten = (/** @type {string} */ text, /** @type {number} */ limit) =>
    text.length > limit
      ? `${text.slice(0, limit)}… (${text.length - limit} more characters; Copy has them)`
      : text;
  const json = JSON.stringify(
    value,
    (_, part) => (typeof part === "string" ? shorten(part, SHOWN_STRING) : part),
    2,
  );
  // Splitting at a group puts each string, with the colon of a name, at an odd position.
  const pieces = shorten(json, SHOWN_JSON).split(/("(?:[^"\\\n]|\\.)*":?)/);
  const coloured = pieces.map((piece, position) =>
    position % 2 ? h("span", { className: piece.endsWith(":") ? "json-name" : "json-string" }, piece) : piece,
  );
  return h("pre", {}, coloured);
}
