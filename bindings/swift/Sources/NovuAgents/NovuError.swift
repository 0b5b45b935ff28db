import Foundation

/// A call that failed. Look at ``outcome`` before trying it again.
public struct NovuError: Error, Hashable, Sendable {
    /// What sort of thing went wrong.
    public let kind: ErrorKind
    /// Whether the call took effect in spite of failing.
    public let outcome: Outcome
    /// The cause and the fix.
    public let message: String
    /// The HTTP status, if there was a response. For a delivery error it may be the platform's.
    public private(set) var status: Int?
    /// The id to quote to Novu after a failure of its own.
    public private(set) var errorId: String?
    /// How long Novu asked us to wait.
    public private(set) var retryAfter: Duration?
    /// Everything that is wrong with an invalid request.
    public private(set) var violations: [Violation] = []
    /// In a turn, each call that failed while nobody was waiting for it.
    public private(set) var failedEffects: [FailedEffect] = []

    init(_ failure: ErrorDetails) {
        kind = ErrorKind(rawValue: failure.kind)
        outcome = Outcome(rawValue: failure.outcome)
        message = failure.message
        status = failure.status.map(Int.init)
        errorId = failure.errorId
        retryAfter = failure.retryAfterMillis.map { .milliseconds($0) }
        violations = failure.violations
        failedEffects = failure.failedEffects.map(FailedEffect.init)
    }

    /// A panic in Rust, which may have come before or after the request left.
    init(bug: String) {
        kind = .internal
        outcome = .unknown
        message = "novu-agents failed unexpectedly: \(bug). Please report this."
    }

    /// The refusal of a value, in a turn that may have done something already.
    init(refusal error: Self, outcome: Outcome) {
        (kind, self.outcome, message, violations) = (error.kind, outcome, error.message, error.violations)
    }
}

extension NovuError: CustomStringConvertible, LocalizedError {
    /// The message.
    public var description: String { message }
    /// The message.
    public var errorDescription: String? { message }
}

/// A call in a turn, such as a queued trigger, that failed while nobody was waiting for it.
public struct FailedEffect: Hashable, Sendable {
    /// The call's name, such as `trigger` or `metadata.set`.
    public let verb: String
    /// The workflow, key or id that it was about, if any.
    public let subject: String
    /// What sort of thing went wrong.
    public let kind: ErrorKind
    /// Whether it took effect in spite of failing.
    public let outcome: Outcome
    /// The cause.
    public let message: String

    init(_ native: NativeFailedEffect) {
        verb = native.verb
        subject = native.subject
        kind = ErrorKind(rawValue: native.kind)
        outcome = Outcome(rawValue: native.outcome)
        message = native.message
    }
}

/// What sort of thing went wrong. Later versions may add kinds.
public struct ErrorKind: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
    /// The name that every language uses, such as `not_found`.
    public let rawValue: String
    /// The name that every language uses.
    public var description: String { rawValue }

    /// Makes a kind from its name.
    public init(rawValue: String) { self.rawValue = rawValue }
}

/// Whether a call that failed took effect.
public struct Outcome: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
    /// The name that every language uses, such as `not_applied`.
    public let rawValue: String
    /// The name that every language uses.
    public var description: String { rawValue }

    /// Makes an outcome from its name.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// Nothing lasting happened, so it is safe to send again.
    public static let notApplied = Self(rawValue: "not_applied")
    /// Some of it happened before the step that failed.
    public static let partial = Self(rawValue: "partial")
    /// Any or all of it may have happened.
    public static let unknown = Self(rawValue: "unknown")
}
