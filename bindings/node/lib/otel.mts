// See index.mts.

export type * from "./otel.js";
export { instrument } from "./otel.js";
