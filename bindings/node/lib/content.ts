import type { Card, HumanPrompt } from "./generated/index.js";

/** What a turn's message shows: markdown or a card, bare or as Novu's `{ markdown }` and `{ card }`. */
export type MessageContent =
  string | Card | { markdown: string; card?: undefined } | { card: Card; markdown?: undefined };

/** What to ask a person: text, the wording for Novu's own card, or a whole card. */
export type Question = string | HumanPrompt | Card;
