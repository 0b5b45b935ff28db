// A card, with controls that reach the agent.

import { button, h, outwardLink } from "./dom.mjs";
import { cell, markdown, remoteImage } from "./markdown.mjs";

/** @import { Card, CardElement } from "./types.mjs" */
/** @typedef {(id: string, value: string | null) => unknown} Click */

const STYLES = ["primary", "danger", "bold", "muted"];
let radioGroups = 0;

/**
 * @param {Card} card
 * @param {Click} click
 */
export function drawCard(card, click) {
  return h(
    "div",
    { className: "card" },
    card.title && h("h3", {}, card.title),
    card.subtitle && h("p", { className: "muted subtitle" }, card.subtitle),
    card.children.map((child) => drawElement(child, click)),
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

/**
 * @param {CardElement} element
 * @param {Click} click
 */
function drawSelect({ id, label, value, placeholder, options }, click) {
  const select = h(
    "select",
    { ariaLabel: label, onchange: () => click(id, select.value) },
    h("option", { disabled: true, selected: true }, placeholder || "Choose…"),
    options.map((option) =>
      h(
        "option",
        { value: option.value, title: option.description, selected: option.value === value },
        option.label,
      ),
    ),
  );
  return h("label", { className: "select" }, h("span", {}, label), select);
}

/**
 * @param {CardElement} element
 * @param {Click} click
 */
function drawRadios({ id, label, value, options }, click) {
  const name = `radios-${radioGroups++}`;
  const radios = options.map((option) =>
    h(
      "label",
      { className: "switch" },
      h("input", {
        type: "radio",
        name,
        checked: option.value === value,
        onchange: () => click(id, option.value),
      }),
      h("span", {}, option.label, option.description && h("small", {}, option.description)),
    ),
  );
  return h("fieldset", {}, h("legend", {}, label), radios);
}
