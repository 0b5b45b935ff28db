//! The reply route's request, shaped so that actions which Novu refuses together cannot be written.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::types::{
    AddReaction, Content, DeleteMessage, OutgoingFile, Resolve, Signal, ToolApprovalRequest, ToolResult,
};

/// One call of the reply route.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct ReplyRequest {
    /// The conversation's 24-digit hexadecimal id, not its `conv_…` identifier.
    pub conversation_id: String,
    /// An integration that is linked to the agent.
    pub integration_identifier: String,
    /// What to do.
    pub action: ReplyAction,
}

/// The three things that a request can be. They do not combine.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a box would be in every caller's way, to save one move")]
pub enum ReplyAction {
    /// A message, effects on the conversation, or both.
    Reply(Reply),
    /// New content for an earlier message.
    Edit(Edit),
    /// Novu's fixed apology to the user.
    Error,
}

/// A message with its effects. [`Reply::default`] starts one that has effects only.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct Reply {
    /// The message to post.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub content: Option<Content>,
    /// Up to 15 attachments of that message.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub files: Vec<OutgoingFile>,
    /// Starts or stops the typing indicator.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub typing: Option<Typing>,
    /// Metadata changes, workflow triggers and human requests. They run after the message.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub signals: Vec<Signal>,
    /// Results to keep in the history. The user does not see them.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub tool_results: Vec<ToolResult>,
    /// Asks the user to approve a tool call.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub tool_approval_request: Option<ToolApprovalRequest>,
    /// Reactions to add.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub add_reactions: Vec<AddReaction>,
    /// Messages to delete.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub delete_messages: Vec<DeleteMessage>,
    /// Marks the conversation as resolved.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub resolve: Option<Resolve>,
}

/// Replaces the content of a message.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct Edit {
    /// The platform's id, as a reply returned it.
    pub message_id: String,
    /// The new content.
    pub content: Content,
    /// Up to 15 attachments.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub files: Vec<OutgoingFile>,
    /// Starts or stops the typing indicator.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub typing: Option<Typing>,
}

/// A change to the typing indicator.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[non_exhaustive]
pub enum Typing {
    /// Starts it, with Novu's text `Thinking...`.
    Start,
    /// Starts it with this text, which Slack shows.
    Status(String),
    /// Stops it.
    Stop,
}

impl ReplyRequest {
    /// `action` is a [`Reply`], an [`Edit`] or [`ReplyAction::Error`].
    pub fn new(
        conversation_id: impl Into<String>,
        integration_identifier: impl Into<String>,
        action: impl Into<ReplyAction>,
    ) -> Self {
        Self {
            conversation_id: conversation_id.into(),
            integration_identifier: integration_identifier.into(),
            action: action.into(),
        }
    }
}

impl Reply {
    /// A message: markdown or a card.
    pub fn new(content: impl Into<Content>) -> Self {
        Self { content: Some(content.into()), ..Self::default() }
    }

    /// Adds an attachment.
    #[must_use]
    pub fn with_file(mut self, file: OutgoingFile) -> Self {
        self.files.push(file);
        self
    }

    /// Starts or stops the typing indicator.
    #[must_use]
    pub fn with_typing(self, typing: Typing) -> Self {
        Self { typing: Some(typing), ..self }
    }

    /// Adds a metadata change, a workflow trigger or a human request.
    #[must_use]
    pub fn with_signal(mut self, signal: impl Into<Signal>) -> Self {
        self.signals.push(signal.into());
        self
    }

    /// Adds a tool's result to the history.
    #[must_use]
    pub fn with_tool_result(mut self, result: ToolResult) -> Self {
        self.tool_results.push(result);
        self
    }

    /// Asks the user to approve a tool call.
    #[must_use]
    pub fn with_tool_approval_request(self, request: ToolApprovalRequest) -> Self {
        Self { tool_approval_request: Some(request), ..self }
    }

    /// Adds a reaction to a message.
    #[must_use]
    pub fn with_reaction(mut self, message_id: impl Into<String>, emoji_name: impl Into<String>) -> Self {
        self.add_reactions.push(AddReaction::new(message_id, emoji_name));
        self
    }

    /// Deletes a message.
    #[must_use]
    pub fn with_deletion(mut self, message_id: impl Into<String>) -> Self {
        self.delete_messages.push(DeleteMessage::new(message_id));
        self
    }

    /// Marks the conversation as resolved.
    #[must_use]
    pub fn with_resolve(self, resolve: Resolve) -> Self {
        Self { resolve: Some(resolve), ..self }
    }
}

impl Edit {
    /// `message_id` is the platform's id, as a reply returned it.
    pub fn new(message_id: impl Into<String>, content: impl Into<Content>) -> Self {
        Self { message_id: message_id.into(), content: content.into(), files: Vec::new(), typing: None }
    }

    /// Adds an attachment.
    #[must_use]
    pub fn with_file(mut self, file: OutgoingFile) -> Self {
        self.files.push(file);
        self
    }

    /// Starts or stops the typing indicator.
    #[must_use]
    pub fn with_typing(self, typing: Typing) -> Self {
        Self { typing: Some(typing), ..self }
    }
}

impl From<Reply> for ReplyAction {
    fn from(reply: Reply) -> Self {
        Self::Reply(reply)
    }
}

impl From<Edit> for ReplyAction {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

impl Serialize for Typing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Start => json!({}),
            Self::Status(status) => json!({ "status": status }),
            Self::Stop => json!("stop"),
        }
        .serialize(serializer)
    }
}

/// Novu's own JSON for the request.
impl From<&ReplyRequest> for Value {
    fn from(request: &ReplyRequest) -> Self {
        let mut body = json!({
            "conversationId": request.conversation_id,
            "integrationIdentifier": request.integration_identifier,
        });
        let mut set = |name: &str, value: Value| {
            if !value.is_null() && !value.as_array().is_some_and(Vec::is_empty) {
                body[name] = value;
            }
        };
        match &request.action {
            ReplyAction::Reply(reply) => {
                set("reply", message(reply.content.as_ref(), &reply.files));
                set("typing", json!(reply.typing));
                set("signals", json!(reply.signals));
                set("toolResults", json!(reply.tool_results));
                set("toolApprovalRequest", json!(reply.tool_approval_request));
                set("addReactions", json!(reply.add_reactions));
                set("deleteMessages", json!(reply.delete_messages));
                set("resolve", json!(reply.resolve));
            }
            ReplyAction::Edit(edit) => {
                let mut wire = json!({ "messageId": edit.message_id });
                wire["content"] = message(Some(&edit.content), &edit.files);
                set("edit", wire);
                set("typing", json!(edit.typing));
            }
            ReplyAction::Error => set("error", true.into()),
        }
        body
    }
}

impl From<ReplyRequest> for Value {
    fn from(request: ReplyRequest) -> Self {
        Self::from(&request)
    }
}

/// Files without content stay in, so that the rules refuse them instead of their being lost.
fn message(content: Option<&Content>, files: &[OutgoingFile]) -> Value {
    let mut message = json!(content);
    if !files.is_empty() {
        message["files"] = json!(files);
    }
    message
}
