//! Web chat: who is signed in, the events that subscribers get, and the sockets that carry them.

mod controls;
mod events;
mod feed;
pub(crate) mod hash;
mod sockets;
pub(crate) mod wire;

use std::collections::HashMap;

pub(crate) use controls::routes as control_routes;
pub(crate) use feed::Feed;
use serde_json::Value;
use sockets::Sockets;

use crate::{Conversation, Release};

/// A subscriber in a context. A token sees the conversations of its own viewer and no others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Viewer {
    pub subscriber_id: String,
    /// Each `type:id`, sorted.
    pub context_keys: Vec<String>,
}

impl Viewer {
    pub fn new(subscriber_id: &str, context: &Value) -> Self {
        let entries = context.as_object().into_iter().flatten();
        let key = |(kind, entry): (&String, &Value)| Some(format!("{kind}:{}", context_id(entry)?));
        let mut context_keys: Vec<_> = entries.filter_map(key).collect();
        context_keys.sort();
        Self { subscriber_id: subscriber_id.to_owned(), context_keys }
    }
}

/// An entry of a context is an id, or an object with one.
pub(crate) fn context_id(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["id"].as_str())
}

/// What a token stands for.
#[derive(Clone)]
pub(crate) struct Session {
    pub viewer: Viewer,
    /// As it was sent, or null.
    pub context: Value,
}

impl Session {
    /// As the web chat routes see it.
    pub fn on(&self, release: Release) -> Self {
        let context = context_on(release, &self.context);
        Self { viewer: Viewer::new(&self.viewer.subscriber_id, context), context: context.clone() }
    }
}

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

/// The web chat of release 3.19 knows no contexts. Its sockets do, so one with a context hears nothing.
fn context_on(release: Release, context: &Value) -> &Value {
    if release == Release::V3_19 { &Value::Null } else { context }
}
