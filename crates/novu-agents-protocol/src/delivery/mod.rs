//! What Novu posts to a bridge, and what a handler makes of it.

mod carry;
mod llm;

use serde::Serialize;

pub use carry::Carry;
pub use llm::LlmMessage;

pub use crate::generated::bridge::BridgePayload;
use crate::lenient;
use crate::types::{ConversationRef, HistoryEntryType, ToolCall};

/// A user's decision on a tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolDecision {
    /// Whether the call may go ahead.
    pub approved: bool,
    /// The call. Its name is empty if the request has left the history that Novu sends.
    pub tool_call: ToolCall,
}

impl BridgePayload {
    /// Reads a body whose signature has been verified. The error says what is wrong with it.
    pub fn parse(body: &str) -> Result<Self, String> {
        let json = lenient::parse_response(body).map_err(|violation| violation.message)?;
        if !json.is_object() {
            return Err("is not a JSON object".into());
        }
        let mut payload: Self =
            serde_json::from_value(json).map_err(|error| format!("is not an event: {error}"))?;
        if payload.conversation.metadata.is_null() {
            payload.conversation.metadata = lenient::empty_object();
        }
        Ok(payload)
    }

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
        let action_id = self.action.as_ref()?.action_id.strip_prefix("tool-approval:")?;
        let (decision @ ("approve" | "deny"), approval_id) = action_id.split_once(':')? else { return None };
        let requests =
            self.history.iter().filter(|entry| entry.type_ == HistoryEntryType::TOOL_APPROVAL_REQUEST);
        // Models reuse call ids, and a click is on the newest card.
        let request = requests
            .filter_map(|entry| entry.tool_data.as_ref())
            .rfind(|tool| tool.approval_id.as_deref() == Some(approval_id))
            .cloned()
            .unwrap_or_default();
        let id = request.tool_call_id.unwrap_or_else(|| approval_id.into());
        let tool_call =
            ToolCall { input: request.input, ..ToolCall::new(id, request.tool_name.unwrap_or_default()) };
        Some(ToolDecision { approved: decision == "approve", tool_call })
    }
}
