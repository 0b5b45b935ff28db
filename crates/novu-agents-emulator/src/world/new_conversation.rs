//! How a test asks for a conversation.

use serde::Deserialize;
use serde_json::{Map, Value};

/// A conversation to open. In JSON, each method here is a member: `{"platform": "teams", "agentId": "sales"}`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[must_use]
pub struct NewConversation {
    pub(super) platform: String,
    pub(super) agent_id: Option<String>,
    pub(super) subscriber: Option<Value>,
    #[serde(default)]
    pub(super) anonymous: bool,
    pub(super) context: Option<Value>,
    #[serde(default)]
    pub(super) metadata: Map<String, Value>,
    pub(super) id: Option<String>,
}

impl NewConversation {
    /// One with the seeded agent and a new subscriber.
    pub fn on(platform: impl Into<String>) -> Self {
        Self { platform: platform.into(), ..Self::default() }
    }

    /// Its id, of 24 hexadecimal digits, in place of the next free one.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// The agent, which is linked to the platform if need be.
    pub fn agent_id(mut self, identifier: impl Into<String>) -> Self {
        self.agent_id = Some(identifier.into());
        self
    }

    /// The subscriber as a bridge gets it: `subscriberId`, and `firstName`, `email`, `data` and so on.
    pub fn subscriber(mut self, subscriber: Value) -> Self {
        self.subscriber = Some(subscriber);
        self
    }

    /// Whether the user is linked to no subscriber, so that a bridge gets a null one.
    pub fn anonymous(mut self, anonymous: bool) -> Self {
        self.anonymous = anonymous;
        self
    }

    /// The `context` of its deliveries.
    pub fn context(mut self, context: Value) -> Self {
        self.context = Some(context);
        self
    }

    /// The metadata that it starts with.
    pub fn metadata(mut self, metadata: Map<String, Value>) -> Self {
        self.metadata = metadata;
        self
    }
}
