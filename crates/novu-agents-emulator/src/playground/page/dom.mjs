// Building elements. A string is always a text node here, and never parsed.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[NoInfer<Tag>]>} properties
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[NoInfer<Tag>]}
 */
export function h(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) parent.append(child);
  }
  return parent;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Partial<HTMLButtonElement>} properties
 */
export function button(label, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, label);
}

/**
 * A link that leaves the page, or only its text where the server found the address unsafe.
 * @param {string | null | undefined} url
 * @param {Child[]} children
 */
export function outwardLink(url, children, className = "") {
  if (!url) return h("span", { className, title: "Only http, https and mailto links open" }, children);
  return h("a", { className, href: url, title: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${kind.name} #${id}`);
}

/**
 * Leaves equal text alone, so that a screen reader does not repeat it.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Runs `draw` only for a value unlike the last, so that focus and selections stay.
 * @template Value
 * @param {(value: Value) => void} draw
 * @returns {(value: Value) => void}
 */
export function whenChanged(draw) {
  let last = "";
  return (value) => {
    const text = JSON.stringify([value]);
    if (text !== last) draw(value);
    last = text;
  };
}
