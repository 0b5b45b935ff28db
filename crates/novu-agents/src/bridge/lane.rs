//! The task that runs one conversation's turns, for as long as any waits.

use std::sync::Arc;
use std::time::SystemTime;

use novu_agents_protocol::delivery::RecentChanges;
use tokio_util::sync::CancellationToken;

use super::job::Finished;
use super::scheduler::{QueuedJob, Scheduler};
use crate::log::Log;
use crate::sync::lock;

pub(super) struct Lane {
    scheduler: Arc<Scheduler>,
    conversation: String,
    changes: RecentChanges,
    has_finished: bool,
}

impl Lane {
    pub fn new(scheduler: Arc<Scheduler>, conversation: String) -> Self {
        Self { scheduler, conversation, changes: RecentChanges::default(), has_finished: false }
    }

    pub async fn run(mut self) {
        while let Some((number, queued)) = self.scheduler.next_job(&self.conversation) {
            let log = queued.job.extensions.get::<Log>().cloned().unwrap_or_default();
            log.scope(self.take_turn(number, queued)).await;
        }
        self.has_finished = true;
    }

    async fn take_turn(&mut self, number: u64, queued: QueuedJob) {
        let QueuedJob { mut job, serial, first_awaited, arrived, abandoned } = queued;
        let Self { scheduler, conversation, changes, .. } = self;
        let mut approvals = lock(&scheduler.approvals).pop(conversation).unwrap_or_default();
        // A click is judged by what Novu knew when it was made.
        let ruling = approvals.judge(&mut job.payload);
        changes.apply(first_awaited, arrived, &mut job.payload);

        let time_is_up = time_is_up(scheduler, abandoned);
        let Finished { result, payload, journal } = job.run(&scheduler.client, ruling, time_is_up).await;

        approvals.record(&payload, &journal);
        if !approvals.is_empty() {
            lock(&scheduler.approvals).put(conversation.clone(), approvals);
        }
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        changes.record(number, &payload, journal, &now);
        scheduler.finish(conversation, serial, result);
    }
}

async fn time_is_up(scheduler: &Scheduler, abandoned: Option<CancellationToken>) {
    let abandoned = async {
        match abandoned {
            Some(abandoned) => abandoned.cancelled().await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        () = scheduler.cutting_off.cancelled() => {}
        () = abandoned => {}
        () = tokio::time::sleep(scheduler.deadline) => {}
    }
}

/// A task that panics, or whose runtime stops, must not leave its conversation blocked.
impl Drop for Lane {
    fn drop(&mut self) {
        if !self.has_finished {
            self.scheduler.fail_lane(&self.conversation);
        }
    }
}
