//! What an outbox knows, and how its calls change that. Nothing here waits.

use std::sync::Arc;

use novu_agents_protocol::channels::may_show_plan_card;
use novu_agents_protocol::effect::Effect;
use tokio::sync::oneshot;

use super::ledger::{Ledger, Receipt, Waiter};
use super::queue::{Entry, Queue};
use super::route::Route;
use crate::turn::journal::{Journal, Step};
use crate::{ErrorKind, NovuError, Outcome, Result, Typing};

/// Why a turn takes no more verbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ended {
    Returned,
    Stopped,
    Cancelled,
    /// One of its tasks panicked, or was dropped with its runtime.
    Broken,
    /// Another process may be running it.
    LeaseLost,
}

impl Ended {
    pub fn error(self) -> NovuError {
        let message = match self {
            Self::Returned => {
                "The turn has ended. Await its verbs before its code returns, or start another turn."
            }
            Self::Stopped => "The user stopped the turn, so Novu takes nothing more from it.",
            Self::Cancelled => "The turn was cancelled, or ran past its deadline.",
            Self::LeaseLost => "This process has lost the turn's lease, so it sends nothing more.",
            Self::Broken => {
                let message =
                    "The task that ran the turn has died. Keep its runtime alive until the turn ends.";
                return NovuError::new(ErrorKind::Internal, message);
            }
        };
        NovuError::new(ErrorKind::TurnEnded, message)
    }
}

#[derive(Default)]
pub(super) struct State {
    pub queue: Queue,
    pub ledger: Ledger,
    pub ended: Option<Ended>,
    pub has_returned: bool,
    pub is_sending: bool,
    pub in_flight: Option<InFlight>,
    pub idle_waiters: Vec<Waiter>,
    pub may_be_typing: bool,
    pub ignores_resolve: bool,
    /// Edits to end the turn with, of messages that the turn itself leaves alone.
    pub card_edits: Vec<Effect>,
    /// The ticket of the message, notice or run's end with which the turn last closed.
    pub final_effect: Option<u64>,
    journal: Option<Arc<Journal>>,
    has_typed: bool,
    has_plan_card: bool,
}

pub(super) struct InFlight {
    /// Dropping it abandons the request.
    _wanted: oneshot::Sender<()>,
    would_double: bool,
}

impl State {
    pub fn new(route: &Route, journal: Option<Arc<Journal>>) -> Self {
        let is_run = journal.is_some();
        let mut state =
            Self { journal, queue: Queue::numbered_after(route.last_sequence), ..Self::default() };
        state.ledger.applied = is_run.then(Vec::new);
        if is_run && route.is_ingest() {
            state.queue.push(Effect::RunStart);
        }
        state
    }

    pub fn step(&self, effect: &Effect) -> Step {
        self.journal.as_ref().map(|journal| journal.step(effect)).unwrap_or_default()
    }

    pub fn check_open(&self) -> Result<()> {
        self.ended.map_or(Ok(()), |ended| Err(ended.error()))
    }

    pub fn push(&mut self, route: &Route, effect: Effect) -> Option<&mut Entry> {
        if !route.carries(&effect) {
            return None;
        }
        match &effect {
            Effect::Typing(typing) => {
                self.may_be_typing = *typing != Typing::Stop;
                self.has_typed |= self.may_be_typing;
            }
            // Elsewhere a run's end would close nothing but another turn's run.
            Effect::ToolStarted(_) | Effect::RunStep(_) => {
                self.has_plan_card = may_show_plan_card(&route.conversation)
            }
            Effect::Resolve(_) if self.ignores_resolve => return None,
            _ => {}
        }
        let step = self.step(&effect);
        Some(self.queue.push(effect).set_step(step))
    }

    /// Adds effects of which each needs those before it, and makes them due. Gives their tickets,
    /// and the last one's receipt.
    pub fn push_awaited(&mut self, route: &Route, effects: Vec<Effect>) -> (Vec<u64>, Receipt) {
        let (waiter, receipt) = Receipt::new();
        let (mut tickets, mut waiter, count) = (Vec::new(), Some(waiter), effects.len());
        for (index, effect) in effects.into_iter().enumerate() {
            if let Some(entry) = self.push(route, effect) {
                tickets.push(entry.ticket);
                entry.waiters.extend(waiter.take_if(|_| index + 1 == count));
            }
        }
        if let Some(unused) = waiter {
            let _ = unused.send(Ok(()));
        }
        tickets.iter().for_each(|ticket| self.queue.gate(*ticket));
        self.queue.release();
        (tickets, receipt)
    }

    pub fn close(&mut self, route: &Route, answer: Vec<Effect>, closing: Vec<Effect>) -> Option<Receipt> {
        self.ended.get_or_insert(Ended::Returned);
        let (tickets, receipt) = (!answer.is_empty()).then(|| self.push_awaited(route, answer)).unzip();
        let tickets = tickets.unwrap_or_default();
        self.final_effect = tickets.last().copied();
        for edit in self.card_edits.clone() {
            self.queue.push_card_edit(edit);
        }
        // A human request that was queued after `resolve` is a post too.
        self.queue.release();
        for effect in closing {
            let ticket = self.push(route, effect).map(|entry| entry.ticket);
            self.final_effect = self.final_effect.or(ticket);
        }
        tickets.into_iter().for_each(|ticket| self.queue.gate(ticket));
        self.queue.release_all();
        receipt
    }

    /// Only a run's end closes a plan card, and it stops typing too.
    pub fn cleanup(&self, was_cut_short: bool) -> Vec<Effect> {
        if self.has_plan_card {
            vec![Effect::RunFinish { was_cut_short }]
        } else if self.may_be_typing {
            vec![Effect::Typing(Typing::Stop)]
        } else {
            Vec::new()
        }
    }

    /// Abandons the request in flight, and fails all that waits.
    pub fn cut(&mut self, why: Ended) {
        if let Some(abandoned) = self.in_flight.take() {
            self.ledger.rerun_would_double |= abandoned.would_double;
            // It may be the request that stops the typing.
            self.may_be_typing |= self.has_typed;
        }
        self.halt(why);
    }

    /// Fails all that waits, and lets the request in flight end.
    pub fn halt(&mut self, why: Ended) {
        self.ended = Some(why);
        let unsent = self.queue.take_all();
        self.fail_all(unsent, &why.error());
        self.wake_if_idle();
    }

    /// The next request's effects, and what resolves if it is abandoned. With none, sending stops.
    pub fn next_batch(&mut self, route: &Route) -> Option<(Vec<Entry>, oneshot::Receiver<()>)> {
        self.queue.skip_card_edits(|id| self.ledger.has_changed(id));
        let batch = self.queue.take_batch(|batch, effect| route.may_join(batch, effect));
        if batch.is_empty() {
            self.stop_sending();
            return None;
        }
        let (wanted, abandoned) = oneshot::channel();
        let would_double = batch.iter().any(|entry| route.would_double(&entry.effect));
        self.in_flight = Some(InFlight { _wanted: wanted, would_double });
        Some((batch, abandoned))
    }

    pub fn stop_sending(&mut self) {
        self.is_sending = false;
        self.wake_if_idle();
    }

    /// A message that waits for a stream's first words has yet to be sent, so that is not idle.
    pub fn wake_if_idle(&mut self) {
        if !self.is_sending && !self.queue.waits_for_a_stream() {
            for waiter in self.idle_waiters.drain(..) {
                let _ = waiter.send(Ok(()));
            }
        }
    }

    /// The turn may well fail with a verb's error, so its `not_applied` must mean that the whole turn can
    /// run again. The error also lists the other effects that have failed unseen.
    pub fn with_turn_outcome(&self, route: &Route, ticket: u64, mut error: NovuError) -> NovuError {
        let is_on_its_way = self.in_flight.as_ref().is_some_and(|request| request.would_double)
            || self.queue.due().any(|effect| route.would_double(effect));
        if self.ledger.rerun_would_double || is_on_its_way {
            error.0.outcome = error.outcome().max(Outcome::Partial);
        }
        error.0.failed_effects = self.ledger.unreported_effects(ticket);
        error
    }
}
