// Narrows the generated records, so that what Novu refuses together does not compile.

// biome-ignore lint/suspicious/noImportCycles: a request's members hold content, so these types are recursive.
import type { ContentMembers, ReplyRequestMembers } from "./generated/reply.js";

type Present<T, Names extends keyof T> = { [Name in Names]-?: NonNullable<T[Name]> };

/** Naming the members as absent also catches a value from a variable, which may have extra ones. */
type Absent<Names extends PropertyKey> = { [Name in Names]?: undefined };

type Only<T, Names extends keyof T> = Pick<T, Names> & Absent<Exclude<keyof T, Names>>;

type ContentOf<Kind extends keyof ContentMembers> = Present<ContentMembers, Kind> &
  Only<ContentMembers, Kind | "files">;

/** What a message shows: exactly one of `markdown`, `card` and `toolApprovalCard`, with any `files`. */
export type Content = ContentOf<"markdown"> | ContentOf<"card"> | ContentOf<"toolApprovalCard">;

type Address = "conversationId" | "integrationIdentifier";
type Actions = Omit<ReplyRequestMembers, "error">;

interface NoError {
  /** `true` posts Novu's fixed apology, and goes with no other action. */
  error?: false | undefined;
}

type MessageRequest = Only<Actions, Exclude<keyof Actions, "edit">> & NoError;
type EditRequest = Present<Actions, "edit"> & Only<Actions, Address | "edit" | "typing"> & NoError;
type ErrorRequest = Only<Actions, Address> & {
  /** Posts Novu's fixed apology to the user. */
  error: true;
};

/**
 * One request for `sendReply`, in Novu's own JSON: a message with any other actions, an edit, or an error.
 */
export type ReplyRequest = MessageRequest | EditRequest | ErrorRequest;
