/** What sort of thing went wrong. Later versions may add kinds. */
export type ErrorKind =
  | "config"
  | "validation"
  | "authentication"
  | "permission"
  | "not_found"
  | "conflict"
  | "plan_limit"
  | "rate_limit"
  | "delivery"
  | "api"
  | "connection"
  | "timeout"
  | "turn_ended"
  | (string & {});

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

/** An effect of a turn that failed while nobody was waiting for it. */
export interface FailedEffect {
  /** The verb, such as `trigger`. */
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
  /** Whether the call took effect in spite of failing. */
  readonly outcome: Outcome;
  /** The HTTP status, if there was a response. For a delivery error it may be the platform's. */
  readonly status: number | undefined;
  /** The id to quote to Novu after a failure of its own. */
  readonly errorId: string | undefined;
  /** How long Novu asked us to wait, in seconds. */
  readonly retryAfter: number | undefined;
  /** Everything that is wrong with an invalid request. */
  readonly violations: readonly Violation[];
  /** In a turn, the effects that failed while nobody was waiting for them. */
  readonly failedEffects: readonly FailedEffect[];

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

/** Starts the message of an error from `src/error.rs`. The error's members follow as JSON. */
const MARK = "NovuError:";

interface CoreError {
  kind: ErrorKind;
  outcome: Outcome;
  message: string;
  status: number | null;
  errorId: string | null;
  retryAfterSeconds: number | null;
  violations: Violation[];
  failedEffects: FailedEffect[];
}

/** Converts what the addon threw. Anything without the mark is a panic. */
export function fromAddon(thrown: unknown): NovuError {
  const { message } = thrown as Error;
  if (!message.startsWith(MARK)) {
    const text = `novu-agents failed inside (${message}). This is a bug; please report it.`;
    return new NovuError(text, { kind: "api", outcome: "unknown", cause: thrown });
  }
  const error: CoreError = JSON.parse(message.slice(MARK.length));
  return new NovuError(error.message, {
    kind: error.kind,
    outcome: error.outcome,
    status: error.status ?? undefined,
    errorId: error.errorId ?? undefined,
    retryAfter: error.retryAfterSeconds ?? undefined,
    violations: error.violations,
    failedEffects: error.failedEffects.map((effect) => ({ ...effect, subject: effect.subject ?? undefined })),
  });
}
