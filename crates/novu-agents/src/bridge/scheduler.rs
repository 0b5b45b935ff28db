//! Puts deliveries into a store, and starts the turns that the store says are ready.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::CutOff;
use super::attempt::Running;
use super::builder::Setup;
use super::job::Job;
use super::run::TurnResult;
use super::waiter::{Caller, Done, Waiter, Worker};
use crate::log::Log;
use crate::playground::Playground;
use crate::store::{
    Added, Among, Claimed, Database, NewDelivery, Place, Reply, Signed, Store, Turns, Wanted,
};
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Result};

/// The parsed deliveries of the running turns together. Further turns wait.
const RUNNING_BYTES: usize = 160 * 1024 * 1024;
/// A database may hold any number. Past this many, this process forgets which requests brought them.
const WAITERS: usize = 10_000;

pub(super) const CLOSED: &str = "The bridge is closed, and takes no more deliveries.";

pub(super) struct Scheduler {
    pub setup: Arc<Setup>,
    pub store: Box<dyn Store>,
    /// The store, if other processes share it.
    pub database: Option<Database>,
    pub turns: Turns,
    pub closed: CancellationToken,
    pub cutting_off: CancellationToken,
    pub drained: CancellationToken,
    /// A turn or a claim has ended.
    pub progress: Notify,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// By the ids that the store knows them by.
    pub waiters: HashMap<Uuid, Waiter>,
    /// By the tokens of their leases: the deliveries of each, and its end.
    pub running: HashMap<Uuid, (Vec<CutOff>, Done)>,
    pub running_bytes: usize,
    pub is_claiming: bool,
    pub worker: Option<Worker>,
    /// Whether it also takes the conversations that no request to this process waits for.
    pub takes_all: bool,
    pub polling: Option<AbortOnDropHandle<()>>,
    must_claim_again: bool,
    pub store_is_away: bool,
    alarm: Option<Instant>,
    last_serial: u64,
}

impl State {
    pub fn end_waiter(&mut self, id: &Uuid, result: TurnResult) {
        if let Some(waiter) = self.waiters.remove(id) {
            waiter.result.send_replace(Some(result));
        }
    }
}

/// One claim is asked at a time, so that two cannot take the same room.
struct Claiming(Arc<Scheduler>);

impl Drop for Claiming {
    fn drop(&mut self) {
        lock(&self.0.state).is_claiming = false;
        self.0.progress.notify_waiters();
    }
}

impl Scheduler {
    pub fn new(setup: Arc<Setup>, store: Box<dyn Store>, database: Option<Database>) -> Arc<Self> {
        let (closed, cutting_off, drained, progress, state) = Default::default();
        let turns = Turns::new(database.clone());
        Arc::new(Self { setup, store, database, turns, closed, cutting_off, drained, progress, state })
    }

    /// Gives the store's word that it has the delivery, and the end of its turn. A repeat gets the original's.
    pub fn admit(self: &Arc<Self>, job: Job, signed: Signed, caller: Caller) -> (Reply<()>, Done) {
        // A queue's repeats are retries, and each of its jobs is a turn.
        let (id, (overlap, quiet)) = if caller.queue.is_some() {
            (Uuid::new_v4(), Default::default())
        } else {
            (job.key, job.overlap())
        };
        let is_open = !self.closed.is_cancelled();
        let mut place = Place::new(id, job.agent.id.clone(), job.held_bytes, overlap);
        place.trace = caller.extensions.get().cloned();
        let new = NewDelivery {
            conversation_id: job.payload.conversation_id.clone(),
            place,
            signed,
            quiet,
            most_waiting: is_open.then_some(self.setup.options.max_waiting_per_conversation),
        };
        let (playground, is_known);
        let done = {
            let state = &mut *lock(&self.state);
            (playground, is_known) = (job.playground.clone(), state.waiters.contains_key(&id));
            let waiter = state.waiters.entry(id).or_insert_with(|| {
                state.last_serial += 1;
                let (turn, result) = (CutOff::of(&job.payload), watch::Sender::new(None));
                let (serial, job) = (state.last_serial, Some(job));
                Waiter { serial, turn, caller, result, job, is_stored: false, is_running: false }
            });
            Done::of(&waiter.result)
        };
        let scheduler = self.clone();
        let stored = self.store.add(new).then(move |added| {
            if let Some(url) = playground.filter(|_| is_known || matches!(added, Ok(Added::Finished))) {
                Playground::skip(*url, "repeat");
            }
            scheduler.added(id, added, is_open)
        });
        self.fill();
        let _parsed = lock(&self.state).waiters.get_mut(&id).and_then(|waiter| waiter.job.take());
        (stored, done)
    }

    fn added(&self, id: Uuid, added: Result<Added>, was_open: bool) -> Result<()> {
        let unavailable = |message: &str| NovuError::new(ErrorKind::Unavailable, message);
        let is_unfinished = added.and_then(|added| match added {
            Added::Unfinished => Ok(true),
            Added::Finished => {
                tracing::debug!("Novu repeated a delivery whose turn is over, so nothing runs");
                Ok(false)
            }
            _ if !was_open => Err(unavailable(CLOSED)),
            Added::ConversationIsFull => Err(unavailable(
                "Too much waits in this conversation. Make its handler faster, or raise `max_waiting_per_conversation`.",
            )),
            Added::StoreIsFull => Err(unavailable(
                "The bridge holds 10,000 waiting turns, or 128 MiB of them. Make handlers faster, or use a store.",
            )),
        });
        let mut state = lock(&self.state);
        let may_let_go = self.database.is_some()
            && (self.drained.is_cancelled() || (state.takes_all && state.waiters.len() > WAITERS));
        match (
            state.waiters.get_mut(&id).filter(|waiter| !waiter.is_stored && !waiter.is_running),
            &is_unfinished,
        ) {
            (Some(waiter), Ok(true)) if !may_let_go => waiter.is_stored = true,
            (Some(_), result) => {
                state.end_waiter(&id, result.clone().map(drop).map_err(|error| Arc::new(error) as _))
            }
            (None, _) => {}
        }
        self.progress.notify_waiters();
        is_unfinished.map(drop)
    }

    /// Starts as many turns as are ready and there is room for.
    pub fn fill(self: &Arc<Self>) {
        while let Some(wanted) = self.wanted() {
            let claiming = Claiming(self.clone());
            match self.store.claim(wanted) {
                Reply::Now(claimed) => self.start_turns(claimed, claiming),
                Reply::Later(claimed) => {
                    let (scheduler, log) = (self.clone(), self.log());
                    tokio::spawn(log.scope(async move {
                        scheduler.start_turns(claimed.await, claiming);
                        if lock(&scheduler.state).must_claim_again {
                            scheduler.fill();
                        }
                    }));
                    return;
                }
            }
            if !lock(&self.state).must_claim_again {
                return;
            }
        }
    }

    /// What to claim. The caller must then do so.
    fn wanted(&self) -> Option<Wanted> {
        let (mut state, is_closing) = (lock(&self.state), self.closed.is_cancelled());
        state.must_claim_again = state.is_claiming;
        let turns = self.setup.options.max_concurrent_turns.saturating_sub(state.running.len());
        let held_bytes = RUNNING_BYTES.saturating_sub(state.running_bytes);
        if state.is_claiming || turns == 0 || held_bytes == 0 {
            return None;
        }
        let is_shared = self.database.is_some();
        if is_shared
            && (is_closing || state.worker.as_ref().is_none_or(|worker| worker.stopped.is_cancelled()))
        {
            return None;
        }
        let among = if state.takes_all || !is_shared {
            Among::Agents(self.setup.agent_ids.clone())
        } else {
            let awaited = state.waiters.values().filter(|waiter| !waiter.is_running);
            let ids: HashSet<_> = awaited.map(|waiter| &waiter.turn.conversation_id).take(1000).collect();
            Among::Conversations(Some(ids).filter(|ids| !ids.is_empty())?.into_iter().cloned().collect())
        };
        state.is_claiming = true;
        Some(Wanted { turns, held_bytes, among, is_closing })
    }

    fn start_turns(self: &Arc<Self>, claimed: Result<Claimed>, _claiming: Claiming) {
        let was_away = std::mem::replace(&mut lock(&self.state).store_is_away, claimed.is_err());
        let Claimed { claims, next_in } = match claimed {
            Ok(claimed) => claimed,
            Err(_) if was_away => return,
            Err(error) => return tracing::error!("no turn can start until the store is back. {error}"),
        };
        if was_away {
            tracing::warn!("the store is back");
        }
        for claim in claims {
            Running::spawn(self.clone(), claim);
        }
        match next_in {
            Some(Duration::ZERO) => lock(&self.state).must_claim_again = true,
            Some(wait) => self.set_alarm(Instant::now() + wait),
            None => {}
        }
    }

    fn set_alarm(self: &Arc<Self>, at: Instant) {
        let mut state = lock(&self.state);
        if state.alarm.is_none_or(|alarm| at < alarm || alarm <= Instant::now()) {
            state.alarm = Some(at);
            let scheduler = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep_until(at).await;
                scheduler.fill();
            });
        }
    }

    /// For what concerns no one turn.
    pub fn log(&self) -> Log {
        lock(&self.state).worker.as_ref().map_or_else(Log::current, |worker| worker.log.clone())
    }

    pub async fn forget(&self, conversation_id: &str) -> Result<()> {
        self.turns.forget_in_memory(conversation_id);
        let erased = self.store.forget(conversation_id).get().await?;
        let message = "The conversation was erased before this delivery's turn ended.";
        let error = Arc::new(NovuError::new(ErrorKind::TurnEnded, message));
        let mut state = lock(&self.state);
        erased.iter().for_each(|id| state.end_waiter(id, Err(error.clone())));
        self.progress.notify_waiters();
        Ok(())
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.drained.cancel();
    }
}
