//! Failures on their way between the core and a host.

use std::any::Any;
use std::error::Error;
use std::fmt;

use serde_json::{Value, json};

use crate::error::panic_text;
use crate::{ErrorKind, NovuError, Outcome};

/// An exception of the host's, which keeps the exception itself under a number of its own choosing.
#[derive(Clone, Debug)]
pub struct Thrown {
    /// Comes back in [`Failure::Thrown`].
    pub number: u64,
    /// For the log. None of it leaves the process.
    pub description: String,
}

impl fmt::Display for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.description)
    }
}

impl Error for Thrown {}

/// What a host raises.
#[derive(Clone, Debug)]
pub enum Failure {
    /// Its own exception, by its number.
    Thrown(u64),
    /// The core's error.
    Novu(NovuError),
    /// A test kit could not do as asked. The text names the fix.
    Kit(String),
}

impl Failure {
    pub(super) fn of(error: &(dyn Error + 'static)) -> Self {
        match (error.downcast_ref::<Thrown>(), error.downcast_ref::<NovuError>()) {
            (Some(thrown), _) => Self::Thrown(thrown.number),
            (_, Some(error)) => Self::Novu(error.clone()),
            _ => Self::Novu(
                NovuError::new(ErrorKind::Internal, error.to_string()).with_outcome(Outcome::Unknown),
            ),
        }
    }
}

impl From<NovuError> for Failure {
    fn from(error: NovuError) -> Self {
        Self::Novu(error)
    }
}

#[cfg(feature = "testing")]
impl From<crate::testing::TestError> for Failure {
    fn from(error: crate::testing::TestError) -> Self {
        match error {
            crate::testing::TestError::Handler(error) => Self::of(&*error),
            refusal => Self::Kit(refusal.to_string()),
        }
    }
}

/// The error for a panic that a binding caught.
pub fn panicked(panic: Box<dyn Any + Send>) -> NovuError {
    let message = format!("A bug in novu-agents ended the call; please report it: {}", panic_text(&*panic));
    NovuError::new(ErrorKind::Internal, message).with_outcome(Outcome::Unknown)
}

/// An error's members, for a host that builds its own exception from them.
pub fn error_json(error: &NovuError) -> Value {
    json!({
        "kind": error.kind().as_str(),
        "outcome": error.outcome(),
        "message": error.to_string(),
        "status": error.status(),
        "errorId": error.error_id(),
        "retryAfterSeconds": error.retry_after().map(|delay| delay.as_secs_f64()),
        "violations": error.violations(),
        "failedEffects": Value::from_iter(error.failed_effects().iter().map(|failed| json!({
            "verb": failed.verb,
            "subject": failed.subject,
            "kind": failed.kind.as_str(),
            "outcome": failed.outcome,
            "message": failed.message,
        }))),
    })
}
