//! The default store. It orders one process's turns, and ends with that process.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lru::LruCache;
use novu_agents_protocol::delivery::Approvals;
use tokio::time::Instant;
use uuid::Uuid;

use super::lane::Lane;
use super::recent::Recent;
use super::{Added, Claim, Claimed, Ending, Lease, Memory, NewDelivery, Reply, Signed, Store, Wanted};
use crate::sync::lock;

const WAITING_DELIVERIES: usize = 10_000;
/// The bodies that wait. One conversation may have a quarter of that.
const WAITING_BYTES: usize = 128 * 1024 * 1024;
/// Those whose approvals are remembered once nothing waits in them.
const CONVERSATIONS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

pub(crate) struct InMemory {
    began: Instant,
    state: Mutex<State>,
}

struct State {
    conversations: HashMap<String, Conversation>,
    /// The conversations in which no turn runs, by when one may.
    ready: BTreeSet<(Rank, String)>,
    last_rank: u64,
    last_token: u128,
    /// Of all the conversations' bodies.
    waiting: Size,
    recent: Recent,
    approvals: LruCache<String, Approvals>,
}

/// A time, and the order among equal times.
type Rank = (u64, u64);

#[derive(Default)]
struct Conversation {
    lane: Lane,
    memory: Memory,
    lease: Option<Arc<Lease>>,
    rank: Option<Rank>,
    /// For each unfinished delivery. A turn takes its bodies along, unless it may have to give them back.
    bodies: HashMap<Uuid, Option<Signed>>,
    body_bytes: usize,
}

#[derive(Default)]
struct Size {
    bodies: usize,
    bytes: usize,
}

impl Conversation {
    fn is_leased_by(&self, lease: &Lease) -> bool {
        self.lane.lease() == Some(lease.token)
    }

    fn take_body(&mut self, id: &Uuid, all: &mut Size) -> Option<Signed> {
        let signed = self.bodies.get_mut(id)?.take()?;
        self.body_bytes -= signed.body.len();
        (all.bodies, all.bytes) = (all.bodies - 1, all.bytes - signed.body.len());
        Some(signed)
    }
}

impl InMemory {
    pub fn new() -> Self {
        let state = State {
            conversations: HashMap::new(),
            ready: BTreeSet::new(),
            last_rank: 0,
            last_token: 0,
            waiting: Size::default(),
            recent: Recent::default(),
            approvals: LruCache::sparse(CONVERSATIONS),
        };
        Self { began: Instant::now(), state: state.into() }
    }

    fn now(&self) -> u64 {
        self.began.elapsed().as_millis() as u64
    }
}

impl State {
    fn add(&mut self, new: NewDelivery, now: u64) -> Added {
        let (id, bytes) = (new.place.id, new.signed.body.len());
        if self.recent.contains(&id) {
            return Added::Finished;
        }
        let known = self.conversations.get(&new.conversation_id);
        if known.is_some_and(|conversation| conversation.bodies.contains_key(&id)) {
            return Added::Unfinished;
        }
        if known.is_some_and(|conversation| conversation.body_bytes > WAITING_BYTES / 4) {
            return Added::ConversationIsFull;
        }
        if self.waiting.bodies >= WAITING_DELIVERIES || self.waiting.bytes > WAITING_BYTES {
            return Added::StoreIsFull;
        }
        let conversation = self.conversations.entry(new.conversation_id.clone()).or_insert_with(|| {
            let approvals = self.approvals.pop(&new.conversation_id).unwrap_or_default();
            Conversation { memory: Memory { approvals, ..Memory::default() }, ..Conversation::default() }
        });
        let had_room = conversation.lane.add(&new, now);
        if let Some(lease) = &conversation.lease {
            lease.may_be_followed.store(true, Ordering::Relaxed);
            if conversation.lane.is_overtaken() {
                lease.overtaken.cancel();
            }
        }
        if had_room {
            conversation.bodies.insert(id, Some(new.signed));
            conversation.body_bytes += bytes;
            (self.waiting.bodies, self.waiting.bytes) = (self.waiting.bodies + 1, self.waiting.bytes + bytes);
        }
        self.reorder(&new.conversation_id);
        if had_room { Added::Unfinished } else { Added::ConversationIsFull }
    }

    /// Puts a conversation that has changed in its place among the ready ones, or lets an empty one go.
    fn reorder(&mut self, id: &str) {
        let Some(conversation) = self.conversations.get_mut(id) else { return };
        let Some(ready_at) = conversation.lane.ready_at() else {
            let approvals = self.remove(id).map(|conversation| conversation.memory.approvals);
            if let Some(approvals) = approvals.filter(|approvals| !approvals.is_empty()) {
                self.approvals.put(id.into(), approvals);
            }
            return;
        };
        if conversation.lease.is_none() && conversation.rank.is_none_or(|(at, _)| at != ready_at) {
            self.last_rank += 1;
            let rank = (ready_at, self.last_rank);
            if let Some(earlier) = conversation.rank.replace(rank) {
                self.ready.remove(&(earlier, id.into()));
            }
            self.ready.insert((rank, id.into()));
        }
    }

    fn claim(&mut self, id: String) -> Claim {
        let conversation = self.conversations.get_mut(&id).expect("a ready conversation exists");
        self.last_token += 1;
        let lease = Lease::new(id, Uuid::from_u128(self.last_token), None);
        (conversation.lease, conversation.rank) = (Some(lease.clone()), None);
        let attempt = conversation.lane.claim(lease.token, u64::MAX);
        lease.may_be_followed.store(conversation.bodies.len() > attempt.places.len(), Ordering::Relaxed);
        let memory = std::mem::take(&mut conversation.memory);
        let bodies = attempt.places.iter().map(|place| match attempt.may_be_interrupted {
            true => conversation.bodies.get(&place.id).cloned().flatten(),
            false => conversation.take_body(&place.id, &mut self.waiting),
        });
        let bodies = bodies.map(Option::unwrap_or_default).collect();
        Claim { lease, bodies, attempt, memory, steps: Default::default() }
    }

    fn remove(&mut self, id: &str) -> Option<Conversation> {
        let conversation = self.conversations.remove(id)?;
        if let Some(rank) = conversation.rank {
            self.ready.remove(&(rank, id.into()));
        }
        self.waiting.bodies -= conversation.bodies.values().flatten().count();
        self.waiting.bytes -= conversation.body_bytes;
        conversation.lease.iter().for_each(|lease| lease.lose());
        Some(conversation)
    }
}

impl Store for InMemory {
    fn add(&self, new: NewDelivery) -> Reply<Added> {
        Reply::Now(Ok(lock(&self.state).add(new, self.now())))
    }

    fn claim(&self, wanted: Wanted) -> Reply<Claimed> {
        let (mut state, now) = (lock(&self.state), self.now());
        let (mut claimed, mut held_bytes) = (Claimed::default(), 0);
        while let Some(((ready_at, _), _)) = state.ready.first() {
            let wait = if wanted.is_closing { 0 } else { ready_at.saturating_sub(now) };
            if wait > 0 || claimed.claims.len() == wanted.turns || held_bytes >= wanted.held_bytes {
                claimed.next_in = Some(Duration::from_millis(wait));
                break;
            }
            let (_, id) = state.ready.pop_first().expect("it was just seen");
            let claim = state.claim(id);
            held_bytes += claim.attempt.last().held_bytes;
            claimed.claims.push(claim);
        }
        Reply::Now(Ok(claimed))
    }

    fn end(&self, lease: Arc<Lease>, ending: Ending) -> Reply<()> {
        let state = &mut *lock(&self.state);
        let conversation = state.conversations.get_mut(&lease.conversation_id);
        if let Some(conversation) = conversation.filter(|conversation| conversation.is_leased_by(&lease)) {
            let finished = conversation.lane.end(&ending, self.now());
            conversation.lease = None;
            if let Ending::Finished { memory, .. } | Ending::Interrupted(memory) = ending {
                conversation.memory = memory;
            }
            for id in finished {
                conversation.take_body(&id, &mut state.waiting);
                conversation.bodies.remove(&id);
                state.recent.insert(id);
            }
            state.reorder(&lease.conversation_id);
        }
        Reply::Now(Ok(()))
    }

    fn abandon(&self, lease: &Lease) -> Vec<Uuid> {
        let mut state = lock(&self.state);
        let is_leased =
            state.conversations.get(&lease.conversation_id).is_some_and(|own| own.is_leased_by(lease));
        let lost = is_leased.then(|| state.remove(&lease.conversation_id)).flatten();
        lost.iter().flat_map(|conversation| conversation.lane.ids()).collect()
    }

    fn forget(&self, conversation_id: &str) -> Reply<Vec<Uuid>> {
        let mut state = lock(&self.state);
        state.approvals.pop(conversation_id);
        let ids = Vec::from_iter(state.remove(conversation_id).iter().flat_map(|erased| erased.lane.ids()));
        ids.iter().for_each(|id| state.recent.insert(*id));
        Reply::Now(Ok(ids))
    }
}
