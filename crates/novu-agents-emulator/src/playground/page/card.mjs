// A card, with controls that reach the agent.

import { button, h, outwardLink } from "./dom.mjs";
import { cell, markdown, remoteImage } from "./markdown.mjs";
import { drawRadios, drawSelect } from "./picks.mjs";

/** @import { Card, CardElement, Click } from "./types.mjs" */

const STYLES = ["primary", "danger", "bold", "muted"];

/**
 * @param {Card} card
 * @param {Click} click
 * @param {string | null} outcome What became of it, after which its controls are off.
 */
export function drawCard(card, click, outcome) {
  return h(
    "fieldset",
    { className: "card", disabled: outcome !== null },
    card.title && h("h3", {}, card.title),
    card.subtitle && h("p", { className: "muted subtitle" }, card.subtitle),
    card.children.map((child) => drawElement(child, click)),
    outcome && h("p", { className: "outcome" }, outcome),
  );
}

/**
 * @param {CardElement} element
 * @param {Click} click
 * @returns {HTMLElement}
 */
function drawElement(element, click) {
  const { id, label, value, url } = element;
  const style = STYLES.includes(element.style) ? element.style : "";
  const children = () => element.children.map((child) => drawElement(child, click));
  switch (element.type) {
    case "text":
      return markdown(element.nodes, style);
    case "image":
      return remoteImage(url, [label]);
    case "divider":
      return h("hr");
    case "link":
      return outwardLink(url, [label]);
    case "link-button":
      return outwardLink(url, [label, " ↗"], `button ${style}`);
    case "section":
    case "fields":
    case "actions":
      return h("div", { className: element.type }, children());
    case "field":
      return h("dl", {}, h("dt", {}, label), h("dd", {}, value));
    case "table":
      return drawTable(element);
    case "button":
      return button(label, () => click(id, value), { className: style, disabled: element.disabled });
    case "select":
      return drawSelect(element, click);
    case "radio_select":
      return drawRadios(element, click);
    default:
      return h("p", { className: "omitted" }, h("s", {}, label), ` Not shown: ${element.reason}`);
  }
}

/** @param {CardElement} table */
function drawTable({ headers, rows, align }) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ texts) =>
    h(
      "tr",
      {},
      texts.map((text, column) => cell(tag, align[column], [text])),
    );
  const body = rows.map((texts) => row("td", texts));
  return h("table", {}, h("thead", {}, row("th", headers)), h("tbody", {}, body));
}
