//! The options of one call.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use futures_util::future::BoxFuture;
use novu_agents_protocol::limits::IDEMPOTENCY_KEY_CHARS;
use tokio::time::Instant;

use super::RouteGroup;
use crate::secret::Secret;
use crate::{NovuError, Result};

/// As good as for ever, and small enough to add to a clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub(crate) fn checked_timeout(timeout: Duration) -> Result<Duration> {
    if timeout.is_zero() {
        return Err(NovuError::config("A timeout must be a number above zero."));
    }
    Ok(timeout.min(LONGEST_TIMEOUT))
}

/// The options of one call.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CallOptions {
    pub(crate) idempotency_key: Option<String>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) group: RouteGroup,
    /// Novu refuses a secret key here, so one is sent only for want of a token.
    pub(crate) needs_token: bool,
    /// A secret in the request's body, which an error must not repeat.
    pub(crate) body_secret: Option<Secret>,
    /// The whole URL that a delivery named for the route, in place of the one below the client's own.
    pub(crate) url: Option<String>,
    /// The deadline of the handler's turn that makes the call.
    pub(crate) deadline: Option<Instant>,
    pub(crate) backoff: Option<Backoff>,
    /// Counts each attempt.
    pub(crate) requests: Option<Arc<AtomicU32>>,
}

/// Takes the place of the sleep between attempts, for as long as none of them has had any effect.
#[derive(Clone)]
pub(crate) struct Backoff(pub Arc<AssertUnwindSafe<Box<Sleep>>>);

type Sleep = dyn Fn(Duration) -> BoxFuture<'static, Result<()>> + Send + Sync;

impl Backoff {
    /// The assertion keeps the public `CallOptions` unwind-safe.
    pub fn new(sleep: impl Fn(Duration) -> BoxFuture<'static, Result<()>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(sleep))))
    }
}

impl fmt::Debug for Backoff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Backoff")
    }
}

impl CallOptions {
    /// No options yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The `Idempotency-Key` to send in place of a random one. Novu ignores it unless idempotency
    /// is turned on for the organisation.
    pub fn idempotency_key(self, key: impl Into<String>) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    /// How long one attempt of this call may take.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub(crate) fn checked_key(&self) -> Result<Option<&str>> {
        let fits_a_header = |key: &str| {
            (1..=IDEMPOTENCY_KEY_CHARS).contains(&key.len())
                && key.trim() == key
                && key.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ')
        };
        match self.idempotency_key.as_deref() {
            Some(key) if !fits_a_header(key) => Err(NovuError::config(
                "An idempotency key must be 1 to 255 printable ASCII characters, with no space at either end.",
            )),
            key => Ok(key),
        }
    }
}
