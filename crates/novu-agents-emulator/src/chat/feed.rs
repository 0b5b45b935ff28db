//! The events of one conversation, as its subscriber gets them.

use serde_json::{Value, json};

use super::{Sockets, Viewer};
use crate::json::{timestamp, without_nulls};
use crate::{Activity, ActivityKind, Conversation, Sender};

pub(crate) struct Feed {
    pub viewer: Viewer,
    /// The members that all of its envelopes share.
    address: Value,
    sockets: Sockets,
    last_sequence: u64,
    /// The sequence of each stored event and its position in the history, oldest first.
    stored: Vec<(u64, usize)>,
}

impl Feed {
    pub(super) fn new(
        conversation: &Conversation,
        identifier: String,
        viewer: Viewer,
        sockets: Sockets,
    ) -> Self {
        let address = json!({
            "version": 1,
            "conversationId": conversation.id,
            "conversationIdentifier": identifier,
            "agentId": conversation.agent_id,
        });
        Self { viewer, address, sockets, last_sequence: 0, stored: Vec::new() }
    }

    /// Stores and sends what the subscriber may see of a new entry of the history.
    pub fn record(&mut self, position: usize, activity: &Activity) {
        let Some(event) = event_of(&activity.kind) else { return };
        if matches!(activity.kind, ActivityKind::Message { sender: Sender::User, .. }) {
            // A client cannot count on an echo, so it gets none.
            self.last_sequence += 1;
        } else {
            self.send_at(&activity.created_at, event);
        }
        self.stored.push((self.last_sequence, position));
    }

    /// Sends an event that is not stored, which leaves a gap in the stored sequences.
    pub fn send(&mut self, event: Value) {
        self.send_at(&timestamp(), without_nulls(event));
    }

    fn send_at(&mut self, time: &str, event: Value) {
        self.last_sequence += 1;
        let run_id = format!("web_{}", self.last_sequence);
        self.sockets.send(&self.viewer, || self.envelope(&run_id, self.last_sequence, time, event));
    }

    /// The newest `limit` events before a cursor, or `None` when that is not one of its cursors.
    pub fn page(&self, history: &[Activity], before: Option<&str>, limit: usize) -> Option<Value> {
        let end = match before {
            Some(cursor) => usize::from_str_radix(cursor.strip_prefix("older_")?, 16).ok()?,
            None => self.stored.len(),
        };
        let start = end.saturating_sub(limit);
        let events = self.stored.get(start..end)?.iter().filter_map(|&(sequence, position)| {
            let Activity { created_at, kind } = &history[position];
            Some(self.envelope("history", sequence, created_at, event_of(kind)?))
        });
        let older = (start > 0).then(|| format!("older_{start:x}"));
        Some(json!({"events": events.collect::<Vec<_>>(), "olderCursor": older}))
    }

    /// As at Novu, the run and the turn are made up, and differ between a socket and a page.
    fn envelope(&self, run_id: &str, sequence: u64, time: &str, event: Value) -> Value {
        let mut envelope = self.address.clone();
        (envelope["runId"], envelope["turnId"]) = (run_id.into(), format!("{run_id}_{sequence}").into());
        (envelope["sequence"], envelope["timestamp"]) = (sequence.into(), time.into());
        envelope["event"] = event;
        envelope
    }
}

/// None for what a subscriber never hears of, a resolve included.
fn event_of(kind: &ActivityKind) -> Option<Value> {
    let content = |markdown, card| without_nulls(json!({"markdown": markdown, "card": card}));
    Some(without_nulls(match kind {
        ActivityKind::Message { message_id, sender, markdown, card } => {
            let role = if *sender == Sender::User { "user" } else { "assistant" };
            json!({"type": "message", "role": role, "messageId": message_id, "content": content(markdown, card)})
        }
        ActivityKind::Edit { message_id, markdown, card } => {
            json!({"type": "channel.edit", "messageId": message_id, "content": content(markdown, card)})
        }
        ActivityKind::Delete { message_id } => json!({"type": "channel.delete", "messageId": message_id}),
        ActivityKind::RunStart { .. } => json!({"type": "run-start"}),
        ActivityKind::RunFinish { outcome, .. } => {
            json!({"type": "run-finish", "outcome": outcome.as_deref().unwrap_or("completed")})
        }
        ActivityKind::RunError { message, code, .. } => {
            json!({"type": "run-error", "message": message.as_deref().unwrap_or_default(), "code": code})
        }
        ActivityKind::ToolApprovalRequest { approval_id, tool_call_id, name, input } => json!({
            "type": "tool-approval-request", "approvalId": approval_id, "toolUseId": tool_call_id,
            "toolName": name, "input": input,
            "approveActionId": format!("tool-approval:approve:{approval_id}"),
            "denyActionId": format!("tool-approval:deny:{approval_id}"),
        }),
        ActivityKind::ToolApprovalDecision { approval_id, approved, automatic, .. } => json!({
            "type": "tool-approval-response", "approvalId": approval_id,
            "decision": if *approved { "approved" } else { "denied" }, "automatic": automatic.then_some(true),
        }),
        ActivityKind::ToolResult { tool_call_id, output, .. } => {
            let block = match output {
                Value::String(text) => json!({"type": "text", "text": text}),
                value => json!({"type": "json", "value": value}),
            };
            json!({"type": "tool-use-result", "toolUseId": tool_call_id, "content": [block]})
        }
        ActivityKind::McpConnectionRequest { action_id, mcp_id, authorize_url } => json!({
            "type": "mcp-connection-request", "actionId": action_id, "mcpId": mcp_id, "displayName": mcp_id,
            "authorizeUrl": authorize_url,
        }),
        ActivityKind::McpConnectionResult { action_id, mcp_id, status, message } => json!({
            "type": "mcp-connection-result", "actionId": action_id, "mcpId": mcp_id, "status": status,
            "message": message,
        }),
        ActivityKind::Custom { name, data } => {
            return Some(json!({"type": "custom", "name": name, "data": data}));
        }
        _ => return None,
    }))
}
