//! The one protocol by which a host runs handlers.
//!
//! A link stands for a place where a bridge's handlers run, such as an event loop, and serves every
//! delivery that is given to it. The host pulls [`Step`]s, and answers each invocation. No thread of
//! the core's ever calls into the host.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use futures_util::FutureExt;
use http::Extensions;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::invocation::{Invocation, Running};
use super::{Failure, HostResponse, Log, Record, panicked, runtime};
use crate::sync::lock;

/// What the host must do next.
///
/// A ticket is the host's own number for a piece of work that it gave to the link. By it, the host finds
/// the request's context for handlers and log lines. A test kit's turns have none.
#[allow(clippy::large_enum_variant, reason = "a step is short-lived")]
pub enum Step {
    /// A turn from the store starts, under a ticket that no host's count reaches. Its end will come.
    Begin(u64),
    /// The response to the request with this ticket, which was not known at once. Its end comes after.
    Respond(u64, HostResponse),
    /// Call a handler, without waiting for it, and [`finish`](Invocation::finish) the invocation when it ends.
    Invoke(Invocation),
    /// The turn of the invocation with this id was cut off, so its handler should stop.
    Cancel(u64),
    /// The work with this ticket is over.
    End(u64, Result<Value, Failure>),
    /// Log a record of the work with this ticket.
    Log(Option<u64>, Record),
}

/// Work whose [`Step::End`] is to come.
#[must_use]
pub struct Opened {
    /// Nobody is pulling steps, so start to.
    pub must_pull: bool,
}

/// Clones are the same link. Once it is closed or dropped, its turns fail.
#[derive(Clone, Default)]
pub struct Link(pub(super) Arc<Shared>);

#[derive(Default)]
pub(super) struct Shared {
    state: Mutex<State>,
    pub stopped: CancellationToken,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.stopped.cancel();
    }
}

#[derive(Default)]
struct State {
    steps: Vec<Step>,
    /// By ticket, with what abandons the turn of a `run`.
    open: HashMap<u64, Option<CancellationToken>>,
    has_puller: bool,
    wakes: Vec<Box<dyn FnOnce() + Send>>,
    is_closed: bool,
    last_invocation: u64,
    own_tickets: u64,
    /// Whether it is pulled for as long as its bridge is open.
    is_standing: bool,
    /// Handlers that were cancelled, and may not have stopped.
    cancelled: Vec<Weak<Running>>,
}

/// Outside the lock, since a wake may come back to the link.
fn wake_pullers(mut state: MutexGuard<'_, State>) {
    let wakes = std::mem::take(&mut state.wakes);
    drop(state);
    wakes.into_iter().for_each(|wake| wake());
}

impl State {
    fn own_ticket(&mut self) -> u64 {
        self.own_tickets += 1;
        // JavaScript's numbers are exact up to twice this.
        (1 << 52) + self.own_tickets
    }
}

/// Travels with a delivery, and says where its handlers run. A step holds its context, so this must not hold the link.
#[derive(Clone)]
pub(super) struct Origin {
    pub link: Weak<Shared>,
    pub ticket: Option<u64>,
}

impl Origin {
    /// A step that the link does not take is dropped.
    pub fn send(&self, step: Step) {
        let Some(link) = self.link.upgrade() else { return };
        let mut state = lock(&link.state);
        if !state.is_closed {
            if let Step::End(ticket, _) = &step {
                state.open.remove(ticket);
            }
            state.steps.push(step);
            wake_pullers(state);
        }
    }
}

impl Shared {
    /// The id of a new invocation. Warns if a cancelled handler is still running in its conversation.
    pub fn begin_invocation(&self, conversation_id: &str) -> u64 {
        let mut state = lock(&self.state);
        state.last_invocation += 1;
        state.cancelled.retain(|running| running.upgrade().is_some_and(|running| running.is_running()));
        let mut running = state.cancelled.iter().filter_map(Weak::upgrade);
        let is_beside_one = running.any(|running| running.conversation_id == conversation_id);
        let (id, count) = (state.last_invocation, state.cancelled.len());
        drop(state);
        if is_beside_one {
            tracing::warn!(
                "this turn starts beside a handler of its conversation that was cut off and is still running \
                 ({count} such in all). Give slow calls a timeout, and stop when the context is cancelled"
            );
        }
        id
    }

    pub fn note_cancelled(&self, running: &Arc<Running>) {
        lock(&self.state).cancelled.push(Arc::downgrade(running));
    }
}

impl Link {
    /// What makes a delivery's handlers and log lines come over this link. A test kit starts with these.
    pub fn extensions(&self, ticket: Option<u64>) -> Extensions {
        let mut extensions = Extensions::new();
        extensions.insert(self.origin(ticket));
        extensions.insert(self.log(ticket));
        extensions
    }

    /// What makes the log lines of this work come over this link.
    pub fn log(&self, ticket: Option<u64>) -> Log {
        let origin = self.origin(ticket);
        Log::new(move |record| origin.send(Step::Log(ticket, record)))
    }

    pub(super) fn origin(&self, ticket: Option<u64>) -> Origin {
        Origin { link: Arc::downgrade(&self.0), ticket }
    }

    /// Keeps the host pulling until `end`, unless that has been done already.
    pub(super) fn stand_until(&self, end: CancellationToken) -> Option<Opened> {
        let mut state = lock(&self.0.state);
        let ticket = (!std::mem::replace(&mut state.is_standing, true)).then(|| state.own_ticket())?;
        drop(state);
        let stopped = self.0.stopped.clone();
        Some(
            self.track(
                ticket,
                stopped.run_until_cancelled_owned(end.cancelled_owned()).map(|_| Ok(Value::Null)),
            ),
        )
    }

    /// Tells the host of a turn that none of its work brought, and gives its ticket. A host that is not pulling cannot be told.
    pub(super) fn adopt(&self, end: impl Future<Output = ()> + Send + 'static) -> Option<u64> {
        let mut state = lock(&self.0.state);
        let ticket = (state.has_puller && !state.is_closed).then(|| state.own_ticket())?;
        state.open.insert(ticket, None);
        drop(state);
        self.origin(None).send(Step::Begin(ticket));
        let _already_pulling = self.track(ticket, end.map(|()| Ok(Value::Null)));
        Some(ticket)
    }

    /// Cancels the turn of a [`run`](Self::run) whose caller has left. Its end still comes.
    pub fn abandon(&self, ticket: u64) {
        let abandoned = lock(&self.0.state).open.get(&ticket).cloned().flatten();
        if let Some(abandoned) = abandoned {
            abandoned.cancel();
        }
    }

    /// Runs any other work during which handlers may be called, such as a test kit's action.
    pub fn track(
        &self,
        ticket: u64,
        work: impl Future<Output = Result<Value, Failure>> + Send + 'static,
    ) -> Opened {
        self.open(ticket, None, work)
    }

    pub(super) fn open(
        &self,
        ticket: u64,
        abandoned: Option<CancellationToken>,
        work: impl Future<Output = Result<Value, Failure>> + Send + 'static,
    ) -> Opened {
        let mut state = lock(&self.0.state);
        if !state.is_closed {
            state.open.insert(ticket, abandoned);
        }
        let must_pull = !std::mem::replace(&mut state.has_puller, true);
        drop(state);
        let origin = self.origin(Some(ticket));
        runtime().spawn(async move {
            let result = AssertUnwindSafe(work).catch_unwind().await;
            origin.send(Step::End(ticket, result.unwrap_or_else(|panic| Err(panicked(panic).into()))));
        });
        Opened { must_pull }
    }

    /// Calls `wake` once there are steps or no work is open, on whichever thread brings that about.
    pub fn when_ready(&self, wake: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.0.state);
        state.wakes.push(Box::new(wake));
        if !state.steps.is_empty() || state.open.is_empty() {
            wake_pullers(state);
        }
    }

    /// The steps so far, and whether to pull again after them. So an idle bridge has nobody waiting.
    pub fn take_steps(&self) -> (Vec<Step>, bool) {
        let mut state = lock(&self.0.state);
        state.has_puller = !state.open.is_empty();
        (std::mem::take(&mut state.steps), state.has_puller)
    }

    /// [`take_steps`](Self::take_steps), once the link is ready.
    pub fn next(&self) -> impl Future<Output = (Vec<Step>, bool)> + use<> {
        let link = self.clone();
        async move {
            let (wake, ready) = oneshot::channel();
            link.when_ready(move || _ = wake.send(()));
            let _ = ready.await;
            link.take_steps()
        }
    }

    /// For a host that can run no more handlers here, as when its event loop stops. The turns of
    /// `run` are cancelled, a database's are handed back, and others fail at their next handler.
    pub fn close(&self) {
        self.0.stopped.cancel();
        let mut state = lock(&self.0.state);
        state.is_closed = true;
        let (steps, open) = (std::mem::take(&mut state.steps), std::mem::take(&mut state.open));
        drop(state);
        drop(steps);
        open.values().flatten().for_each(CancellationToken::cancel);
        wake_pullers(lock(&self.0.state));
    }
}
