// The open conversation's metadata, participants and platform context.

import { byId, fill, h, whenChanged } from "./dom.mjs";

/** @import { Details } from "./types.mjs" */

/**
 * @param {string} title
 * @param {Record<string, unknown> | null} record
 */
function drawRecord(title, record) {
  const members = Object.entries(record ?? {}).flatMap(([name, value]) => [
    h("dt", {}, name),
    h("dd", {}, JSON.stringify(value, null, 2)),
  ]);
  const body =
    members.length > 0 ? h("dl", { className: "members" }, members) : h("p", { className: "muted" }, "None");
  return h("section", { ariaLabel: title }, h("h3", {}, title), body);
}

export const updateDetails = whenChanged((/** @type {Details} */ details) => {
  fill(
    byId("details", HTMLElement),
    drawRecord("Metadata", details.metadata),
    details.participants.map(({ role, name, record }) => drawRecord(`${role}: ${name}`, record)),
    drawRecord("Platform context", details.platformContext),
    details.context && drawRecord("Context", details.context),
    drawRecord("Conversation", details.record),
  );
});
