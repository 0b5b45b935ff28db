//! Where deliveries wait for their turns: this process's memory, or a database that several processes share.

mod database;
mod lane;
mod lease;
mod memory;
mod recent;
mod reply;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use novu_agents_protocol::delivery::{Approvals, RecentChanges};
use novu_agents_protocol::run::Record;
use novu_agents_protocol::types::HistoryEntry;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use database::{Admin, FailedDelivery, Status};
pub(crate) use database::{Database, JournalRows, Location};
#[cfg(feature = "bindings")]
pub(crate) use lane::Trace;
pub(crate) use lane::{Attempt, Place};
pub(crate) use lease::Lease;
pub(crate) use memory::InMemory;
pub(crate) use reply::Reply;
pub(crate) use turns::Turns;

/// Novu retries for about 90 seconds, and a signature is good for five minutes either way.
const REPEAT_WINDOW: Duration = Duration::from_secs(10 * 60);

/// All that the scheduler asks of a store. Calls take effect in their order.
pub(crate) trait Store: Send + Sync {
    /// Puts a delivery at the back of its conversation, unless it is there or has run.
    fn add(&self, new: NewDelivery) -> Reply<Added>;

    /// Leases the next turns of conversations in which none is running, longest waiting first.
    fn claim(&self, wanted: Wanted) -> Reply<Claimed>;

    /// Gives a lease back. If it has passed to another process, this changes nothing, and a database says so.
    fn end(&self, lease: Arc<Lease>, ending: Ending) -> Reply<()>;

    /// The task of a leased turn has died. Gives the deliveries that are lost with it.
    fn abandon(&self, lease: &Lease) -> Vec<Uuid>;

    /// Erases a conversation, and gives its unfinished deliveries. A database also gives the finished ones.
    fn forget(&self, conversation_id: &str) -> Reply<Vec<Uuid>>;
}

/// A delivery as it is stored: without inline files, and verified again before it runs.
///
/// It waits as text, since the parsed form can be thirty times as large.
#[derive(Clone, Default)]
pub(crate) struct Signed {
    pub signature: String,
    pub body: String,
}

pub(crate) struct NewDelivery {
    pub conversation_id: String,
    pub place: Place,
    pub signed: Signed,
    /// How long the user must have paused before its turn starts.
    pub quiet: Duration,
    /// It is refused if this many wait behind the conversation's first. `None` takes only a repeat.
    pub most_waiting: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Added {
    /// It is stored, by this call or an earlier one.
    Unfinished,
    /// A repeat of one that has run.
    Finished,
    ConversationIsFull,
    StoreIsFull,
}

pub(crate) struct Wanted {
    pub turns: usize,
    /// No further turn is claimed once those claimed hold this much.
    pub held_bytes: usize,
    pub among: Among,
    /// Waits for no user to pause.
    pub is_closing: bool,
}

pub(crate) enum Among {
    Agents(Arc<[String]>),
    Conversations(Vec<String>),
}

#[derive(Default)]
pub(crate) struct Claimed {
    pub claims: Vec<Claim>,
    /// When another turn will be ready, if the store knows.
    pub next_in: Option<Duration>,
}

pub(crate) struct Claim {
    pub lease: Arc<Lease>,
    pub attempt: Attempt,
    /// One for each of the attempt's places.
    pub bodies: Vec<Signed>,
    pub memory: Memory,
    /// What earlier attempts did.
    pub steps: Steps,
}

/// By the name of a step: its result as JSON text, or `None` if it began and nobody saw its end.
pub(crate) type Steps = BTreeMap<String, Option<String>>;

/// What a conversation's turns leave for the next.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Memory {
    pub approvals: Approvals,
    pub changes: RecentChanges,
    /// What an interrupted turn did, and the turn that takes its messages must not do again.
    pub carried: Steps,
    /// Its model's runs, whose tools may have run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interrupted: Vec<Record>,
}

pub(crate) enum Ending {
    Finished {
        memory: Memory,
        /// The turn, as entries of a history.
        entries: Vec<HistoryEntry>,
        /// Deliveries to keep for an operator, and why.
        failed: Vec<(Uuid, String)>,
    },
    /// Its messages wait again, to be answered with a newer one.
    Interrupted(Memory),
    /// It is to run again, and this attempt does not count as lost.
    HandedBack,
}
