//! Watches a database for what other processes do: turns that they leave ready, and turns that they finish.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::scheduler::{CLOSED, Scheduler};
use super::waiter::Worker;
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Result};

const POLL_EVERY: Duration = Duration::from_millis(200);
const CHECKED_AT_ONCE: usize = 500;

impl Scheduler {
    pub fn start(self: &Arc<Self>, worker: Worker) -> impl Future<Output = Result<()>> + use<> {
        let (scheduler, opened) = (self.clone(), self.database.as_ref().map(|database| database.open()));
        async move {
            if scheduler.closed.is_cancelled() {
                return Err(NovuError::new(ErrorKind::Unavailable, CLOSED));
            }
            let Some(opened) = opened else { return Ok(()) };
            let opened = opened.await;
            if opened.as_ref().is_err_and(|error| error.kind() != ErrorKind::Unavailable) {
                // It will never work, so nothing should keep its process alive.
                scheduler.close(Some(Duration::ZERO)).await;
            } else {
                scheduler.employ(worker, true);
                scheduler.fill();
            }
            opened
        }
    }

    /// Runs the database's turns with `worker`, unless it has one that takes them all. Gives its `stopped`.
    pub fn employ(self: &Arc<Self>, worker: Worker, takes_all: bool) -> CancellationToken {
        let (mut state, stopped) = (lock(&self.state), worker.stopped.clone());
        if !state.takes_all || state.worker.as_ref().is_none_or(|current| current.stopped.is_cancelled()) {
            (state.worker, state.takes_all) = (Some(worker), takes_all);
        }
        if state.polling.as_ref().is_none_or(|polling| polling.is_finished()) && !self.closed.is_cancelled() {
            state.polling = Some(AbortOnDropHandle::new(tokio::spawn(poll(Arc::downgrade(self)))));
        }
        stopped
    }

    /// Ends the waits for deliveries that ran elsewhere. It looks at some of those after `serial`, and gives where to go on.
    async fn check_waiters(&self, serial: u64) -> u64 {
        let mut waiting = {
            let state = lock(&self.state);
            let stored = state.waiters.iter().filter(|(_, waiter)| waiter.is_stored && !waiter.is_running);
            Vec::from_iter(
                stored.map(|(id, waiter)| (waiter.serial, *id)).filter(|(other, _)| *other > serial),
            )
        };
        waiting.sort_unstable();
        let next = waiting.get(CHECKED_AT_ONCE).map_or(0, |(serial, _)| serial - 1);
        let ids = Vec::from_iter(waiting.into_iter().take(CHECKED_AT_ONCE).map(|(_, id)| id));
        if let Some(database) = self.database.as_ref().filter(|_| !ids.is_empty())
            && let Ok(unfinished) = database.unfinished(&ids).await
        {
            let (unfinished, mut state) = (HashSet::<_>::from_iter(unfinished), lock(&self.state));
            for id in ids.iter().filter(|id| !unfinished.contains(id)) {
                if state.waiters.get(id).is_some_and(|waiter| !waiter.is_running) {
                    state.end_waiter(id, Ok(()));
                }
            }
        }
        next
    }
}

/// It holds the scheduler only while it works, so dropping the bridge ends it.
async fn poll(scheduler: Weak<Scheduler>) {
    let mut serial = 0;
    while let Some(scheduler) = scheduler.upgrade().filter(|scheduler| !scheduler.drained.is_cancelled()) {
        scheduler.fill();
        serial = scheduler.check_waiters(serial).await;
        drop(scheduler);
        tokio::time::sleep(POLL_EVERY).await;
    }
}
