//! Novu's record of a conversation: all of it, its signals, or its tool use.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use super::brief::brief;
use super::secrets::hide;
use crate::error::ControlError;
use crate::plain_text::plain_text;
use crate::playground::handler::{ControlResult, Playground};
use crate::playground::update::ViewUpdate;
use crate::rows::Row;
use crate::snapshot::{Activity, ActivityKind, Sender};
use crate::world::Thread;

fn is_in(tab: &str, kind: &ActivityKind) -> bool {
    use ActivityKind::*;
    match kind {
        _ if tab == "history" => true,
        Metadata { .. } | Trigger(_) | Resolve { .. } | HumanResponse { .. } | Custom { .. } => {
            tab == "signals"
        }
        ToolApprovalRequest { .. } | ToolApprovalDecision { .. } | ToolResult { .. } => tab == "tools",
        McpConnectionRequest { .. } | McpConnectionResult { .. } => tab == "tools",
        _ => false,
    }
}

pub(super) fn list(update: &mut ViewUpdate, thread: &Thread, tab: &str) {
    let history = thread.conversation.history.iter().enumerate();
    let entries: Vec<_> = history.filter(|(_, activity)| is_in(tab, &activity.kind)).collect();
    let item = |(position, activity): &(usize, &Activity)| {
        json!({
            "at": activity.created_at,
            "title": json!(activity)["type"],
            "summary": brief(&summary(thread, &activity.kind)),
            "tone": if matches!(activity.kind, ActivityKind::RunError { .. }) { "bad" } else { "plain" },
            "path": format!("conversations/{}/history/{position}", thread.conversation.id),
        })
    };
    update.list("entries", &entries, |(position, _)| position.to_string(), item, |item| item);
}

fn summary(thread: &Thread, kind: &ActivityKind) -> String {
    let words = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(" ");
    let shown = |value: &Option<Value>| value.as_ref().map(Value::to_string);
    match kind {
        ActivityKind::Metadata { action, key, value } => {
            words(&[Some(action.clone()), key.clone(), shown(value)])
        }
        ActivityKind::Message { sender, markdown, card, .. } => {
            let who = if *sender == Sender::User { "User" } else { "Agent" };
            format!("{who}: {}", plain_text(markdown, card))
        }
        ActivityKind::Trigger(trigger) => format!("{} {}", trigger.workflow_id, trigger.payload),
        ActivityKind::ToolApprovalRequest { name, input, .. } => words(&[Some(name.clone()), shown(input)]),
        ActivityKind::ToolResult { tool_call_id, tool_name, output, .. } => {
            format!("{} {output}", tool_name.as_ref().unwrap_or(tool_call_id))
        }
        ActivityKind::RunFinish { outcome: said, .. } | ActivityKind::RunError { message: said, .. } => {
            said.clone().unwrap_or_default()
        }
        _ => Row::of(thread, kind).map(|row| row.content).unwrap_or_default(),
    }
}

pub(in crate::playground) async fn detail(
    State(Playground { shared, .. }): State<Playground>,
    Path((id, position)): Path<(String, usize)>,
) -> ControlResult {
    let state = shared.peek();
    let activity = state.world.threads.get(&id).and_then(|thread| thread.conversation.history.get(position));
    let activity = activity.ok_or_else(|| ControlError::new(404, "the emulator no longer has this entry"))?;
    Ok(Json(hide(json!({"Entry": activity}), &shared)))
}
