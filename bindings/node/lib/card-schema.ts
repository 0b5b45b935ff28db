import { call } from "./addon.js";

/** A JSON Schema with which a model can produce a valid card, as a tool's input or as structured output. */
export function cardSchema(): { type: "object"; [keyword: string]: unknown } {
  return JSON.parse(call((core) => core.cardSchema()));
}
