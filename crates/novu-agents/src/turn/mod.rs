//! A turn: one stretch of speaking in a conversation.

mod arguments;
pub(crate) mod calls;
mod ids;
pub(crate) mod inline_files;
pub(crate) mod outbox;
mod pending;
mod presenter;
mod stream;
mod verbs;

use std::fmt;
use std::sync::{Arc, Mutex};

use novu_agents_protocol::channels::may_show_plan_card;
use novu_agents_protocol::effect::{self, text_argument};
use serde_json::{Map, Value, json};
use uuid::Uuid;

pub use arguments::{ApprovalCard, OutgoingMessage, Question, TurnOptions};
pub use pending::Pending;
pub use stream::StreamWriter;
pub use verbs::{MessageHandle, Metadata};

use crate::sync::lock;
use crate::{Client, ConversationRef, NovuError, Result};
use ids::MessageIds;
use outbox::{Ended, Outbox, Route};
use stream::{End, Feed};

/// One stretch of speaking in a conversation. Its effects go out in the order of the calls.
///
/// Clones are cheap, and are the same turn.
#[derive(Clone)]
pub struct Turn(Arc<Inner>);

struct Inner {
    outbox: Arc<Outbox>,
    is_keyed: bool,
    ids: Mutex<MessageIds>,
    metadata: Mutex<Map<String, Value>>,
    streams: Mutex<Vec<Arc<Feed>>>,
}

impl Client {
    /// Runs `body` as a turn in a conversation.
    ///
    /// When `body` returns, what it queued is sent, and an effect that failed unseen fails the
    /// turn. When `body` fails, what it queued is dropped, and the user is shown nothing.
    pub async fn turn<T, E: From<NovuError>, Body: Future<Output = Result<T, E>>>(
        &self,
        conversation: ConversationRef,
        body: impl FnOnce(Turn) -> Body,
    ) -> Result<T, E> {
        self.turn_with(conversation, TurnOptions::new(), body).await
    }

    /// [`turn`](Self::turn), with a key that makes it safe to run again.
    pub async fn turn_with<T, E: From<NovuError>, Body: Future<Output = Result<T, E>>>(
        &self,
        conversation: ConversationRef,
        options: TurnOptions,
        body: impl FnOnce(Turn) -> Body,
    ) -> Result<T, E> {
        let own = OwnTurn::open(self, json!(conversation), options.key.into(), options.allow_reply_route)?;
        let result = body(own.turn().clone()).await;
        own.end_with(result).await
    }
}

/// A turn that the caller's own code started. Dropping it before its end cancels it.
pub struct OwnTurn {
    turn: Turn,
    has_ended: bool,
}

impl OwnTurn {
    /// Checks the reference and the key, which is a string or null. Needs a runtime's context.
    pub fn open(client: &Client, conversation: Value, key: Value, allow_reply_route: bool) -> Result<Self> {
        let conversation = effect::conversation(conversation)?;
        let key = Some(key).filter(|key| !key.is_null()).map(|key| text_argument("key", key)).transpose()?;
        let shows_plan_card = may_show_plan_card(&conversation);
        // An invented turn id is one that no user's Stop applies to.
        let mut route = Route::new(client, conversation, format!("turn_{}", Uuid::new_v4()), true);
        route.no_fallback = if route.conversation.integration_identifier.is_none() {
            Some("To use the reply route, give the conversation's reference its integration identifier.")
        } else if key.is_some() && !allow_reply_route {
            Some(
                "The reply route ignores a turn's key, so a second run would post again. \
                 To accept that, give the turn the option `allow_reply_route`.",
            )
        } else {
            None
        };
        let outbox = Outbox::new(route, false);
        if !shows_plan_card {
            outbox.expect_no_plan_card();
        }
        Ok(Self { turn: Turn::new(outbox, key.as_deref(), Map::new()), has_ended: false })
    }

    /// The turn to give to the caller's code.
    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    /// The code returned: sends what is queued, and reports the effects that failed unseen.
    pub async fn finish(self) -> Result<()> {
        let outbox = self.turn.outbox().clone();
        self.end(false).await;
        outbox.take_report()
    }

    /// The code failed: drops what is queued, and waits for what is already on its way.
    pub async fn fail(self) {
        self.turn.outbox().drop_queued();
        self.end(true).await;
    }

    pub(crate) async fn end_with<T, E: From<NovuError>>(self, result: Result<T, E>) -> Result<T, E> {
        match &result {
            Ok(_) => self.finish().await?,
            Err(_) => self.fail().await,
        }
        result
    }

    async fn end(mut self, was_cut_short: bool) {
        self.turn.end_streams().await;
        let outbox = self.turn.outbox();
        outbox.close(None, outbox.tidying(was_cut_short));
        outbox.idle().await;
        self.has_ended = true;
    }
}

impl Drop for OwnTurn {
    fn drop(&mut self) {
        if !self.has_ended {
            self.turn.cancel();
            let outbox = self.turn.outbox();
            outbox.close(None, outbox.tidying(true));
        }
    }
}

impl Turn {
    pub(crate) fn new(outbox: Arc<Outbox>, key: Option<&str>, metadata: Map<String, Value>) -> Self {
        let ids = MessageIds::new(&outbox.route.run.conversation_id, key.unwrap_or(&outbox.route.run.run_id));
        Self(Arc::new(Inner {
            outbox,
            is_keyed: key.is_some(),
            ids: Mutex::new(ids),
            metadata: Mutex::new(metadata),
            streams: Mutex::default(),
        }))
    }

    /// Names this conversation, for a later turn.
    pub fn conversation_ref(&self) -> &ConversationRef {
        &self.0.outbox.route.conversation
    }

    pub(crate) fn outbox(&self) -> &Arc<Outbox> {
        &self.0.outbox
    }

    pub(crate) fn start_error_series(&self) {
        lock(&self.0.ids).start_error_series();
    }

    /// Lets each stream that is still open show the text that it has.
    pub(crate) async fn end_streams(&self) {
        for feed in self.interrupt_streams() {
            let _ = feed.result().await;
        }
    }

    pub(crate) fn cancel(&self) {
        self.0.outbox.cancel();
        self.interrupt_streams();
    }

    fn interrupt_streams(&self) -> Vec<Arc<Feed>> {
        let feeds = std::mem::take(&mut *lock(&self.0.streams));
        feeds.iter().for_each(|feed| feed.end(End::Interrupted));
        feeds
    }
}

impl fmt::Debug for Turn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Turn").field("conversation", self.conversation_ref()).finish_non_exhaustive()
    }
}
