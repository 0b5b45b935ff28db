//! What an app draws.

use serde::Serialize;

use super::messages::ChatMessages;
use super::parts::ChatPart;
use super::sets::{ChatConnection, ChatMessageStatus, ChatRole, ChatStatus};

/// A chat at one moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatSnapshot {
    /// The messages that are loaded, oldest first.
    pub messages: ChatMessages,
    /// The approvals and MCP connections that wait for the user, oldest first.
    pub pending_actions: Vec<ChatPart>,
    /// Whether the agent is working on an answer.
    pub is_running: bool,
    /// The agent's typing indicator, while it is on.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub typing: Option<ChatTyping>,
    /// Whether the conversation is open.
    pub status: ChatStatus,
    /// Why the agent's last run failed, if it did.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub error: Option<ChatFailure>,
    /// Whether there are older messages to load.
    pub has_more: bool,
    /// The `conv_…` identifier. A new conversation gets it with its first message.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub conversation_id: Option<String>,
    /// Whether events arrive as they happen.
    pub connection: ChatConnection,
    /// Why the chat may be behind. Unless it is `refused`, it keeps trying, and clears this when it succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub connection_error: Option<ChatFailure>,
}

/// A message of the user or of the agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatMessage {
    /// Unique in the conversation.
    pub id: String,
    /// Who wrote it.
    pub role: ChatRole,
    /// Its content. There is at least one part.
    pub parts: Vec<ChatPart>,
    /// When it was written or last edited, in ISO 8601.
    pub created_at: String,
    /// Whether Novu has it.
    pub status: ChatMessageStatus,
}

/// The agent's typing indicator.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatTyping {
    /// What the agent says that it is doing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub status: Option<String>,
}

/// Something that went wrong with no call waiting for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatFailure {
    /// The cause.
    pub message: String,
    /// The agent's own code, or for the connection an error kind such as `timeout`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub code: Option<String>,
}

impl ChatFailure {
    /// For the client, which is another crate.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>, code: Option<String>) -> Self {
        Self { message: message.into(), code }
    }
}

/// One of the subscriber's conversations.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatConversation {
    /// The `conv_…` identifier, by which to open it.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it is open.
    pub status: ChatStatus,
    /// When something last happened in it, in ISO 8601.
    pub last_activity_at: String,
    /// When it began, in ISO 8601.
    pub created_at: String,
}

/// Some of the subscriber's conversations with the agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatConversationPage {
    /// The most recently active first.
    pub conversations: Vec<ChatConversation>,
    /// The cursor of the next page, unless this is the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub next: Option<String>,
}
