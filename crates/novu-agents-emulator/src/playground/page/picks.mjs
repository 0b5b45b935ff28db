// A card's selects and radio buttons. With the keyboard, moving through the options sends nothing, and Enter does.

import { h } from "./dom.mjs";

/** @import { CardElement, Click } from "./types.mjs" */

let radioGroups = 0;

/**
 * @param {HTMLElement} holder
 * @param {() => void} send Sends the option that is showing.
 * @param {() => void} revert Shows the one that was last sent.
 */
function sendOnPick(holder, send, revert) {
  const hint = h("small", { hidden: true }, "Enter sends it");
  let isKeyDown = false;
  const noteKey = () => {
    isKeyDown = true;
    setTimeout(() => {
      isKeyDown = false;
    });
  };
  const finish = (/** @type {() => void} */ how) => {
    if (!hint.hidden) how();
    hint.hidden = true;
  };
  holder.onkeydown = (event) => {
    const isRadioKey = event.key === " " && event.target instanceof HTMLInputElement;
    if (hint.hidden || !(event.key === "Enter" || isRadioKey)) return noteKey();
    event.preventDefault();
    finish(send);
  };
  // A letter picks an option in this event, and an arrow in the one before.
  holder.addEventListener("keypress", noteKey);
  holder.onchange = () => {
    hint.hidden = !isKeyDown;
    if (!isKeyDown) send();
  };
  holder.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && holder.contains(relatedTarget))) finish(revert);
  });
  holder.append(hint);
  return holder;
}

/**
 * @param {CardElement} element
 * @param {Click} click
 */
export function drawSelect({ id, label, value, placeholder, options }, click) {
  const select = h(
    "select",
    { ariaLabel: label },
    h("option", { disabled: true }, placeholder || "Choose…"),
    options.map((option) => h("option", { value: option.value, title: option.description }, option.label)),
  );
  const revert = () => {
    select.selectedIndex = 1 + options.findIndex((option) => option.value === value);
  };
  revert();
  const holder = h("label", { className: "select" }, h("span", {}, label), select);
  return sendOnPick(holder, () => click(id, select.value), revert);
}

/**
 * @param {CardElement} element
 * @param {Click} click
 */
export function drawRadios({ id, label, value, options }, click) {
  const name = `radios-${radioGroups++}`;
  const inputs = options.map((option) => h("input", { type: "radio", name, value: option.value }));
  const radios = options.map((option, position) =>
    h(
      "label",
      { className: "switch" },
      inputs[position],
      h("span", {}, option.label, option.description && h("small", {}, option.description)),
    ),
  );
  const revert = () => {
    for (const input of inputs) input.checked = input.value === value;
  };
  revert();
  const send = () => click(id, inputs.find((input) => input.checked)?.value ?? null);
  return sendOnPick(h("fieldset", {}, h("legend", {}, label), radios), send, revert);
}
