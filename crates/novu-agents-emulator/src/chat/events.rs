//! What a subscriber is told of an entry in the history.

use serde_json::{Value, json};

use crate::json::without_nulls;
use crate::plain_text::card_text;
use crate::release::Release;
use crate::snapshot::{ActivityKind, Sender};

/// None for what a subscriber never hears of, a resolve included.
pub(super) fn event_of(kind: &ActivityKind, release: Release) -> Option<Value> {
    let event = later_event(kind)?;
    if release == Release::V3_19 { as_on_3_19(event) } else { Some(event) }
}

/// Whether a socket gets it too, and not only a page.
pub(super) fn is_live(kind: &ActivityKind, release: Release) -> bool {
    match kind {
        // A client cannot count on an echo, so it gets none.
        ActivityKind::Message { sender, .. } => *sender != Sender::User,
        ActivityKind::Edit { .. } | ActivityKind::Delete { .. } => true,
        _ => release != Release::V3_19,
    }
}

fn as_on_3_19(mut event: Value) -> Option<Value> {
    match event["type"].as_str()? {
        "message" | "channel.edit" => {
            if let Some(card) = event["content"].get("card") {
                event["content"] = json!({"markdown": card_text(card)});
            }
        }
        "channel.delete" | "tool-approval-request" | "tool-approval-response" => {
            let later_members = ["approveActionId", "denyActionId", "automatic"];
            event.as_object_mut()?.retain(|name, _| !later_members.contains(&name.as_str()));
        }
        "tool-use-result" => {
            if let Some(value) = event["content"][0].get("value") {
                // It makes text of a result with JavaScript's `String`.
                let text = if value.is_object() { "[object Object]".into() } else { value.to_string() };
                event["content"] = json!([{"type": "text", "text": text}]);
            }
        }
        _ => return None,
    }
    Some(event)
}

fn later_event(kind: &ActivityKind) -> Option<Value> {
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
