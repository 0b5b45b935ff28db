//! The task of one claimed turn: from what the store held, to what the store is told.

use std::future::pending;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use novu_agents_protocol::run::Record;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};
use uuid::Uuid;

use super::job::Job;
use super::middleware::wrap;
use super::model_input::Earlier;
use super::report::Reporter;
use super::run::{Halt, Run, TurnResult};
use super::scheduler::Scheduler;
use super::waiter::{Caller, Done};
use super::{Context, CutOff};
use crate::clock::now_timestamp;
use crate::log::Log;
use crate::playground::Playground;
use crate::store::{Attempt, Claim, Ending, JournalRows, Lease, Memory, Signed, Steps};
use crate::sync::lock;
use crate::turn::journal::Journal;
use crate::turn::outbox::Ended;
use crate::{ErrorKind, Message, NovuError, Outcome, Result};

const GIVEN_UP: &str = "Three processes were lost while they ran this turn, so it is not tried again.";

/// A turn that takes up room in its scheduler, until it is dropped.
pub(super) struct Running {
    scheduler: Arc<Scheduler>,
    lease: Arc<Lease>,
    attempt: Attempt,
    result: watch::Sender<Option<TurnResult>>,
    has_ended: bool,
}

/// A turn's deliveries, read.
#[derive(Default)]
struct Deliveries {
    /// The last, which the turn answers.
    job: Option<Job>,
    messages: Vec<Message>,
    failed: Vec<(Uuid, String)>,
}

impl Deliveries {
    fn log(&self) -> Log {
        let Some(Job { payload, .. }) = &self.job else { return Log::current() };
        Log::of_turn(&payload.agent_id, &payload.conversation_id, Some(&payload.delivery_id))
    }
}

impl Running {
    pub fn spawn(scheduler: Arc<Scheduler>, Claim { lease, attempt, bodies, memory, steps }: Claim) {
        let (result, mut caller, mut jobs) = (watch::Sender::new(None), None, Vec::new());
        let worker = {
            let mut state = lock(&scheduler.state);
            state.running.insert(lease.token, (Vec::new(), Done::of(&result)));
            state.running_bytes += attempt.last().held_bytes;
            for place in &attempt.places {
                jobs.push(state.waiters.get_mut(&place.id).and_then(|waiter| {
                    waiter.is_running = true;
                    if !waiter.caller.stopped.as_ref().is_some_and(CancellationToken::is_cancelled) {
                        caller = Some(waiter.caller.clone());
                    }
                    waiter.job.take()
                }));
            }
            caller.is_none().then(|| state.worker.clone()).flatten()
        };
        let caller = caller.or_else(|| {
            let worker = worker?;
            Some(Caller {
                extensions: (worker.adopt)(Done::of(&result))?,
                span: Span::none(),
                stopped: Some(worker.stopped),
                queue: None,
            })
        });
        let log =
            caller.as_ref().and_then(|caller| caller.extensions.get::<Log>().cloned()).unwrap_or_default();
        let running = Self { scheduler: scheduler.clone(), lease, attempt, result, has_ended: false };
        tokio::spawn(log.scope(async move {
            let turn = async {
                let deliveries = running.read(bodies, jobs);
                let (ending, result) = match caller {
                    Some(caller) => {
                        deliveries.log().scope(Box::pin(running.run(deliveries, memory, steps, caller))).await
                    }
                    None => (Some(Ending::HandedBack), None),
                };
                running.end(ending, result).await;
            };
            let _ = AssertUnwindSafe(turn).catch_unwind().await;
            scheduler.fill();
        }));
    }

    /// One that cannot be read is set aside, and its conversation goes on.
    fn read(&self, bodies: Vec<Signed>, jobs: Vec<Option<Job>>) -> Deliveries {
        let (mut read, mut names) = (Deliveries::default(), Vec::new());
        for ((place, Signed { signature, body }), job) in self.attempt.places.iter().zip(bodies).zip(jobs) {
            match job.map_or_else(
                || self.scheduler.setup.job(body.as_bytes(), Some(&signature), None),
                |job| Ok(Some(job)),
            ) {
                Ok(Some(job)) => {
                    names.push(CutOff::of(&job.payload));
                    read.messages.extend(job.payload.message.clone());
                    if let Some(url) = read.job.replace(job).and_then(|earlier| earlier.playground) {
                        Playground::skip(*url, "merged");
                    }
                }
                Ok(None) => {}
                Err(rejection) => {
                    tracing::error!(
                        "the stored delivery {} cannot be read, and is set aside. {}",
                        place.id,
                        rejection.message
                    );
                    read.failed.push((place.id, rejection.message));
                }
            }
        }
        if let Some((own, _)) = lock(&self.scheduler.state).running.get_mut(&self.lease.token) {
            *own = names;
        }
        read
    }

    /// Gives what to tell the store, and the turn's result unless it is to run again.
    async fn run(
        &self,
        Deliveries { job, messages, mut failed }: Deliveries,
        mut memory: Memory,
        steps: Steps,
        caller: Caller,
    ) -> (Option<Ending>, Option<TurnResult>) {
        let (attempt, setup) = (&self.attempt, &self.scheduler.setup);
        let unrun = |memory, failed, result| {
            (Some(Ending::Finished { memory, entries: Vec::new(), failed }), Some(result))
        };
        let Some(mut job) = job else { return unrun(memory, failed, Ok(())) };
        let mut reporter = Reporter::start(setup, &job.payload, attempt, job.playground.as_deref());
        let (journal, number) =
            match self.open_journal(&job, steps, std::mem::take(&mut memory.carried)).await {
                Ok((journal, number)) => (Arc::new(journal), number),
                Err(error) => {
                    reporter.end(None, Some(Arc::new(error.clone())));
                    return unrun(memory, failed, Err(Arc::new(error)));
                }
            };
        // A click is judged by what Novu knew when it was made.
        let ruling = memory.approvals.judge(&mut job.payload);
        let (last, joined) = (attempt.last(), messages.len().saturating_sub(1));
        let earlier = Earlier {
            turns: self.scheduler.turns.clone(),
            history_was_full: job.payload.has_full_history(),
            interrupted: (!memory.interrupted.is_empty()).then(|| memory.interrupted[..].into()),
        };
        memory.changes.apply(last.first_awaited, last.arrived, joined, &mut job.payload);
        let is_stored = self.scheduler.database.is_some();
        let prompt = job.prompt(&memory.approvals, is_stored);
        let handler = job.agent.handler_for(job.event, &job.payload, &prompt);
        if is_stored && earlier.history_was_full {
            match earlier.turns.entries(&job.payload.conversation_id).await {
                Ok(mut older) => {
                    Record::take_from(&mut older);
                    job.payload.extend_history(older);
                }
                Err(error) => tracing::warn!("this turn's history lacks its older entries. {error}"),
            }
        }

        let deadline = Instant::now() + setup.options.turn_deadline;
        let turn = caller
            .span
            .in_scope(|| job.open_turn(&setup.client, journal.clone(), number, deadline, &reporter));
        turn.runs().prompt = prompt;
        let outbox = turn.outbox().clone();
        (reporter.report.attempt, reporter.span) = (number, outbox.span.clone());
        outbox.end_with_card_edits(ruling.outcomes);
        let halted = self.halted(&caller, deadline);
        let ctx = Context {
            turn,
            event: handler.unwrap_or(job.event),
            payload: job.payload.into(),
            held_bytes: job.held_bytes,
            attempt: number,
            messages: messages.into(),
            journal,
            earlier,
            extensions: caller.extensions,
            locals: Arc::default(),
            subject: (),
        };
        let run = Run {
            ctx,
            refusal: ruling.refusal,
            handler: handler
                .and_then(|event| job.agent.handlers.get(&event))
                .map(|handler| wrap(handler, &setup.options.middleware)),
            given_up: attempt
                .gives_up
                .then(|| NovuError::new(ErrorKind::TurnEnded, GIVEN_UP).with_outcome(Outcome::Unknown)),
            is_final_attempt: caller.queue.is_none_or(|queue| queue.is_final_attempt),
            has_answered: false.into(),
            agent: job.agent,
        };
        let result = run.run_to_end(halted, &self.lease.overtaken).instrument(outbox.span.clone()).await;
        reporter.end(run.ctx.cancel_reason(), result.clone().ok().and_then(Result::err));
        if let Some(playground) = outbox.playground() {
            playground.flush().await;
        }

        let Context { turn, payload, messages, journal, .. } = run.ctx;
        let uses_model = turn.runs().is_used;
        if uses_model {
            let applied = outbox.with_applied(<[_]>::to_vec);
            let record = turn.runs().record(payload.prompted_at(), &applied);
            memory.interrupted.extend(record.map(Record::fit_to_store));
        }
        let applied = outbox.take_applied();
        memory.approvals.record(&payload, &applied);
        if self.lease.may_be_followed.load(Ordering::Relaxed) {
            memory.changes.record(attempt.turn_number, &payload, &applied, &now_timestamp());
        }
        match result {
            Ok(result) => {
                failed.extend(attempt.gives_up.then(|| (last.id, GIVEN_UP.into())));
                let written = if payload.event == "onMessage" { &messages[..] } else { &[] };
                let mut entries = Vec::new();
                if is_stored || uses_model {
                    entries = payload.turn_entries(written, &applied);
                    entries.extend(memory.interrupted.drain(..).map(Record::into_entry));
                    self.scheduler.turns.keep_in_memory(&payload.conversation_id, &entries);
                }
                (Some(Ending::Finished { memory, entries, failed }), Some(result))
            }
            Err(Halt::Interrupted) => {
                (Some(Ending::Interrupted(Memory { carried: journal.take_carried(), ..memory })), None)
            }
            Err(Halt::HandedBack) => (Some(Ending::HandedBack), None),
            Err(_) => (None, None),
        }
    }

    /// The journal, and the number of this attempt. A queue's turn has a database's journal, and not its lease.
    async fn open_journal(&self, job: &Job, steps: Steps, carried: Steps) -> Result<(Journal, u32)> {
        let lease = self.scheduler.database.as_ref().map(|_| self.lease.clone());
        let database = self.scheduler.setup.database.as_ref();
        let rows =
            database.map(|database| JournalRows::new(database, job.key, &job.payload.conversation_id, lease));
        let (number, steps) = match &rows {
            Some(rows) if rows.lease.is_none() => rows.open().await?,
            _ => (self.attempt.number, steps),
        };
        Ok((Journal::new(steps, carried, rows, self.attempt.may_be_interrupted), number))
    }

    fn halted(&self, caller: &Caller, deadline: Instant) -> impl Future<Output = Halt> + use<'_> {
        let (stopped, abandoned) =
            (caller.stopped.clone(), caller.queue.as_ref().map(|queue| queue.abandoned.clone()));
        let cancelled = async |token: Option<CancellationToken>| match token {
            Some(token) => token.cancelled().await,
            None => pending().await,
        };
        let at_closing = if self.scheduler.database.is_some() { Halt::HandedBack } else { Halt::Closed };
        async move {
            tokio::select! {
                biased;
                () = self.lease.lost() => Halt::LeaseLost,
                () = self.scheduler.cutting_off.cancelled() => at_closing,
                () = cancelled(stopped) => Halt::HandedBack,
                () = cancelled(abandoned) => Halt::Closed,
                () = sleep_until(deadline) => Halt::Deadline,
            }
        }
    }

    async fn end(mut self, ending: Option<Ending>, result: Option<TurnResult>) {
        // Before the store hears of it, since it may start the next attempt at once.
        if result.is_none() {
            self.leave_waiting();
        }
        if let Some(ending) = ending
            && let Err(error) = self.scheduler.store.end(self.lease.clone(), ending).get().await
        {
            tracing::error!(
                conversation_id = self.lease.conversation_id,
                "the store lacks this turn's end, so it may run again. {error}"
            );
        }
        if let Some(result) = &result {
            let mut state = lock(&self.scheduler.state);
            self.attempt.places.iter().for_each(|place| state.end_waiter(&place.id, result.clone()));
        }
        self.result.send_replace(Some(result.unwrap_or_else(|| Err(Arc::new(Ended::Cancelled.error())))));
        self.has_ended = true;
    }

    fn leave_waiting(&self) {
        let mut state = lock(&self.scheduler.state);
        for place in &self.attempt.places {
            match state.waiters.get_mut(&place.id) {
                // This process will not learn of its end.
                Some(_) if self.scheduler.database.is_some() && self.scheduler.drained.is_cancelled() => {
                    state.end_waiter(&place.id, Ok(()))
                }
                Some(waiter) => (waiter.is_running, waiter.is_stored) = (false, true),
                None => {}
            }
        }
    }

    /// In memory, all that waits behind it fails too. The conversation's next delivery starts anew.
    fn fail(&self) {
        self.leave_waiting();
        let lost = self.scheduler.store.abandon(&self.lease);
        let mut state = lock(&self.scheduler.state);
        for id in &lost {
            let has_started = self.attempt.places.iter().any(|place| place.id == *id);
            let outcome = if has_started { Outcome::Unknown } else { Outcome::NotApplied };
            state.end_waiter(id, Err(Arc::new(Ended::Broken.error().with_outcome(outcome))));
        }
        drop(state);
        let fate = if lost.is_empty() {
            "a turn will run again".into()
        } else {
            format!("{} turns are lost", lost.len())
        };
        tracing::error!(conversation_id = self.lease.conversation_id, "{fate}. {}", Ended::Broken.error());
    }
}

/// A task that panics, or whose runtime stops, must not leave its conversation blocked.
impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended {
            self.fail();
        }
        let mut state = lock(&self.scheduler.state);
        state.running.remove(&self.lease.token);
        state.running_bytes -= self.attempt.last().held_bytes;
        self.scheduler.progress.notify_waiters();
    }
}
