// A row of the inspector. One that has JSON opens to show it.

import { call } from "./api.mjs";
import { button, fill, h } from "./dom.mjs";
import { clock, duration } from "./format.mjs";

/** @import { Entry } from "./types.mjs" */

const SHOWN_STRING = 2000;
const SHOWN_JSON = 100_000;
const SOURCES = { delivery: "Novu → agent", request: "Agent → Novu", agent: "In the agent", record: "" };

/**
 * @param {Entry} entry
 * @param {HTMLElement} [before] Its last drawing, whose JSON stays in sight while the new one loads.
 */
export function drawEntry(entry, before) {
  const { source, outcome, milliseconds, path, tone } = entry;
  const time = clock(entry.at, { seconds: true });
  const head = [
    h("b", {}, entry.title),
    h(
      "span",
      { className: "result" },
      milliseconds !== null && duration(milliseconds),
      outcome ? h("span", { className: `chip ${tone}` }, outcome) : time,
    ),
    h(
      "span",
      { className: "gist", title: entry.summary },
      [SOURCES[source], entry.summary].filter(Boolean).join(" · "),
    ),
    outcome && time,
    ...entry.problems.map((problem) => h("span", { className: "problem" }, problem)),
  ];
  const facts = entry.facts.flatMap(([name, text]) => [h("dt", {}, name), h("dd", {}, text)]);
  return h(
    "li",
    { className: `entry from-${source} tone-${tone}` },
    path
      ? drawOpener(path, h("summary", { className: "head" }, head), before)
      : h("div", { className: "head" }, head),
    facts.length > 0 && h("dl", { className: "facts" }, facts),
  );
}

/**
 * @param {string} path
 * @param {HTMLElement} summary
 * @param {HTMLElement} [before]
 */
function drawOpener(path, summary, before) {
  const sections = before?.querySelector(".sections") ?? h("div", { className: "sections" });
  const details = h("details", { open: before?.querySelector("details")?.open ?? false }, summary, sections);
  details.ontoggle = async () => {
    if (!details.open) return sections.replaceChildren();
    const loaded = await call("GET", path).then(
      (named) => named.flatMap(drawSection),
      (error) => [h("p", { className: "problem" }, error.message)],
    );
    if (!details.open || !details.contains(sections)) return;
    const isJustOpened = !sections.hasChildNodes();
    sections.replaceChildren(...loaded);
    if (isJustOpened) details.scrollIntoView({ block: "nearest" });
  };
  return details;
}

/** @param {[name: string, json: string]} section */
function drawSection([name, json]) {
  const copy = button(
    "Copy",
    async () => {
      await navigator.clipboard.writeText(json);
      fill(copy, "Copied");
    },
    { className: "quiet", ariaLabel: `Copy ${name}` },
  );
  return [h("h3", {}, name, copy), drawJson(json)];
}

/**
 * Shortened where it is long, as a file's data is, and coloured. It is never parsed, which would round its numbers.
 * @param {string} json
 */
function drawJson(json) {
  const shorten = (/** @type {string} */ text, /** @type {number} */ limit) =>
    text.length > limit
      ? `${text.slice(0, limit)}… (${text.length - limit} more characters; Copy has them)`
      : text;
  // No line holds more than one string value.
  const lines = json.split("\n").map((line) => shorten(line, SHOWN_STRING));
  // Splitting at a group puts each string, with the colon of a name, at an odd position.
  const pieces = shorten(lines.join("\n"), SHOWN_JSON).split(/("(?:[^"\\\n]|\\.)*":?)/);
  const coloured = pieces.map((piece, position) =>
    position % 2 ? h("span", { className: piece.endsWith(":") ? "json-name" : "json-string" }, piece) : piece,
  );
  return h("pre", { tabIndex: 0 }, coloured);
}
