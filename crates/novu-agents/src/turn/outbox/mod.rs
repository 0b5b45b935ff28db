//! Sends a turn's effects in order, one request at a time, because Novu orders nothing between requests.

mod driver;
mod journaled;
mod ledger;
mod queue;
mod route;
mod settle;
mod state;

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use novu_agents_protocol::effect::{Applied, Effect};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::field::Empty;
use tracing::{Instrument, Span};

pub(crate) use ledger::{Failed, Receipt, Settled};
pub(crate) use route::Route;
pub(crate) use state::Ended;

use crate::log::Log;
use crate::per_process::process_id;
use crate::playground::Playground;
use crate::sync::lock;
use crate::turn::journal::Journal;
use crate::{CancelReason, ErrorKind, NovuError, Result};
use driver::Driver;
use state::State;

/// How long later messages wait for a stream's first words. Its producer may itself be waiting for one of them.
const PLACE_HELD_FOR: Duration = Duration::from_secs(2);

pub(crate) struct Outbox {
    pub route: Route,
    /// A handler's turn has one.
    pub journal: Option<Arc<Journal>>,
    pub span: Span,
    pub log: Log,
    /// Cancelled when the turn is stopped or cancelled.
    pub cut_off: CancellationToken,
    /// Set before that, where the reason is known.
    pub cancel_reason: OnceLock<CancelReason>,
    runtime: Handle,
    process: u32,
    state: Mutex<State>,
}

/// A message's place in the order, taken before there is any text for it.
pub(crate) struct Place {
    outbox: Arc<Outbox>,
    ticket: u64,
    _expiry: AbortOnDropHandle<()>,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.outbox.change(|state| state.queue.give_up(self.ticket));
    }
}

impl Outbox {
    /// A handler's turn is a run: it tells Novu of its start, and notes what it applies.
    pub fn new(route: Route, journal: Option<Arc<Journal>>) -> Arc<Self> {
        let span = tracing::info_span!(
            "novu.turn",
            agent_id = route.run.agent_id,
            conversation_id = route.run.conversation_id,
            delivery_id = journal.as_ref().map(|_| &route.run.turn_id),
            outcome = Empty,
            otel.status_code = Empty,
        );
        Arc::new(Self {
            state: Mutex::new(State::new(&route, journal.clone())),
            journal,
            route,
            span,
            log: Log::current(),
            cut_off: CancellationToken::new(),
            cancel_reason: OnceLock::new(),
            runtime: Handle::current(),
            process: process_id(),
        })
    }

    pub fn playground(&self) -> Option<&Playground> {
        self.route.playground.as_deref()
    }

    /// For the error of a verb that has sent nothing.
    pub fn refuse(&self, verb: &str, error: NovuError) -> NovuError {
        if let Some(playground) = self.playground().filter(|_| error.kind() != ErrorKind::TurnEnded) {
            playground.refused(verb, &error);
        }
        self.with_turn_outcome(error)
    }

    /// Starts a task of this turn's.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
        // Boxed first, since each wrapper would copy its kilobytes again.
        self.runtime.spawn(self.log.scope(Box::pin(task).instrument(self.span.clone())))
    }

    /// Changes the state, and starts to send if that has made anything due.
    fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state);
        let must_start = !state.is_sending && state.queue.has_due();
        state.is_sending |= must_start;
        // A runtime that has stopped drops the task at once, and the driver then takes this lock.
        drop(state);
        if must_start {
            self.spawn(Driver::new(self.clone()).run());
        }
        result
    }

    /// For the handler of a resolve: resolving again would call it again, for ever.
    pub fn ignore_resolve(&self) {
        lock(&self.state).ignores_resolve = true;
    }

    /// For approval cards. These edits go after the turn's last message, and cannot fail it.
    pub fn end_with_card_edits(&self, card_edits: Vec<Effect>) {
        lock(&self.state).card_edits = card_edits;
    }

    pub fn ended(&self) -> Option<Ended> {
        lock(&self.state).ended
    }

    pub fn check_open(&self) -> Result<()> {
        lock(&self.state).check_open()
    }

    /// A forked child has none of the threads that send a turn, and may find its locks held.
    pub fn check_process(&self) -> Result<()> {
        if self.process == process_id() {
            return Ok(());
        }
        let message =
            "This turn belongs to the process that this one was forked from. Start another turn here.";
        Err(NovuError::new(ErrorKind::TurnEnded, message))
    }

    /// Holds an effect until a later request can take it along.
    pub fn queue(&self, effect: Effect) -> Result<()> {
        let mut state = lock(&self.state);
        state.check_open()?;
        state.push(&self.route, effect);
        Ok(())
    }

    /// Sends these effects, after all that is queued.
    pub fn send(self: &Arc<Self>, effects: Vec<Effect>) -> Result<Receipt> {
        self.change(|state| {
            state.check_open()?;
            Ok(state.push_awaited(&self.route, effects).1)
        })
    }

    /// Sends typing or a step, for which nobody waits. Its failure is not the turn's.
    pub fn hint(self: &Arc<Self>, effect: Effect) {
        self.change(|state| {
            if state.ended.is_none() {
                state.push(&self.route, effect);
                state.queue.release();
            }
        });
    }

    /// Keeps later messages back until the place is filled, dropped or has expired.
    pub fn reserve(self: &Arc<Self>) -> Place {
        let (outbox, ticket) = (self.clone(), lock(&self.state).queue.reserve());
        let expiry = self.spawn(async move {
            tokio::time::sleep(PLACE_HELD_FOR).await;
            outbox.change(|state| state.queue.give_up(ticket));
        });
        Place { outbox: self.clone(), ticket, _expiry: AbortOnDropHandle::new(expiry) }
    }

    /// Sends a message in its place.
    pub fn fill(self: &Arc<Self>, place: Place, message: Effect) -> Result<Receipt> {
        self.change(|state| {
            state.check_open()?;
            let (waiter, receipt) = Receipt::new();
            let step = state.step(&message);
            state.queue.fill(place.ticket, message).set_step(step).waiters.push(waiter);
            state.queue.release();
            Ok(receipt)
        })
    }

    /// The turn's code has returned, so nobody is left to see a failure.
    pub fn code_returned(&self) {
        lock(&self.state).has_returned = true;
    }

    /// A handler has returned into a middleware, which can see a failure.
    pub fn code_resumed(&self) {
        lock(&self.state).has_returned = false;
    }

    #[cfg(feature = "bindings")]
    pub fn has_code_returned(&self) -> bool {
        lock(&self.state).has_returned
    }

    /// Hands a failure to the turn's code, so that the turn's end need not, unless that code has returned.
    pub fn report(&self, Failed { ticket, error }: Failed) -> NovuError {
        if self.check_process().is_err() {
            return error;
        }
        let mut state = lock(&self.state);
        if !state.has_returned {
            state.ledger.mark_reported(ticket);
        }
        state.with_turn_outcome(&self.route, ticket, error)
    }

    /// Takes a failure that the client deals with itself.
    pub fn mark_handled(&self, Failed { ticket, error }: Failed) -> NovuError {
        let mut state = lock(&self.state);
        state.ledger.mark_reported(ticket);
        state.with_turn_outcome(&self.route, ticket, error)
    }

    /// For an error that no request gave, such as an invalid verb's. Its outcome becomes the whole turn's,
    /// unless it comes too late to fail that.
    pub fn with_turn_outcome(&self, error: NovuError) -> NovuError {
        if self.check_process().is_err() || self.ended() == Some(Ended::Returned) {
            return error;
        }
        self.report(error.into())
    }

    /// Takes no more verbs, and sends all that is queued: the messages of `answer`, `resolve`, then `closing`.
    /// If one of those messages fails, what follows it is not sent.
    pub fn close(self: &Arc<Self>, answer: Vec<Effect>, closing: Vec<Effect>) -> Option<Receipt> {
        self.change(|state| state.close(&self.route, answer, closing))
    }

    /// Whether what [`close`](Self::close) was to show the user is on its way, or has arrived.
    pub fn final_effect_has_left(&self) -> bool {
        let state = lock(&self.state);
        state.final_effect.is_some_and(|ticket| !state.queue.contains(ticket))
    }

    /// Takes verbs again after [`close`](Self::close), for the handler of an error.
    pub fn reopen(&self) {
        let mut state = lock(&self.state);
        state.ended.take_if(|ended| *ended == Ended::Returned);
        state.has_returned = false;
    }

    /// What clears the typing indicator and plan card that this turn started.
    pub fn cleanup(&self, was_cut_short: bool) -> Vec<Effect> {
        lock(&self.state).cleanup(was_cut_short)
    }

    /// Forgets the effects that were waiting for a request to ride with.
    pub fn drop_queued(&self) {
        lock(&self.state).queue.take_held();
    }

    /// Abandons the request in flight and all that waits.
    pub fn cancel(&self) {
        lock(&self.state).cut(Ended::Cancelled);
        self.cut_off.cancel();
    }

    /// Like [`cancel`](Self::cancel), but the request in flight may end, so that the journal learns its result.
    pub fn halt(&self) {
        lock(&self.state).halt(Ended::Cancelled);
        self.cut_off.cancel();
    }

    /// Settles once nothing that is due is left to send.
    pub fn idle(&self) -> Receipt {
        let (waiter, receipt) = Receipt::new();
        let mut state = lock(&self.state);
        state.idle_waiters.push(waiter);
        state.wake_if_idle();
        receipt
    }

    /// The failures that the turn's code has not seen, as one error.
    pub fn take_report(&self) -> Result<()> {
        lock(&self.state).ledger.take_report().map_or(Ok(()), Err)
    }

    /// Reads what the turn has applied so far.
    pub fn with_applied<T>(&self, read: impl FnOnce(&[Applied]) -> T) -> T {
        read(lock(&self.state).ledger.applied.as_deref().unwrap_or_default())
    }

    /// What the turn applied. Its messages have the ids by which a later turn can name them.
    pub fn take_applied(&self) -> Vec<Applied> {
        let mut applied = lock(&self.state).ledger.applied.take().unwrap_or_default();
        for Applied { effect, .. } in &mut applied {
            if let Effect::Post { id, .. } | Effect::Edit { id, .. } | Effect::Delete { id } = effect {
                *id = self.route.lasting_id(id);
            }
        }
        applied
    }
}
