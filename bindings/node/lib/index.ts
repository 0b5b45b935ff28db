export { Client } from "./client.js";
export { type ErrorKind, NovuError, type NovuErrorDetails, type Outcome, type Violation } from "./errors.js";
export { OutgoingFile } from "./files.js";
export * as cards from "./generated/card-helpers.js";
export type * from "./generated/index.js";
export type { CallOptions, ClientOptions } from "./options.js";
export type { Content, ReplyRequest } from "./request.js";
export { validateReply } from "./validate.js";
