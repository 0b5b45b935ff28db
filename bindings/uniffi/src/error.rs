//! The core's error, as the parts from which each host builds its own.

use std::fmt;
use std::sync::{Arc, Mutex};

use novu_agents::host::{Failure, Thrown, Unseen};
use novu_agents::{FailedEffect, NovuError, Violation};

use crate::task::take;

pub type Result<T> = std::result::Result<T, NativeError>;

#[derive(Debug, uniffi::Record)]
pub struct ErrorDetails {
    pub kind: String,
    pub outcome: String,
    pub message: String,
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

/// An exception of the host's, which keeps the exception itself under `number`.
pub type NativeThrown = Thrown;

#[uniffi::remote(Record)]
pub struct NativeThrown {
    pub number: u64,
    pub description: String,
}

/// A verb's failure that the turn's code has not been given yet. Unless it is, the turn ends with it.
#[derive(uniffi::Object)]
pub struct UnseenFailure(Mutex<Option<Unseen>>);

#[uniffi::export]
impl UnseenFailure {
    /// Throws the failure. Call it once, as the last step before raising that in the waiting code.
    fn see(&self) -> Result<()> {
        take(&self.0).map_or(Ok(()), |unseen| Err(unseen.see().into()))
    }
}

impl fmt::Debug for UnseenFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("UnseenFailure")
    }
}

#[derive(Debug, uniffi::Error)]
pub enum NativeError {
    Failed {
        details: Box<ErrorDetails>,
    },
    Cancelled,
    Thrown {
        number: u64,
    },
    Unseen {
        failure: Arc<UnseenFailure>,
    },
    #[cfg(feature = "server")]
    Kit {
        reason: String,
    },
}

impl fmt::Display for NativeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl std::error::Error for NativeError {}

impl From<NovuError> for ErrorDetails {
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
        Self::Failed { details: Box::new(error.into()) }
    }
}

impl From<Violation> for NativeError {
    fn from(violation: Violation) -> Self {
        NovuError::from(violation).into()
    }
}

impl From<Failure> for NativeError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Thrown(number) => Self::Thrown { number },
            Failure::Novu(error) => error.into(),
            #[cfg(feature = "server")]
            Failure::Kit(reason) => Self::Kit { reason },
            // The library for apps has no test kit.
            #[cfg(not(feature = "server"))]
            Failure::Kit(reason) => novu_agents::host::panicked(Box::new(reason)).into(),
        }
    }
}

impl From<Unseen> for NativeError {
    fn from(unseen: Unseen) -> Self {
        Self::Unseen { failure: Arc::new(UnseenFailure(Mutex::new(Some(unseen)))) }
    }
}
