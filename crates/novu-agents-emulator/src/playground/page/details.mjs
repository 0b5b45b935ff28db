// The open conversation's metadata, participants and platform context.

import { byId, fill, h, whenChanged } from "./dom.mjs";

/** @import { Details } from "./types.mjs" */

/** @param {Details[number]} section */
function drawSection([title, record]) {
  const members = record.flatMap(([name, json]) => [h("dt", {}, name), h("dd", {}, json)]);
  const body =
    members.length > 0 ? h("dl", { className: "members" }, members) : h("p", { className: "muted" }, "None");
  return h("section", { ariaLabel: title }, h("h3", {}, title), body);
}

export const updateDetails = whenChanged((/** @type {Details} */ details) => {
  fill(byId("details", HTMLElement), details.map(drawSection));
});
