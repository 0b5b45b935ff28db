//! What Novu posts to a bridge, and what a handler makes of it.

pub(crate) mod approval_cards;
mod approvals;
pub(crate) mod edits;
mod entries;
pub(crate) mod llm;
mod metadata_changes;
pub(crate) mod narration;
mod received;
mod recent_changes;

use serde::Serialize;

pub use approvals::{Approvals, Ruling};
pub(crate) use entries::TOOL_CALL;
pub use llm::LlmMessage;
pub use received::{Received, without_inline_files};
pub use recent_changes::RecentChanges;

pub use crate::generated::bridge::BridgePayload;
use crate::types::{ConversationRef, HistoryEntry, HistoryEntryType, Message, ToolCall};

/// A user's decision on a tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolDecision {
    /// Whether the call may go ahead.
    pub approved: bool,
    /// The call. Its name is empty if the request has left the history that Novu sends.
    pub tool_call: ToolCall,
}

impl BridgePayload {
    /// Names the conversation, for a later turn.
    pub fn conversation_ref(&self) -> ConversationRef {
        let present = |text: &str| !text.is_empty();
        ConversationRef {
            platform: Some(self.platform.clone()).filter(|platform| present(platform.as_str())),
            integration_identifier: self.integration_identifier.clone(),
            thread_id: Some(self.platform_context.thread_id.clone()).filter(|thread| present(thread)),
            ..ConversationRef::new(&self.agent_id, &self.conversation_id)
        }
    }

    /// The decision, if this is a click on a tool approval's button. It is no event of its own.
    pub fn tool_decision(&self) -> Option<ToolDecision> {
        let (approved, approval_id) = approval_cards::read_button(&self.action.as_ref()?.action_id)?;
        // Models reuse call ids, and a click is on the newest card.
        let request = self.history.iter().rfind(|row| is_request_for(row, approval_id));
        let request = request.and_then(|row| row.tool_data.clone()).unwrap_or_default();
        let id = request.tool_call_id.unwrap_or_else(|| approval_id.into());
        let tool_call =
            ToolCall { input: request.input, ..ToolCall::new(id, request.tool_name.unwrap_or_default()) };
        Some(ToolDecision { approved, tool_call })
    }

    /// The message that the user has just written. An edit or a deletion also has a `message`.
    pub(crate) fn new_message(&self) -> Option<&Message> {
        self.message.as_ref().filter(|_| self.event == "onMessage")
    }
}

fn is_request_for(row: &HistoryEntry, approval_id: &str) -> bool {
    row.type_ == HistoryEntryType::TOOL_APPROVAL_REQUEST
        && row.tool_data.as_ref().is_some_and(|tool| tool.approval_id.as_deref() == Some(approval_id))
}
