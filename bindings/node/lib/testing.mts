// See index.mts.

export type * from "./testing.js";
export { TestKit } from "./testing.js";
