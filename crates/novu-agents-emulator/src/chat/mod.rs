//! Web chat: who is signed in, the events that subscribers get, and the sockets that carry them.

mod events;
mod feed;
pub(crate) mod hash;
mod session;
mod sockets;

use std::collections::HashMap;

pub(crate) use feed::Feed;
use serde_json::Value;
use session::context_on;
pub(crate) use session::{Session, Viewer, context_id};
use sockets::Sockets;
pub(crate) use sockets::Subscription;

use crate::release::Release;
use crate::snapshot::Conversation;

#[derive(Default)]
pub(crate) struct WebChat {
    /// By subscriber id.
    pub profiles: HashMap<String, Value>,
    /// The first answer to each message id and action key.
    pub receipts: HashMap<String, Value>,
    pub sockets: Sockets,
    /// By token.
    sessions: HashMap<String, Session>,
    /// Database ids, oldest first.
    conversations: HashMap<Viewer, Vec<String>>,
}

impl WebChat {
    pub fn issue_token(&mut self, session: Session) -> String {
        let token = format!("subscriber.{}", uuid::Uuid::new_v4().simple());
        self.sessions.insert(token.clone(), session);
        token
    }

    pub fn expire_tokens(&mut self) {
        self.sessions.clear();
    }

    pub fn session(&self, token: &str) -> Option<&Session> {
        self.sessions.get(token)
    }

    pub fn conversations_of(&self, viewer: &Viewer) -> &[String] {
        self.conversations.get(viewer).map_or(&[], Vec::as_slice)
    }

    /// Makes a new conversation visible to its subscriber.
    pub fn open_feed(
        &mut self,
        conversation: &Conversation,
        identifier: String,
        context: &Value,
        release: Release,
    ) -> Feed {
        let viewer = Viewer::new(&conversation.subscriber_id, context_on(release, context));
        self.conversations.entry(viewer.clone()).or_default().push(conversation.id.clone());
        Feed::new(conversation, identifier, viewer, self.sockets.clone(), release)
    }

    pub fn forget_conversation(&mut self, id: &str) {
        for ids in self.conversations.values_mut() {
            ids.retain(|other| other != id);
        }
    }
}
