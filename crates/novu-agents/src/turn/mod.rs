//! A turn: one stretch of speaking in a conversation.

mod arguments;
pub(crate) mod calls;
mod cancel_reason;
pub(crate) mod feed;
mod ids;
pub(crate) mod inline_files;
pub(crate) mod journal;
pub(crate) mod outbox;
mod own;
mod pending;
mod presenter;
pub(crate) mod relay;
mod stream;
mod verbs;

use std::fmt;
use std::sync::{Arc, Mutex};

use novu_agents_protocol::effect::apply_to_metadata;
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

pub use arguments::{ApprovalCard, OutgoingMessage, Question, TurnOptions};
pub use cancel_reason::CancelReason;
#[cfg(feature = "blocking")]
pub(crate) use own::OwnTurn;
pub use pending::Pending;
pub use relay::{RelayWriter, Relayed};
pub use stream::StreamWriter;
pub use verbs::{MessageHandle, Metadata};

use crate::sync::lock;
use crate::{ConversationRef, Result};
use feed::Feed;
use ids::MessageIds;
use outbox::Outbox;
use relay::Runs;

/// One stretch of speaking in a conversation. Its messages, edits, triggers and the rest go out in the order
/// of the calls.
///
/// Clones are cheap, and are the same turn.
#[derive(Clone)]
pub struct Turn(Arc<Inner>);

struct Inner {
    outbox: Arc<Outbox>,
    ids: Mutex<MessageIds>,
    metadata: Mutex<Map<String, Value>>,
    streams: Mutex<Vec<Arc<Feed>>>,
    /// The ids of its human requests.
    request_ids: Mutex<Vec<String>>,
    runs: Mutex<Runs>,
    /// Set once a paused run's answers are free to be given to a model.
    handed_over: OnceCell<()>,
}

impl Turn {
    pub(crate) fn new(outbox: Arc<Outbox>, key: Option<&str>, metadata: Map<String, Value>) -> Self {
        let run = &outbox.route.run;
        Self(Arc::new(Inner {
            ids: Mutex::new(MessageIds::new(&run.conversation_id, key.unwrap_or(&run.run_id))),
            outbox,
            metadata: Mutex::new(metadata),
            streams: Mutex::default(),
            request_ids: Mutex::default(),
            runs: Mutex::default(),
            handed_over: OnceCell::new(),
        }))
    }

    /// Names this conversation, for a later turn.
    pub fn conversation_ref(&self) -> &ConversationRef {
        &self.0.outbox.route.conversation
    }

    pub(crate) fn outbox(&self) -> &Arc<Outbox> {
        &self.0.outbox
    }

    pub(crate) fn handed_over(&self) -> &OnceCell<()> {
        &self.0.handed_over
    }

    /// Every verb starts here, whichever language called it.
    pub(crate) fn verb<T>(&self, name: &str, call: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let outbox = self.outbox();
        outbox.check_process()?;
        outbox.log.enter(|| call(self)).map_err(|error| outbox.refuse(name, error))
    }

    /// Opens the turn again for the handler of an error. `metadata` is as the turn began; of its
    /// changes, only those that reached Novu remain.
    pub(crate) fn reopen_after_error(&self, mut metadata: Map<String, Value>) {
        self.outbox().reopen();
        lock(&self.0.ids).start_error_series();
        self.outbox().with_applied(|applied| {
            applied.iter().for_each(|applied| apply_to_metadata(&applied.effect, &mut metadata));
        });
        *lock(&self.0.metadata) = metadata;
    }

    pub(crate) fn cancel(&self) {
        self.0.outbox.cancel();
        lock(&self.0.streams).iter().for_each(|feed| feed.interrupt());
    }
}

impl fmt::Debug for Turn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Turn").field("conversation", self.conversation_ref()).finish_non_exhaustive()
    }
}
