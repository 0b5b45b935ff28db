//! A turn that the caller's own code starts.

use novu_agents_protocol::effect::{self, text_argument};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::outbox::{Outbox, Route};
use super::{Turn, TurnOptions};
use crate::log::Log;
use crate::{Client, ConversationRef, NovuError, Result};

impl Client {
    /// Runs `body` as a turn in a conversation.
    ///
    /// When `body` returns, what it queued is sent, and the turn fails if any call failed whose result `body`
    /// did not wait for. When `body` fails, what it queued is dropped, and the user is shown nothing.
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
        let own = OwnTurn::open(self, json!(conversation), options)?;
        let result = body(own.turn.clone()).await;
        own.end_with(result).await
    }
}

/// Dropping it before its end cancels it.
pub(crate) struct OwnTurn {
    pub turn: Turn,
    has_ended: bool,
}

impl OwnTurn {
    /// Checks the reference and the key. Needs a runtime's context.
    pub fn open(client: &Client, conversation: Value, options: TurnOptions) -> Result<Self> {
        let conversation = effect::conversation(conversation)?;
        let key = options.key.map(|key| text_argument("key", key.into())).transpose()?;
        // An invented turn id is one that no user's Stop applies to.
        let mut route = Route::new(client, conversation, format!("turn_{}", Uuid::new_v4()), true);
        route.is_keyed = key.is_some();
        route.no_fallback = if route.conversation.integration_identifier.is_none() {
            Some("To use the reply route, give the conversation's reference its integration identifier.")
        } else if route.is_keyed && !options.allow_reply_route {
            Some(
                "The reply route ignores a turn's key, so a second run would post again. \
                 To accept that, give the turn the option `allow_reply_route`.",
            )
        } else {
            None
        };
        let outbox = Log::of_turn(&route.run.agent_id, &route.run.conversation_id, None)
            .enter(|| Outbox::new(route, None));
        Ok(Self { turn: Turn::new(outbox, key.as_deref(), Map::new()), has_ended: false })
    }

    /// The code returned: lets its streams end, sends what is queued, and reports the effects that failed unseen.
    pub async fn finish(self) -> Result<()> {
        let outbox = self.turn.outbox().clone();
        outbox.check_process()?;
        // A Rust producer's error went to whoever polled its stream.
        let _ = self.turn.finish_streams().await;
        self.end(false).await;
        outbox.take_report()
    }

    /// The code failed: drops what is queued, and waits for what is already on its way.
    pub async fn fail(self) {
        if self.turn.outbox().check_process().is_ok() {
            self.turn.outbox().drop_queued();
            self.end(true).await;
        }
    }

    pub async fn end_with<T, E: From<NovuError>>(self, result: Result<T, E>) -> Result<T, E> {
        match &result {
            Ok(_) => self.finish().await?,
            Err(_) => self.fail().await,
        }
        result
    }

    async fn end(mut self, was_cut_short: bool) {
        self.turn.interrupt_streams().await;
        let outbox = self.turn.outbox();
        outbox.close(Vec::new(), outbox.cleanup(was_cut_short));
        outbox.idle().wait().await;
        self.has_ended = true;
    }
}

impl Drop for OwnTurn {
    fn drop(&mut self) {
        let outbox = self.turn.outbox();
        if !self.has_ended && outbox.check_process().is_ok() {
            self.turn.cancel();
            outbox.close(Vec::new(), outbox.cleanup(true));
        }
    }
}
