// See index.mts.

export type * from "./ai-sdk.js";
export { runner } from "./ai-sdk.js";
