// Elements from the server's tree of markdown nodes.

import { h, outwardLink } from "./dom.mjs";

/** @import { MarkdownNode } from "./types.mjs" */

const PLAIN_TAGS = /** @type {const} */ ([
  "blockquote",
  "br",
  "code",
  "del",
  "em",
  "hr",
  "li",
  "p",
  "pre",
  "strong",
  "table",
  "tr",
  "ul",
]);

/** @param {MarkdownNode[]} nodes */
export function markdown(nodes, className = "") {
  return h("div", { className: `markdown ${className}` }, nodes.map(element));
}

/**
 * Stands in for a picture on another host, which would learn of the reader if it were loaded.
 * @param {string | null | undefined} url
 * @param {(Node | string)[]} label
 */
export function remoteImage(url, label) {
  const host = url && h("small", {}, new URL(url).host);
  return outwardLink(url, [h("b", {}, "Image"), h("span", {}, label), host], "attachment");
}

/**
 * @param {"th" | "td"} tag
 * @param {string | undefined} align
 * @param {(Node | string)[]} children
 */
export function cell(tag, align, children) {
  return h(tag, { className: align === "center" || align === "right" ? align : "" }, children);
}

/**
 * @param {MarkdownNode} node
 * @returns {Node | string}
 */
function element(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(element);
  switch (node.tag) {
    case "link":
      return outwardLink(node.url, children);
    case "image":
      return remoteImage(node.url, children);
    case "heading":
      return h("h3", { className: `level-${node.level}` }, children);
    case "ol":
      return h("ol", { start: node.start }, children);
    case "thead":
      return h("thead", {}, h("tr", {}, children));
    case "th":
    case "td":
      return cell(node.tag, node.align, children);
    default:
      return h(PLAIN_TAGS.find((tag) => tag === node.tag) ?? "span", {}, children);
  }
}
