// ESM borrows the CommonJS build, so a process has one `NovuError` however it loads the package.
// The values are named because `export *` would also export `__esModule`.

export type * from "./index.js";
export {
  agent,
  Bridge,
  Client,
  cardSchema,
  cards,
  InlineSkill,
  NovuError,
  OutgoingFile,
  remoteRunner,
  SUPPRESS,
  validateReply,
} from "./index.js";
