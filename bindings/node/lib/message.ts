import type { OutgoingFile } from "./files.js";
import type { Card } from "./generated/index.js";
import { known, type Verbs } from "./verbs.js";

/** What a turn's message shows: markdown or a card, bare or as Novu's `{ markdown }` and `{ card }`. */
export type MessageContent =
  string | Card | { markdown: string; card?: undefined } | { card: Card; markdown?: undefined };

/** The options of an edit. */
export interface EditOptions {
  /** Attachments. */
  files?: readonly OutgoingFile[] | undefined;
}

/** A message that a turn can change. */
export class MessageHandle {
  /** The id for reactions, and for `messageHandle` in a later turn. */
  readonly id: string;
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs, id: string) {
    this.#verbs = verbs;
    this.id = id;
  }

  /** Replaces its content. WhatsApp and email refuse this. */
  edit(content: MessageContent, options?: EditOptions): Promise<void> {
    return this.#verbs.send("edit", { messageId: this.id, content, ...known(options, "files") });
  }

  /** Deletes it. */
  delete(): Promise<void> {
    return this.#verbs.send("delete", { messageId: this.id });
  }
}
