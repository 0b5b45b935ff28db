//! An entry of the history in the terms of Novu's database, which bridges and the timeline share.

use serde_json::{Value, json};

use crate::json::without_nulls;
use crate::plain_text::plain_text;
use crate::snapshot::{ActivityKind, Sender};
use crate::world::{Stored, Thread};

/// A member that Novu leaves out is null.
#[derive(Default)]
pub(crate) struct Row {
    pub kind: &'static str,
    /// None for Novu itself.
    pub sender: Option<Sender>,
    pub content: String,
    pub rich_content: Value,
    pub signal_data: Value,
    pub tool_data: Value,
}

impl Row {
    pub fn message(stored: &Stored, text: &str, card: Option<&Value>, attachments: Value) -> Self {
        let files = (!stored.files.is_empty()).then_some(&stored.files);
        let rich = without_nulls(
            json!({"card": card, "files": files, "attachments": attachments, "humanInteraction": stored.interaction}),
        );
        let rich_content = if rich == json!({}) { Value::Null } else { rich };
        let kind = if stored.interaction.is_null() { "message" } else { "human_interaction_request" };
        Self { rich_content, ..Self::new(kind, Some(stored.sender), text) }
    }

    /// None for what Novu shows to neither a bridge nor an operator.
    pub fn of(thread: &Thread, kind: &ActivityKind) -> Option<Self> {
        let (agent, user) = (Some(Sender::Agent), Some(Sender::User));
        let sender_of = |id: &str| thread.stored(id).map_or(agent, |stored| Some(stored.sender));
        Some(match kind {
            ActivityKind::Message { message_id, markdown, card, .. } => {
                let stored = thread.stored(message_id)?;
                let uploads = stored.uploads.iter().map(|upload| upload.described(("storageKey", &upload.key)));
                let attachments = (!stored.uploads.is_empty()).then(|| uploads.collect::<Vec<_>>());
                Self::message(stored, plain_text(markdown, card), card.as_ref(), json!(attachments))
            }
            ActivityKind::Edit { message_id, markdown, card } => Self {
                rich_content: json!(card.as_ref().map(|card| json!({"card": card}))),
                ..Self::new("edit", sender_of(message_id), plain_text(markdown, card))
            },
            ActivityKind::Delete { message_id } => Self::new("delete", sender_of(message_id), ""),
            ActivityKind::Reaction { emoji, added, .. } => {
                Self::new("reaction", user, emoji).rich("reaction", json!({"emoji": emoji, "added": added}))
            }
            ActivityKind::Action { action_id, .. } => {
                Self::signal("inbound-action", &format!("Clicked {action_id}"), json!({"actionId": action_id}))
            }
            ActivityKind::Metadata { action, key, value } => {
                let mut payload = without_nulls(json!({"action": action, "key": key}));
                if let Some(value) = value {
                    payload["value"] = value.clone();
                }
                Self::signal("metadata", "Metadata updated", payload)
            }
            ActivityKind::Trigger(trigger) => {
                let payload = json!({"workflowId": trigger.workflow_id, "to": trigger.to});
                Self::signal("trigger", &format!("Triggered workflow: {}", trigger.workflow_id), payload)
            }
            ActivityKind::Resolve { summary } => {
                let payload = json!(summary.as_ref().map(|summary| json!({"summary": summary})));
                Self::signal("resolve", summary.as_deref().unwrap_or("Conversation resolved"), payload)
            }
            ActivityKind::ToolApprovalRequest { approval_id, tool_call_id, name, input } => {
                Self::new("tool_approval_request", agent, &format!("Approval required: {name}")).tool(
                    json!({"approvalId": approval_id, "toolCallId": tool_call_id, "toolName": name, "input": input}),
                )
            }
            ActivityKind::ToolApprovalDecision { approval_id, name, approved, automatic } => {
                // A button's id does not name the tool.
                let name = automatic.then_some(name.as_str());
                let verdict = if *approved { "Approved" } else { "Denied" };
                let content = format!("{verdict} {}", name.unwrap_or("tool call"));
                Self::new("tool_approval_decision", user.filter(|_| !automatic), &content)
                    .tool(json!({"approvalId": approval_id, "approved": approved, "toolName": name}))
            }
            ActivityKind::ToolResult { tool_call_id, tool_name, output, preview } => {
                let plain = format!("Tool result: {}", tool_name.as_ref().unwrap_or(tool_call_id));
                Self::new("tool_result", agent, preview.as_deref().unwrap_or(&plain))
                    .tool(json!({"toolCallId": tool_call_id, "toolName": tool_name, "output": output}))
            }
            ActivityKind::HumanResponse { request_id, interaction_id, kind, title, status, text, option_id } => {
                let interaction = json!({
                    "interactionIdentifier": interaction_id, "kind": kind, "title": title, "requestId": request_id,
                    "status": status, "optionId": option_id, "text": text,
                });
                let content = text.as_ref().or(option_id.as_ref()).unwrap_or(status);
                Self::new("human_interaction_response", user, content).rich("humanInteraction", interaction)
            }
            ActivityKind::McpConnectionRequest { action_id, mcp_id, authorize_url } => {
                let request = json!({"actionId": action_id, "mcpId": mcp_id, "displayName": mcp_id, "authorizeUrl": authorize_url});
                Self::new("mcp_connection_request", agent, &format!("Connect {mcp_id}")).rich("mcpConnection", request)
            }
            ActivityKind::McpConnectionResult { action_id, mcp_id, status, message } => {
                let result = json!({"actionId": action_id, "mcpId": mcp_id, "status": status, "message": message});
                Self::new("mcp_connection_result", None, &format!("{mcp_id}: {status}")).rich("mcpConnection", result)
            }
            ActivityKind::Custom { name, data } => {
                Self::new("custom", agent, name).rich("custom", json!({"name": name, "data": data}))
            }
            ActivityKind::RunStart { .. } | ActivityKind::RunFinish { .. } | ActivityKind::RunError { .. } => {
                return None;
            }
        })
    }

    fn new(kind: &'static str, sender: Option<Sender>, content: &str) -> Self {
        Self { kind, sender, content: content.to_owned(), ..Self::default() }
    }

    fn signal(name: &str, content: &str, payload: Value) -> Self {
        let signal_data = without_nulls(json!({"type": name, "payload": payload}));
        Self { signal_data, ..Self::new("signal", None, content) }
    }

    fn tool(self, data: Value) -> Self {
        Self { tool_data: without_nulls(data), ..self }
    }

    fn rich(self, name: &str, content: Value) -> Self {
        Self { rich_content: json!({name: without_nulls(content)}), ..self }
    }

    pub fn sender_type(&self, thread: &Thread) -> &'static str {
        match self.sender {
            None => "system",
            Some(Sender::Agent) => "agent",
            Some(Sender::User) if thread.subscriber.is_null() => "platform_user",
            Some(Sender::User) => "subscriber",
        }
    }

    pub fn sender_name(&self, thread: &Thread) -> Option<String> {
        (self.sender == Some(Sender::User)).then(|| thread.user_name())
    }
}
