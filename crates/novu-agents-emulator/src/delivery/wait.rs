//! Waiting for a delivery's turn to end.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::bridge::{DeliveryFailure, DeliveryRecord, DeliveryStatus};
use crate::dispatcher::DeliveryLog;
use crate::error::ControlError;
use crate::state::Shared;

pub(crate) const DEFAULT_WAIT: Duration = Duration::from_secs(30);

/// An event on its way to the agent. It is sent whether or not anyone waits for it.
#[derive(Clone)]
pub struct Delivery {
    shared: Arc<Shared>,
    id: u64,
}

/// Why a wait ended before the turn did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitError {
    /// The event, or an `onResolve` that it caused, did not reach the bridge.
    #[non_exhaustive]
    Undelivered {
        /// The event's name.
        event: String,
        /// Why.
        failure: DeliveryFailure,
    },
    /// The time ran out.
    #[non_exhaustive]
    Timeout {
        /// What had yet to happen.
        waiting_for: String,
    },
    /// The emulator does not have the delivery: it was reset or dropped, or has made too many since.
    Forgotten,
}

impl fmt::Display for WaitError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undelivered { event, failure } => write!(formatter, "{event} was not delivered: {failure}"),
            Self::Timeout { waiting_for } => write!(formatter, "timed out waiting for {waiting_for}"),
            Self::Forgotten => formatter
                .write_str("the emulator has no such delivery; a reset or a stop forgets them, as does age"),
        }
    }
}

impl std::error::Error for WaitError {}

impl From<WaitError> for ControlError {
    fn from(error: WaitError) -> Self {
        let status = match error {
            WaitError::Undelivered { .. } => 424,
            WaitError::Timeout { .. } => 408,
            WaitError::Forgotten => 404,
        };
        Self::new(status, error)
    }
}

impl Delivery {
    pub(crate) fn new(shared: Arc<Shared>, id: u64) -> Self {
        Self { shared, id }
    }

    /// The [`DeliveryRecord::id`].
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The delivery as it is now, unless the emulator has forgotten it.
    pub fn record(&self) -> Option<DeliveryRecord> {
        self.shared.lock().dispatcher.log.get(self.id)
    }

    /// Waits up to 30 seconds until the bridge has acknowledged the event, its turn has ended, and
    /// so have the `onResolve` turns that it caused. A turn that ends in an error has ended too:
    /// see [`DeliveryRecord::outcome`].
    ///
    /// # Errors
    ///
    /// When one of those events cannot be delivered, or the time runs out.
    pub async fn wait(&self) -> Result<DeliveryRecord, WaitError> {
        self.wait_up_to(DEFAULT_WAIT).await
    }

    /// [`wait`](Self::wait), with another time limit.
    ///
    /// # Errors
    ///
    /// As for `wait`.
    pub async fn wait_up_to(&self, limit: Duration) -> Result<DeliveryRecord, WaitError> {
        let mut changes = self.shared.lock().dispatcher.log.watch();
        let settled = async {
            while matches!(check(&self.shared.lock().dispatcher.log, self.id), Err(WaitError::Timeout { .. }))
            {
                // This cannot fail: the sender lives as long as `self`.
                let _ = changes.changed().await;
            }
        };
        let _ = tokio::time::timeout(limit, settled).await;
        let log = &self.shared.lock().dispatcher.log;
        check(log, self.id)?;
        log.get(self.id).ok_or(WaitError::Forgotten)
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Delivery").field("id", &self.id).finish_non_exhaustive()
    }
}

/// What a wait would say if its time ran out now.
fn check(log: &DeliveryLog, id: u64) -> Result<(), WaitError> {
    let (mut unchecked, mut waiting_for) = (vec![id], None);
    while let Some(id) = unchecked.pop() {
        let record = log.summary(id).ok_or(WaitError::Forgotten)?;
        let event = &record.event;
        if let Some(failure) = record.failure.clone() {
            return Err(WaitError::Undelivered { event: event.clone(), failure });
        }
        if record.status == DeliveryStatus::Sending {
            waiting_for.get_or_insert_with(|| format!("the bridge to acknowledge {event}"));
        } else if record.outcome.is_none() && record.repeats.is_none() {
            waiting_for.get_or_insert_with(|| {
                format!(
                    "the {event} turn to end. The bridge acknowledged it, but no run-finish or run-error \
                     (on the reply route, no typing stop) has reached the emulator"
                )
            });
        }
        unchecked.extend(record.caused.iter().chain(&record.repeats));
    }
    waiting_for.map_or(Ok(()), |waiting_for| Err(WaitError::Timeout { waiting_for }))
}
