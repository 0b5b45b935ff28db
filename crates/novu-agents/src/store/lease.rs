//! The right to run a conversation's turn.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::sync::lock;

/// A database renews it for as long as anybody holds it.
pub(crate) struct Lease {
    pub conversation_id: String,
    pub token: Uuid,
    /// Cancelled when a newer message should interrupt the turn.
    pub overtaken: CancellationToken,
    /// False while it is known that no delivery waits behind the turn. A database cannot tell.
    pub may_be_followed: AtomicBool,
    lost: CancellationToken,
    /// By this process's clock, and before the database's expiry. In memory there is none.
    held_until: Mutex<Option<Instant>>,
}

impl Lease {
    pub(super) fn new(conversation_id: String, token: Uuid, held_until: Option<Instant>) -> Arc<Self> {
        Arc::new(Self {
            conversation_id,
            token,
            may_be_followed: AtomicBool::new(true),
            overtaken: CancellationToken::new(),
            lost: CancellationToken::new(),
            held_until: held_until.into(),
        })
    }

    /// Reads the clock, since a process that was paused runs for a moment before its timers fire.
    pub fn is_held(&self) -> bool {
        if self.held_until().is_some_and(|end| end <= Instant::now()) {
            self.lose();
        }
        !self.lost.is_cancelled()
    }

    pub async fn lost(&self) {
        while self.is_held() {
            match self.held_until() {
                Some(end) => drop(self.lost.run_until_cancelled(sleep_until(end)).await),
                None => self.lost.cancelled().await,
            }
        }
    }

    pub(super) fn held_until(&self) -> Option<Instant> {
        *lock(&self.held_until)
    }

    /// A lease that has run out stays lost.
    pub(super) fn extend(&self, end: Instant) {
        if self.is_held() {
            *lock(&self.held_until) = Some(end);
        }
    }

    pub(super) fn lose(&self) {
        self.lost.cancel();
    }
}
