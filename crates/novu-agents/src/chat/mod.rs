//! Web chat: the credentials that a server mints, and the `Chat` that an app holds.

#[cfg(feature = "chat")]
mod app;

#[cfg(feature = "chat")]
pub use app::{Chat, ChatBuilder};
use serde_json::Value;

use crate::{ChatCredentials, Client, Result};

impl Client {
    /// What an app needs to chat with an agent as this subscriber, and nothing else. Nothing is sent.
    ///
    /// `context` maps each type of context to an id or `{id, data}`, as in `{"tenant": "acme"}`.
    pub fn chat_credentials(
        &self,
        agent_id: &str,
        subscriber_id: &str,
        context: Option<Value>,
    ) -> Result<ChatCredentials> {
        let secret_key = self.transport.settings.secret_key()?.expose();
        Ok(novu_agents_protocol::chat::mint(secret_key, agent_id, subscriber_id, context)?)
    }
}
