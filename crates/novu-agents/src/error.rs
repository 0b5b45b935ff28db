//! The one error type, which every binding mirrors.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use crate::{Outcome, Violation};

/// The result of a call to Novu.
pub type Result<T, E = NovuError> = std::result::Result<T, E>;

/// Any error of your own code.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

#[rustfmt::skip]
#[path = "generated/error_kind.rs"]
mod kind;

pub use kind::ErrorKind;

/// Something that a turn queued or sent, such as a trigger, and that failed while nobody was waiting for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailedEffect {
    /// The turn's method that was called, such as `trigger` or `metadata.set`.
    pub verb: String,
    /// The workflow, key or id that it was about, if any.
    pub subject: String,
    /// What sort of thing went wrong.
    pub kind: ErrorKind,
    /// Whether it took effect in spite of failing.
    pub outcome: Outcome,
    /// The cause.
    pub message: String,
}

/// A call that failed. Look at [`outcome`](Self::outcome) before trying it again.
#[derive(Clone)]
pub struct NovuError(pub(crate) Box<Details>);

#[derive(Clone)]
pub(crate) struct Details {
    pub kind: ErrorKind,
    pub outcome: Outcome,
    pub message: String,
    pub status: Option<u16>,
    pub error_id: Option<String>,
    pub retry_after: Option<Duration>,
    pub violations: Vec<Violation>,
    pub failed_effects: Vec<FailedEffect>,
}

impl NovuError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            outcome: Outcome::NotApplied,
            message: message.into(),
            status: None,
            error_id: None,
            retry_after: None,
            violations: Vec::new(),
            failed_effects: Vec::new(),
        }))
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn no_secret_key() -> Self {
        Self::config("No secret key: set NOVU_SECRET_KEY, or pass one to the client.")
    }

    pub(crate) fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.0.outcome = outcome;
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the call took effect in spite of failing.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// The HTTP status, if there was a response. For a delivery error it may be the platform's.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The id to quote to Novu after a failure of its own.
    pub fn error_id(&self) -> Option<&str> {
        self.0.error_id.as_deref()
    }

    /// How long Novu asked us to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Everything that is wrong with an invalid request.
    pub fn violations(&self) -> &[Violation] {
        &self.0.violations
    }

    /// In a turn, all that it queued or sent, such as a trigger, and that failed while nobody was waiting.
    pub fn failed_effects(&self) -> &[FailedEffect] {
        &self.0.failed_effects
    }
}

impl fmt::Display for NovuError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)?;
        formatter.write_str(match self.0.outcome {
            Outcome::Partial => "\nOther steps were applied; send only what failed again.",
            Outcome::Unknown => "\nThe request may have taken effect; check before you send it again.",
            _ => "",
        })
    }
}

impl fmt::Debug for NovuError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, outcome, message, status, error_id, retry_after, violations, failed_effects } =
            &*self.0;
        formatter
            .debug_struct("NovuError")
            .field("kind", kind)
            .field("outcome", outcome)
            .field("message", message)
            .field("status", status)
            .field("error_id", error_id)
            .field("retry_after", retry_after)
            .field("violations", violations)
            .field("failed_effects", failed_effects)
            .finish()
    }
}

impl std::error::Error for NovuError {}

impl From<Vec<Violation>> for NovuError {
    fn from(violations: Vec<Violation>) -> Self {
        const SHOWN: usize = 3;
        let shown: Vec<_> = violations.iter().take(SHOWN).map(ToString::to_string).collect();
        let rest = match violations.len().saturating_sub(SHOWN) {
            0 => String::new(),
            more => format!(" | and {more} more in `violations`"),
        };
        let mut error =
            Self::new(ErrorKind::Validation, format!("Invalid, so not sent: {}{rest}", shown.join(" | ")));
        error.0.violations = violations;
        error
    }
}

impl From<Violation> for NovuError {
    fn from(violation: Violation) -> Self {
        vec![violation].into()
    }
}

pub(crate) fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
