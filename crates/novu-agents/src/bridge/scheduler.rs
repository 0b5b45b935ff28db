//! Runs each conversation's turns in arrival order, each delivery once, and no conversation behind another.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use lru::LruCache;
use novu_agents_protocol::delivery::{Approvals, Carry};
use tokio::sync::{oneshot, watch};
use uuid::Uuid;

use super::job::{Finished, Job};
use super::recent::Recent;
use super::{CutOff, HandlerError};
use crate::Client;
use crate::sync::lock;

const WAITING_TURNS: usize = 10_000;
/// The bodies of all unfinished turns together.
const HELD_BYTES: usize = 256 * 1024 * 1024;
/// Those whose approvals are remembered.
const CONVERSATIONS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
/// How long turns that were cut off get to tell their users.
const CLOSING_GRACE: Duration = Duration::from_secs(5);

pub(super) type Outcome = Result<(), HandlerError>;

#[derive(Debug)]
pub(super) enum Refusal {
    Closed,
    Full,
}

impl Refusal {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Closed => "The bridge is closed, and takes no more deliveries.",
            Self::Full => {
                "The bridge holds 10,000 waiting turns, or 256 MiB of them. Make handlers faster, or use a queue."
            }
        }
    }
}

/// Resolves when a turn is over.
#[derive(Clone)]
pub struct Done(watch::Receiver<Option<HandlerError>>);

impl Done {
    /// Waits for that.
    pub async fn wait(mut self) {
        let _ = self.0.changed().await;
    }

    /// Waits for that, and tells what the turn failed with.
    #[cfg(feature = "testing")]
    pub(crate) async fn outcome(mut self) -> Outcome {
        let _ = self.0.changed().await;
        self.0.borrow().clone().map_or(Ok(()), Err)
    }
}

struct Ticket {
    job: Job,
    serial: u64,
    /// The number, in its lane, of the turn that was running when it arrived.
    first_awaited: u64,
    /// A caller of `run` waits here, and cancels the turn by going away.
    caller: Option<oneshot::Sender<Outcome>>,
}

#[derive(Default)]
struct Lane {
    waiting: VecDeque<Ticket>,
    finished_turns: u64,
}

#[derive(Default)]
struct State {
    lanes: HashMap<String, Lane>,
    /// Dropping a sender tells those who wait for the turn.
    unfinished: HashMap<u64, (CutOff, watch::Sender<Option<HandlerError>>)>,
    /// Deliveries that are unfinished, and those that finished a short while ago.
    in_progress: HashMap<Uuid, Done>,
    recent: Recent,
    held_bytes: usize,
    last_serial: u64,
    is_closed: bool,
}

pub(super) struct Scheduler {
    client: Client,
    deadline: Duration,
    state: Mutex<State>,
    /// By conversation. Its lane holds them while a turn runs.
    approvals: Mutex<LruCache<String, Approvals>>,
    is_cutting_off: watch::Sender<bool>,
}

impl Scheduler {
    pub fn new(client: Client, deadline: Duration) -> Arc<Self> {
        Arc::new(Self {
            client,
            deadline,
            state: Mutex::default(),
            approvals: Mutex::new(LruCache::sparse(CONVERSATIONS)),
            is_cutting_off: watch::Sender::new(false),
        })
    }

    /// Takes a delivery from Novu. A repeat gets the original's end, if that is still to come.
    pub fn deliver(self: &Arc<Self>, job: Job) -> Result<Option<Done>, Refusal> {
        let state = &mut *lock(&self.state);
        let key = job.key;
        if !state.in_progress.contains_key(&key) && !state.recent.contains(&key) {
            let done = self.admit(state, job, None)?;
            state.in_progress.insert(key, done);
        }
        Ok(state.in_progress.get(&key).cloned())
    }

    /// Takes a delivery from a queue, whose repeats are retries and so must run.
    pub fn submit(self: &Arc<Self>, job: Job) -> Result<oneshot::Receiver<Outcome>, Refusal> {
        let (caller, outcome) = oneshot::channel();
        self.admit(&mut lock(&self.state), job, Some(caller))?;
        Ok(outcome)
    }

    fn admit(
        self: &Arc<Self>,
        state: &mut State,
        job: Job,
        caller: Option<oneshot::Sender<Outcome>>,
    ) -> Result<Done, Refusal> {
        if state.is_closed {
            return Err(Refusal::Closed);
        }
        if state.unfinished.len() > WAITING_TURNS || state.held_bytes + job.body_bytes > HELD_BYTES {
            return Err(Refusal::Full);
        }
        state.held_bytes += job.body_bytes;
        state.last_serial += 1;
        let (sender, receiver) = watch::channel(None);
        state.unfinished.insert(state.last_serial, (CutOff::of(&job.payload), sender));
        let conversation = &job.payload.conversation_id;
        let lane = state.lanes.entry(conversation.clone()).or_insert_with(|| {
            tokio::spawn(self.clone().work_through(conversation.clone()));
            Lane::default()
        });
        lane.waiting.push_back(Ticket {
            first_awaited: lane.finished_turns,
            serial: state.last_serial,
            job,
            caller,
        });
        Ok(Done(receiver))
    }

    async fn work_through(self: Arc<Self>, conversation: String) {
        let mut carry = Carry::default();
        while let Some((number, Ticket { mut job, serial, first_awaited, mut caller })) =
            self.next_ticket(&conversation)
        {
            carry.apply(first_awaited, &mut job.payload);
            let (key, body_bytes) = (job.key, job.body_bytes);
            let cut_off = self.cut_off(caller.as_mut());
            let mut approvals = lock(&self.approvals).pop(&conversation).unwrap_or_default();
            let ruling = approvals.judge(&mut job.payload);
            let Finished { result, payload, journal } =
                job.run(&self.client, ruling, self.deadline, cut_off).await;
            approvals.record(&payload, &journal);
            if !approvals.is_empty() {
                lock(&self.approvals).put(conversation.clone(), approvals);
            }
            carry.record(
                number,
                &payload,
                journal,
                &humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            );

            let state = &mut *lock(&self.state);
            state.lanes.entry(conversation.clone()).or_default().finished_turns += 1;
            state.held_bytes -= body_bytes;
            if let Some((_, done)) = state.unfinished.remove(&serial) {
                done.send_replace(result.clone().err());
            }
            match caller {
                Some(caller) => drop(caller.send(result)),
                None => {
                    state.in_progress.remove(&key);
                    state.recent.insert(key);
                }
            }
        }
    }

    /// A lane is found empty and removed under one lock, so no arrival can be stranded in it.
    fn next_ticket(&self, conversation: &str) -> Option<(u64, Ticket)> {
        let lanes = &mut lock(&self.state).lanes;
        let lane = lanes.get_mut(conversation)?;
        let next = lane.waiting.pop_front().map(|ticket| (lane.finished_turns, ticket));
        if next.is_none() {
            lanes.remove(conversation);
        }
        next
    }

    async fn cut_off(&self, caller: Option<&mut oneshot::Sender<Outcome>>) {
        let mut is_cutting_off = self.is_cutting_off.subscribe();
        let caller_left = async {
            match caller {
                Some(caller) => caller.closed().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            _ = is_cutting_off.wait_for(|is_cutting_off| *is_cutting_off) => {}
            () = caller_left => {}
        }
    }

    /// Refuses new deliveries from this call on, not from the first poll.
    pub fn close(self: &Arc<Self>, timeout: Option<Duration>) -> impl Future<Output = Vec<CutOff>> + use<> {
        lock(&self.state).is_closed = true;
        let scheduler = self.clone();
        async move {
            if tokio::time::timeout(timeout.unwrap_or(Duration::MAX), scheduler.drained()).await.is_ok() {
                return Vec::new();
            }
            let mut cut: Vec<_> = lock(&scheduler.state)
                .unfinished
                .iter()
                .map(|(serial, (turn, _))| (*serial, turn.clone()))
                .collect();
            cut.sort_by_key(|(serial, _)| *serial);
            tracing::error!("closing the bridge cut off {} turns", cut.len());
            scheduler.is_cutting_off.send_replace(true);
            let _ = tokio::time::timeout(CLOSING_GRACE, scheduler.drained()).await;
            cut.into_iter().map(|(_, turn)| turn).collect()
        }
    }

    async fn drained(&self) {
        let turns: Vec<_> =
            lock(&self.state).unfinished.values().map(|(_, sender)| Done(sender.subscribe())).collect();
        for turn in turns {
            turn.wait().await;
        }
    }
}
