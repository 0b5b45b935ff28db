import { call } from "./addon.js";
import { NovuError, type Violation } from "./errors.js";
import { toJsonText } from "./json.js";

/** Everything that is wrong with a request for `sendReply`. Nothing is sent. */
export function validateReply(request: unknown): Violation[] {
  let text: string;
  try {
    text = toJsonText(request);
  } catch (error) {
    if (error instanceof NovuError && error.kind === "validation") return [...error.violations];
    throw error;
  }
  return JSON.parse(call((core) => core.validateReply(text)));
}
