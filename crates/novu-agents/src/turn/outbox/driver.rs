//! The task that sends an outbox's batches, for as long as any is due.

use std::sync::Arc;

use super::journaled;
use super::queue::Entry;
use super::{Ended, Outbox};
use crate::sync::lock;
use crate::{CancelReason, Outcome};

pub(super) struct Driver {
    outbox: Arc<Outbox>,
    batch: Vec<Entry>,
    has_finished: bool,
}

impl Driver {
    pub fn new(outbox: Arc<Outbox>) -> Self {
        Self { outbox, batch: Vec::new(), has_finished: false }
    }

    pub async fn run(mut self) {
        let Outbox { route, journal, state, cut_off, cancel_reason, .. } = &*self.outbox;
        loop {
            let Some((batch, abandoned)) = lock(state).next_batch(route) else { break };
            self.batch = batch;
            let result = tokio::select! {
                result = journaled::send(route, journal.as_ref(), &self.batch) => result,
                _ = abandoned => Err(Ended::Cancelled.error().with_outcome(Outcome::Unknown)),
            };
            if let Some(journal) = journal {
                journaled::record(route, journal, &self.batch, &result).await;
            }
            let mut state = lock(state);
            state.settle(route, std::mem::take(&mut self.batch), result);
            if state.ended == Some(Ended::Stopped) {
                cancel_reason.get_or_init(|| CancelReason::Stopped);
                cut_off.cancel();
            }
        }
        self.has_finished = true;
    }
}

/// A task that panics, or whose runtime stops, must not leave anyone waiting for it.
impl Drop for Driver {
    fn drop(&mut self) {
        if self.has_finished {
            return;
        }
        let mut state = lock(&self.outbox.state);
        let in_flight = std::mem::take(&mut self.batch);
        state.fail_all(in_flight, &Ended::Broken.error().with_outcome(Outcome::Unknown));
        state.cut(Ended::Broken);
        state.stop_sending();
    }
}
