import type { ErrorKind } from "./generated/api/errors.js";

/** Whether a call took effect in spite of failing. Only `not_applied` is always safe to send again. */
export type Outcome = "not_applied" | "partial" | "unknown";

/** One way in which a request is invalid. */
export interface Violation {
  /** The rule's id, such as `reply-edit-exclusive`. */
  readonly rule: string;
  /** Where in the request, such as `$.reply.files[0].url`. */
  readonly path: string;
  /** What is wrong, and how to fix it. */
  readonly message: string;
}

/** A call, such as a trigger or a reply, that failed while your code was not waiting for it. */
export interface FailedEffect {
  /** The method that was called, such as `trigger`. */
  readonly verb: string;
  /** What it was about, such as a workflow's id or a metadata key. */
  readonly subject: string | undefined;
  /** What sort of thing went wrong. */
  readonly kind: ErrorKind;
  /** Whether it took effect in spite of failing. */
  readonly outcome: Outcome;
  /** The cause. */
  readonly message: string;
}

/** What a {@link NovuError} is made from, for a test double that throws one. */
export type NovuErrorDetails = Pick<NovuError, "kind" | "outcome"> &
  Partial<Pick<NovuError, "status" | "errorId" | "retryAfter" | "violations" | "failedEffects">> & {
    cause?: unknown;
  };

/** A call that failed. Look at `outcome` before trying it again. */
export class NovuError extends Error {
  static {
    NovuError.prototype.name = "NovuError";
  }

  /** What sort of thing went wrong. */
  readonly kind: ErrorKind;
  /** Whether the call took effect in spite of failing. Only `not_applied` is always safe to try again. */
  readonly outcome: Outcome;
  /** The HTTP status, if there was a response. For a delivery error it may be the platform's. */
  readonly status: number | undefined;
  /** The id to quote to Novu after a failure of its own. */
  readonly errorId: string | undefined;
  /** How long Novu asked us to wait, in seconds. */
  readonly retryAfter: number | undefined;
  /** Everything that is wrong with an invalid request. */
  readonly violations: readonly Violation[];
  /** The calls of a turn that failed while your code was not waiting for them. */
  readonly failedEffects: readonly FailedEffect[];

  /** Makes an error, as for a test double that throws one. */
  constructor(message: string, details: NovuErrorDetails) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.kind = details.kind;
    this.outcome = details.outcome;
    this.status = details.status;
    this.errorId = details.errorId;
    this.retryAfter = details.retryAfter;
    this.violations = details.violations ?? [];
    this.failedEffects = details.failedEffects ?? [];
  }
}

/** An error in how the package is installed or set up. */
export function configError(message: string, details?: { cause: unknown }): NovuError {
  return new NovuError(message, { kind: "config", outcome: "not_applied", ...details });
}

/** A test kit cannot do as it was asked. */
export function kitRefusal(message: string): NovuError {
  return configError(`The test kit cannot do that: ${message}`);
}

/** Starts the message of a failure from `src/convert.rs`. Its members follow as JSON. */
const MARK = "NovuError:";

/**
 * Converts what the addon threw. Anything without the mark is a panic.
 * @param exceptions JavaScript's own, which the core knows by number.
 */
export function fromAddon(thrown: unknown, exceptions?: ReadonlyMap<number, unknown>): unknown {
  const { message } = thrown as Error;
  if (!message.startsWith(MARK)) {
    const text = `novu-agents failed inside (${message}). This is a bug; please report it.`;
    return new NovuError(text, { kind: "internal", outcome: "unknown", cause: thrown });
  }
  const failure = JSON.parse(message.slice(MARK.length));
  if ("refusal" in failure) return kitRefusal(failure.refusal);
  if ("thrown" in failure) {
    if (exceptions?.has(failure.thrown)) return exceptions.get(failure.thrown);
    const text = "The handler threw, in a turn that another call had started. The log has the exception.";
    return new NovuError(text, { kind: "turn_ended", outcome: "unknown" });
  }
  return new NovuError(failure.message, {
    ...failure,
    status: failure.status ?? undefined,
    errorId: failure.errorId ?? undefined,
    retryAfter: failure.retryAfterSeconds ?? undefined,
    failedEffects: failure.failedEffects.map((one: FailedEffect) => ({
      ...one,
      subject: one.subject ?? undefined,
    })),
  });
}
