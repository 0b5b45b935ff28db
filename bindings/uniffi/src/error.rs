//! The core's error, as the parts from which each host builds its own.

use std::fmt;

use novu_agents::{FailedEffect, NovuError, Violation};

pub type Result<T> = std::result::Result<T, NativeError>;

#[derive(Debug, uniffi::Record)]
pub struct Failure {
    kind: String,
    outcome: String,
    message: String,
    status: Option<u16>,
    error_id: Option<String>,
    retry_after_millis: Option<i64>,
    violations: Vec<Violation>,
    failed_effects: Vec<NativeFailedEffect>,
}

#[derive(Debug, uniffi::Record)]
pub struct NativeFailedEffect {
    verb: String,
    subject: String,
    kind: String,
    outcome: String,
    message: String,
}

impl From<&FailedEffect> for NativeFailedEffect {
    fn from(failed: &FailedEffect) -> Self {
        Self {
            verb: failed.verb.clone(),
            subject: failed.subject.clone(),
            kind: failed.kind.as_str().into(),
            outcome: failed.outcome.as_str().into(),
            message: failed.message.clone(),
        }
    }
}

#[derive(Debug, uniffi::Error)]
pub enum NativeError {
    Failed { failure: Box<Failure> },
    Cancelled,
}

impl fmt::Display for NativeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Failed { failure } => &failure.message,
            Self::Cancelled => "cancelled",
        })
    }
}

impl std::error::Error for NativeError {}

impl From<NovuError> for Failure {
    fn from(error: NovuError) -> Self {
        Self {
            kind: error.kind().as_str().into(),
            outcome: error.outcome().as_str().into(),
            message: error.to_string(),
            status: error.status(),
            error_id: error.error_id().map(String::from),
            retry_after_millis: error
                .retry_after()
                .map(|delay| delay.as_millis().try_into().unwrap_or(i64::MAX)),
            violations: error.violations().to_vec(),
            failed_effects: error.failed_effects().iter().map(Into::into).collect(),
        }
    }
}

impl From<NovuError> for NativeError {
    fn from(error: NovuError) -> Self {
        Self::Failed { failure: Box::new(error.into()) }
    }
}

impl From<Violation> for NativeError {
    fn from(violation: Violation) -> Self {
        NovuError::from(violation).into()
    }
}
