//! Sends a turn's effects in order, one request at a time, because Novu orders nothing between requests.

mod ledger;
mod queue;
mod route;
mod settle;

use std::sync::{Arc, Mutex};

use novu_agents_protocol::effect::Effect;
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tracing::{Instrument, Span};

pub(crate) use route::Route;

use crate::sync::lock;
use crate::{ErrorKind, NovuError, Outcome, Result, Typing};
use ledger::Ledger;
use queue::{Entry, Queue};

/// How an effect ended. A failure names the ticket under which the ledger has it.
pub(super) type Settled = Result<(), (u64, NovuError)>;

/// Why a turn takes no more verbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ended {
    Returned,
    Stopped,
    Cancelled,
}

impl Ended {
    pub fn error(self) -> NovuError {
        let message = match self {
            Self::Returned => {
                "The turn has ended. Await its verbs before its code returns, or start another turn."
            }
            Self::Stopped => "The user stopped the turn, so Novu takes nothing more from it.",
            Self::Cancelled => "The turn was cancelled, or ran past its deadline.",
        };
        NovuError::new(ErrorKind::TurnEnded, message)
    }
}

pub(crate) struct Outbox {
    pub route: Route,
    pub runtime: Handle,
    pub span: Span,
    /// Turns true when the turn is stopped or cancelled.
    pub cut_off: watch::Sender<bool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    queue: Queue,
    ledger: Ledger,
    ended: Option<Ended>,
    is_sending: bool,
    /// Dropping it abandons the request in flight.
    in_flight: Option<oneshot::Sender<()>>,
    idle_waiters: Vec<oneshot::Sender<()>>,
    has_typed: bool,
    may_be_typing: bool,
    has_plan_card: bool,
    lacks_plan_cards: bool,
    ignores_resolve: bool,
    /// Edits to end the turn with, of messages that the turn itself leaves alone.
    outcomes: Vec<Effect>,
}

/// The right to learn how an effect ended.
pub(crate) struct Receipt(oneshot::Receiver<Settled>);

impl Receipt {
    /// Waits, and leaves a failure to be reported at the turn's end as well.
    pub async fn peek(self) -> Settled {
        self.0.await.unwrap_or_else(|_| Err((0, Ended::Cancelled.error().with_outcome(Outcome::Unknown))))
    }
}

impl State {
    fn push(&mut self, route: &Route, effect: Effect) -> Option<&mut Entry> {
        if !route.carries(&effect) {
            return None;
        }
        match &effect {
            Effect::Typing(typing) => {
                self.may_be_typing = *typing != Typing::Stop;
                self.has_typed |= self.may_be_typing;
            }
            Effect::ToolStarted(_) => self.has_plan_card = !self.lacks_plan_cards,
            Effect::Resolve(_) if self.ignores_resolve => return None,
            _ => {}
        }
        Some(self.queue.push(effect))
    }

    /// Adds effects of which each needs the first. The receipt is the last one's.
    fn push_awaited(&mut self, route: &Route, effects: Vec<Effect>) -> (Option<u64>, Receipt) {
        let (sender, receiver) = oneshot::channel();
        let (mut first, mut sender, count) = (None, Some(sender), effects.len());
        for (index, effect) in effects.into_iter().enumerate() {
            if let Some(entry) = self.push(route, effect) {
                first.get_or_insert(entry.ticket);
                entry.waiters.extend(sender.take_if(|_| index + 1 == count));
            }
        }
        if let Some(unused) = sender {
            let _ = unused.send(Ok(()));
        }
        first.inspect(|first| self.queue.gate(*first));
        self.queue.release();
        (first, Receipt(receiver))
    }

    fn check_open(&self) -> Result<()> {
        self.ended.map_or(Ok(()), |ended| Err(ended.error()))
    }
}

impl Outbox {
    /// A handler's turn is a run: it tells Novu of its start, and keeps a journal.
    pub fn new(route: Route, is_run: bool) -> Arc<Self> {
        let mut state = State::default();
        state.ledger.journal = is_run.then(Vec::new);
        if is_run && route.is_ingest() {
            state.queue.push(Effect::RunStart);
        }
        let span = tracing::info_span!(
            "novu.turn",
            agent_id = route.run.agent_id,
            conversation_id = route.run.conversation_id
        );
        Arc::new(Self {
            route,
            runtime: Handle::current(),
            span,
            cut_off: watch::Sender::new(false),
            state: Mutex::new(state),
        })
    }

    /// For the handler of a resolve: resolving again would call it again, for ever.
    pub fn ignore_resolve(&self) {
        lock(&self.state).ignores_resolve = true;
    }

    /// For approval cards. These edits go after the turn's last message, and cannot fail it.
    pub fn end_with_outcomes(&self, outcomes: Vec<Effect>) {
        lock(&self.state).outcomes = outcomes;
    }

    /// For a channel that shows no plan card: a run's end would close nothing but another turn's run.
    pub fn expect_no_plan_card(&self) {
        lock(&self.state).lacks_plan_cards = true;
    }

    pub fn ended(&self) -> Option<Ended> {
        lock(&self.state).ended
    }

    pub fn check_open(&self) -> Result<()> {
        lock(&self.state).check_open()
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
        let mut state = lock(&self.state);
        state.check_open()?;
        let (_, receipt) = state.push_awaited(&self.route, effects);
        self.wake(&mut state);
        Ok(receipt)
    }

    /// Hands a failure to the caller, so that the turn's end need not. The caller's code may well
    /// fail on it, so it also lists the queued effects that have failed so far.
    pub fn report(&self, (ticket, mut error): (u64, NovuError)) -> NovuError {
        let ledger = &mut lock(&self.state).ledger;
        ledger.mark_reported(ticket);
        error.0.failed_effects = ledger.unreported_effects();
        error
    }

    /// Takes no more verbs, and sends all that is queued: `last_message`, `resolve`, then `closing`.
    /// If the message fails, what follows it is not sent.
    pub fn close(self: &Arc<Self>, last_message: Option<Effect>, closing: Vec<Effect>) -> Option<Receipt> {
        let mut state = lock(&self.state);
        state.ended.get_or_insert(Ended::Returned);
        let (message, receipt) =
            last_message.map(|message| state.push_awaited(&self.route, vec![message])).unzip();
        for outcome in state.outcomes.clone() {
            state.queue.push_outcome(outcome);
        }
        // A human request that was queued after `resolve` is a post too.
        state.queue.release();
        for effect in closing {
            state.push(&self.route, effect);
        }
        message.flatten().inspect(|message| state.queue.gate(*message));
        state.queue.release_all();
        self.wake(&mut state);
        receipt
    }

    /// Takes verbs again after [`close`](Self::close), for the handler of an error.
    pub fn reopen(&self) {
        lock(&self.state).ended.take_if(|ended| *ended == Ended::Returned);
    }

    /// What clears the typing indicator and plan card that this turn started. Only a run's end
    /// closes a plan card, and it stops typing too.
    pub fn tidying(&self, was_cut_short: bool) -> Vec<Effect> {
        let state = lock(&self.state);
        let finish = state.has_plan_card.then_some(Effect::RunFinish { was_cut_short });
        finish.or(state.may_be_typing.then_some(Effect::Typing(Typing::Stop))).into_iter().collect()
    }

    /// Forgets the effects that were waiting for a request to ride with.
    pub fn drop_queued(&self) {
        lock(&self.state).queue.take_held();
    }

    /// Abandons the request in flight and all that waits.
    pub fn cancel(&self) {
        let mut state = lock(&self.state);
        // The abandoned request may be the one that stops the typing.
        state.may_be_typing |= state.in_flight.take().is_some() && state.has_typed;
        self.cut(&mut state, Ended::Cancelled);
    }

    fn cut(&self, state: &mut State, why: Ended) {
        state.ended = Some(why);
        let unsent = state.queue.take_all();
        state.fail_all(unsent, &why.error());
        self.cut_off.send_replace(true);
    }

    /// Resolves once nothing that is due is left to send.
    pub fn idle(&self) -> impl Future<Output = ()> + use<> {
        let mut state = lock(&self.state);
        let (sender, receiver) = oneshot::channel();
        if state.is_sending {
            state.idle_waiters.push(sender);
        }
        async move { drop(receiver.await) }
    }

    /// The failures that nobody awaited, as one error.
    pub fn take_report(&self) -> Result<()> {
        lock(&self.state).ledger.take_report().map_or(Ok(()), Err)
    }

    /// What the turn applied. Its messages have the ids by which a later turn can name them.
    pub fn take_journal(&self) -> Vec<Effect> {
        let mut journal = lock(&self.state).ledger.journal.take().unwrap_or_default();
        for effect in &mut journal {
            if let Effect::Post { id, .. } | Effect::Edit { id, .. } | Effect::Delete { id } = effect {
                *id = self.route.lasting_id(id);
            }
        }
        journal
    }

    fn wake(self: &Arc<Self>, state: &mut State) {
        if !state.is_sending && state.queue.has_due() {
            state.is_sending = true;
            self.runtime.spawn(self.clone().drive().instrument(self.span.clone()));
        }
    }

    async fn drive(self: Arc<Self>) {
        while let Some((batch, abandoned)) = self.next_batch() {
            let answer = tokio::select! {
                answer = self.route.send(&batch) => answer,
                _ = abandoned => Err(Ended::Cancelled.error().with_outcome(Outcome::Unknown)),
            };
            self.settle(batch, answer);
        }
    }

    fn next_batch(&self) -> Option<(Vec<Entry>, oneshot::Receiver<()>)> {
        let state = &mut *lock(&self.state);
        state.queue.skip_outcomes(|id| state.ledger.has_changed(id));
        let batch = state.queue.take_batch(|batch, effect| self.route.may_join(batch, effect));
        if batch.is_empty() {
            state.is_sending = false;
            state.idle_waiters.clear();
            return None;
        }
        let (in_flight, abandoned) = oneshot::channel();
        state.in_flight = Some(in_flight);
        Some((batch, abandoned))
    }
}
