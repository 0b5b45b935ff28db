//! What this process knows of a delivery beside what its store does: who sent it here, and who waits for its end.

use std::sync::Arc;

use http::Extensions;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::Span;

use super::CutOff;
use super::job::Job;
use super::run::TurnResult;
use crate::Outcome;
use crate::log::Log;
use crate::turn::outbox::Ended;

pub(super) struct Waiter {
    /// The order of arrival.
    pub serial: u64,
    pub turn: CutOff,
    pub caller: Caller,
    pub result: watch::Sender<Option<TurnResult>>,
    /// Only while it is being admitted. Parsed, a delivery takes too much memory to wait in.
    pub job: Option<Job>,
    /// Whether the store has said that it has it.
    pub is_stored: bool,
    pub is_running: bool,
}

#[derive(Clone)]
pub(super) struct Caller {
    pub extensions: Extensions,
    /// The parent of its turn's span.
    pub span: Span,
    /// With a database, its [`Worker::stopped`].
    pub stopped: Option<CancellationToken>,
    pub queue: Option<QueueCall>,
}

/// A call of `run`.
#[derive(Clone)]
pub(super) struct QueueCall {
    pub abandoned: CancellationToken,
    pub is_final_attempt: bool,
}

/// Where the turns run that a database holds, and no request to this process brought.
#[derive(Clone)]
pub(crate) struct Worker {
    /// Gives the extensions for a turn with this end, unless it can run none just now.
    pub adopt: Arc<dyn Fn(Done) -> Option<Extensions> + Send + Sync>,
    /// Cancelled when it can run no more handlers. Its turns are then handed back.
    pub stopped: CancellationToken,
    pub log: Log,
}

impl Worker {
    /// Rust's handlers run wherever their turn does.
    pub fn own() -> Self {
        Self {
            adopt: Arc::new(|_| Some(Extensions::new())),
            stopped: CancellationToken::new(),
            log: Log::current(),
        }
    }
}

/// Resolves when a turn is over.
#[derive(Clone)]
pub(crate) struct Done(watch::Receiver<Option<TurnResult>>);

impl Done {
    pub(super) fn of(result: &watch::Sender<Option<TurnResult>>) -> Self {
        Self(result.subscribe())
    }

    pub async fn wait(self) {
        let _ = self.result().await;
    }

    /// Waits for that, and tells what the turn failed with.
    pub async fn result(mut self) -> TurnResult {
        let result = self.0.wait_for(Option::is_some).await.map(|result| result.clone());
        result
            .ok()
            .flatten()
            .unwrap_or_else(|| Err(Arc::new(Ended::Broken.error().with_outcome(Outcome::Unknown))))
    }

    #[cfg(feature = "bindings")]
    pub fn is_over(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub(super) fn has_succeeded(&self) -> bool {
        matches!(*self.0.borrow(), Some(Ok(())))
    }
}
