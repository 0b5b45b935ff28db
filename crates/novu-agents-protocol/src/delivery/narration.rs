//! What a user did without words, told to a model.
//!
//! Names and values are quoted as JSON, so that none can pass for the end of the sentence.

use serde_json::{Value, json};

use super::BridgePayload;
use super::approval_cards::{Verdict, card, children};
use crate::types::{Action, HistoryEntry, WorkflowNotification};

/// A line for each of a message's `attachments`, as Novu writes them.
pub(super) fn sent_files(attachments: &Value) -> String {
    let lines = attachments.as_array().into_iter().flatten().map(|attachment| sent_file(attachment, ""));
    Vec::from_iter(lines).join("\n")
}

pub(crate) fn sent_file(attachment: &Value, remark: &str) -> String {
    let kind = match attachment["type"].as_str() {
        Some("image") => "a picture",
        Some("video") => "a video",
        Some("audio") => "a recording",
        _ => "a file",
    };
    match &attachment["name"] {
        name @ Value::String(_) => format!("[Sent {kind}: {name}{remark}]"),
        _ => format!("[Sent {kind}{remark}]"),
    }
}

pub(crate) fn notification(sent: &WorkflowNotification) -> String {
    let has_data = sent.payload.as_object().is_some_and(|data| !data.is_empty());
    let data = if has_data { format!(", with the data {}", sent.payload) } else { String::new() };
    format!(
        "[Was sent the notification {} by the workflow {}{data}]",
        json!(sent.body),
        json!(sent.workflow_id)
    )
}

/// The decision, click or reaction that is being delivered.
pub(crate) fn gesture(payload: &BridgePayload, history: &[HistoryEntry]) -> Option<String> {
    if let Some(decision) = payload.tool_decision() {
        let (verb, call) = (if decision.approved { "Approved" } else { "Denied" }, decision.tool_call);
        let name = if call.name.is_empty() { call.id } else { call.name };
        let input = call.input.map(|input| format!(", with the input {}", json!(input)));
        return Some(format!("[{verb} the tool call {}{}]", json!(name), input.unwrap_or_default()));
    }
    if let Some(reaction) = &payload.reaction {
        let verb = if reaction.added { "Added" } else { "Removed" };
        return Some(format!("[{verb} the reaction {}]", json!(reaction.emoji.name)));
    }
    let action = payload.action.as_ref()?;
    let label = history.iter().rev().find_map(|entry| label(card(entry), action));
    let value = action.value.as_ref().map(|value| format!(", with the value {}", json!(value)));
    // Novu delivers a click on a request that is over, and a model must not take it for consent.
    let is_late = matches!(Verdict::by_novu(payload), Some(Verdict::Expired | Verdict::Void));
    let late = if is_late { ", too late to count" } else { "" };
    Some(format!(
        "[Clicked {}{}{late}]",
        json!(label.unwrap_or(&action.action_id)),
        value.unwrap_or_default()
    ))
}

/// Buttons may share an id and differ in their values. A select has no value of its own.
fn label<'a>(element: &'a Value, action: &Action) -> Option<&'a str> {
    let has_value = element["value"].as_str().is_none_or(|value| Some(value) == action.value.as_deref());
    let own = element["label"].as_str().filter(|_| element["id"] == action.action_id && has_value);
    own.or_else(|| children(element).iter().find_map(|child| label(child, action)))
}
