// The plan card, which lists the tools of the run that is under way.

import { fill, h, whenChanged } from "./dom.mjs";

/** @import { Conversation } from "./types.mjs" */

/**
 * Gives a function that shows a plan in `holder`, or nothing for null.
 * @param {HTMLElement} holder
 */
export function planIn(holder) {
  return whenChanged((/** @type {Conversation["plan"]} */ plan) => {
    if (!plan) return fill(holder);
    const steps = plan.map(({ name, input }) => h("li", {}, name, " ", input && h("code", {}, input)));
    return fill(holder, h("div", { className: "plan" }, h("b", {}, "Plan"), h("ol", {}, steps)));
  });
}
