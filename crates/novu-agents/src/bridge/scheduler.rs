//! Admits deliveries: each one once, each conversation's in arrival order, and no conversation behind another.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use lru::LruCache;
use novu_agents_protocol::delivery::Approvals;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::CutOff;
use super::job::Job;
use super::lane::Lane;
use super::recent::Recent;
use super::run::TurnResult;
use crate::sync::lock;
use crate::turn::outbox::Ended;
use crate::{Client, Outcome};

const WAITING_TURNS: usize = 10_000;
/// The bodies of all unfinished turns together.
const HELD_BYTES: usize = 256 * 1024 * 1024;
/// Those whose approvals are remembered.
const CONVERSATIONS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
/// How long turns that were cut off get to tell their users.
const CLOSING_GRACE: Duration = Duration::from_secs(5);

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
pub struct Done(watch::Receiver<Option<TurnResult>>);

impl Done {
    /// Waits for that.
    pub async fn wait(self) {
        let _ = self.result().await;
    }

    /// Waits for that, and tells what the turn failed with.
    pub(crate) async fn result(mut self) -> TurnResult {
        let result = self.0.wait_for(Option::is_some).await.map(|result| result.clone());
        result
            .ok()
            .flatten()
            .unwrap_or_else(|| Err(Arc::new(Ended::Broken.error().with_outcome(Outcome::Unknown))))
    }
}

pub(super) struct QueuedJob {
    pub job: Job,
    pub serial: u64,
    /// The number, in its lane, of the turn that was running when it arrived.
    pub first_awaited: u64,
    pub arrived: Instant,
    /// How a caller of `run` cancels the turn.
    pub abandoned: Option<CancellationToken>,
}

#[derive(Default)]
struct Waiting {
    jobs: VecDeque<QueuedJob>,
    finished_turns: u64,
}

struct Unfinished {
    turn: CutOff,
    /// Only Novu's own repeats are skipped. A queue's are retries.
    key: Option<Uuid>,
    body_bytes: usize,
    result: watch::Sender<Option<TurnResult>>,
}

#[derive(Default)]
struct State {
    lanes: HashMap<String, Waiting>,
    /// By serial number.
    unfinished: BTreeMap<u64, Unfinished>,
    /// Deliveries that are unfinished, and those that finished a short while ago.
    in_progress: HashMap<Uuid, Done>,
    recent: Recent,
    held_bytes: usize,
    last_serial: u64,
    is_closed: bool,
}

impl State {
    /// Gives the key by which Novu's repeats of it are known.
    fn end(&mut self, serial: u64, result: TurnResult) -> Option<Uuid> {
        let Unfinished { key, body_bytes, result: sender, .. } = self.unfinished.remove(&serial)?;
        self.held_bytes -= body_bytes;
        sender.send_replace(Some(result));
        if let Some(key) = &key {
            self.in_progress.remove(key);
        }
        key
    }
}

pub(super) struct Scheduler {
    pub client: Client,
    pub deadline: Duration,
    /// By conversation. Its lane holds them while a turn runs.
    pub approvals: Mutex<LruCache<String, Approvals>>,
    pub cutting_off: CancellationToken,
    state: Mutex<State>,
}

impl Scheduler {
    pub fn new(client: Client, deadline: Duration) -> Arc<Self> {
        Arc::new(Self {
            client,
            deadline,
            approvals: Mutex::new(LruCache::sparse(CONVERSATIONS)),
            cutting_off: CancellationToken::new(),
            state: Mutex::default(),
        })
    }

    /// Takes a delivery from Novu. A repeat gets the original's end, if that is still to come.
    pub fn deliver(self: &Arc<Self>, job: Job) -> Result<Option<Done>, Refusal> {
        let state = lock(&self.state);
        if state.in_progress.contains_key(&job.key) || state.recent.contains(&job.key) {
            return Ok(state.in_progress.get(&job.key).cloned());
        }
        self.admit(state, job, None).map(Some)
    }

    /// Takes a delivery from a queue, whose repeats are retries and so must run.
    pub fn submit(self: &Arc<Self>, job: Job, abandoned: CancellationToken) -> Result<Done, Refusal> {
        self.admit(lock(&self.state), job, Some(abandoned))
    }

    fn admit(
        self: &Arc<Self>,
        mut state: MutexGuard<State>,
        job: Job,
        abandoned: Option<CancellationToken>,
    ) -> Result<Done, Refusal> {
        if state.is_closed {
            return Err(Refusal::Closed);
        }
        if state.unfinished.len() > WAITING_TURNS || state.held_bytes + job.body_bytes > HELD_BYTES {
            return Err(Refusal::Full);
        }
        state.held_bytes += job.body_bytes;
        state.last_serial += 1;
        let (serial, key) = (state.last_serial, abandoned.is_none().then_some(job.key));
        let (result, done) = watch::channel(None);
        state.in_progress.extend(key.map(|key| (key, Done(done.clone()))));
        let turn = CutOff::of(&job.payload);
        state.unfinished.insert(serial, Unfinished { turn, key, body_bytes: job.body_bytes, result });

        let conversation = job.payload.conversation_id.clone();
        let needs_lane = !state.lanes.contains_key(&conversation);
        let waiting = state.lanes.entry(conversation.clone()).or_default();
        let first_awaited = waiting.finished_turns;
        waiting.jobs.push_back(QueuedJob { job, serial, first_awaited, arrived: Instant::now(), abandoned });
        // A runtime that has stopped drops the task at once, and the lane then takes this lock.
        drop(state);
        if needs_lane {
            tokio::spawn(Lane::new(self.clone(), conversation).run());
        }
        Ok(Done(done))
    }

    /// The next turn and its number. A lane is found empty and removed under one lock, so no arrival
    /// can be stranded in it.
    pub fn next_job(&self, conversation: &str) -> Option<(u64, QueuedJob)> {
        let lanes = &mut lock(&self.state).lanes;
        let waiting = lanes.get_mut(conversation)?;
        let next = waiting.jobs.pop_front().map(|queued| (waiting.finished_turns, queued));
        if next.is_none() {
            lanes.remove(conversation);
        }
        next
    }

    pub fn finish(&self, conversation: &str, serial: u64, result: TurnResult) {
        let mut state = lock(&self.state);
        if let Some(waiting) = state.lanes.get_mut(conversation) {
            waiting.finished_turns += 1;
        }
        if let Some(key) = state.end(serial, result) {
            state.recent.insert(key);
        }
    }

    /// Fails the turns of a lane whose task has died. The conversation's next delivery starts another.
    pub fn fail_lane(&self, conversation: &str) {
        let mut state = lock(&self.state);
        let waiting = state.lanes.remove(conversation);
        let lost = state.unfinished.iter().filter(|(_, lost)| lost.turn.conversation_id == conversation);
        let lost = Vec::from_iter(lost.map(|(serial, _)| *serial));
        let first_unstarted = waiting.as_ref().and_then(|waiting| Some(waiting.jobs.front()?.serial));
        for &serial in &lost {
            let has_started = first_unstarted.is_none_or(|first| serial < first);
            let outcome = if has_started { Outcome::Unknown } else { Outcome::NotApplied };
            state.end(serial, Err(Arc::new(Ended::Broken.error().with_outcome(outcome))));
        }
        drop((state, waiting));
        tracing::error!(
            conversation_id = conversation,
            "{} turns are lost. {}",
            lost.len(),
            Ended::Broken.error()
        );
    }

    /// Refuses new deliveries from this call on, not from the first poll.
    pub fn close(self: &Arc<Self>, timeout: Option<Duration>) -> impl Future<Output = Vec<CutOff>> + use<> {
        lock(&self.state).is_closed = true;
        let scheduler = self.clone();
        async move {
            if tokio::time::timeout(timeout.unwrap_or(Duration::MAX), scheduler.drained()).await.is_ok() {
                return Vec::new();
            }
            let mut cut = scheduler.unfinished();
            scheduler.cutting_off.cancel();
            let _ = tokio::time::timeout(CLOSING_GRACE, scheduler.drained()).await;
            // One that was only sending its last requests may have finished after all.
            cut.retain(|(_, done)| !matches!(*done.0.borrow(), Some(Ok(()))));
            if !cut.is_empty() {
                tracing::error!("closing the bridge cut off {} turns", cut.len());
            }
            cut.into_iter().map(|(turn, _)| turn).collect()
        }
    }

    fn unfinished(&self) -> Vec<(CutOff, Done)> {
        let state = lock(&self.state);
        state.unfinished.values().map(|open| (open.turn.clone(), Done(open.result.subscribe()))).collect()
    }

    async fn drained(&self) {
        for (_, done) in self.unfinished() {
            done.wait().await;
        }
    }
}
