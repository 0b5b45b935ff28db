//! Novu's record of a conversation: all of it, its signals, or its tool use.

use std::collections::HashSet;

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use super::answers::{answer, decision};
use super::entry::{Entry, Tone};
use super::secrets::{hide, members};
use super::tools::ToolUse;
use crate::error::ControlError;
use crate::plain_text::plain_text;
use crate::playground::handler::{ControlResult, Playground};
use crate::playground::update::ViewUpdate;
use crate::rows::Row;
use crate::snapshot::{Activity, ActivityKind, Sender};
use crate::state::Shared;
use crate::world::Thread;

fn activities(thread: &Thread) -> impl Iterator<Item = (usize, &Activity)> {
    thread.conversation.history.iter().enumerate()
}

/// The History or the Signals tab. Only the rows in sight are made, since a history may be long.
pub(super) fn list(update: &mut ViewUpdate, thread: &Thread, shared: &Shared) {
    use ActivityKind::*;
    let is_signal = |kind: &_| {
        matches!(kind, Metadata { .. } | Trigger(_) | Resolve { .. } | HumanResponse { .. } | Custom { .. })
    };
    let has_all = update.request.tab == "history";
    let listed =
        Vec::from_iter(activities(thread).filter(|(_, activity)| has_all || is_signal(&activity.kind)));
    let item =
        |(position, activity): &(usize, &Activity)| entry(thread, *position, activity, shared).shown(shared);
    update.list("entries", &listed, |(position, _)| position.to_string(), item, |item| item);
}

/// The calls, and between them the decisions and what only Novu knows of, such as a managed agent's tools.
pub(super) fn with_tools(thread: &Thread, tools: &[ToolUse], shared: &Shared) -> Vec<Entry> {
    use ActivityKind::*;
    let known: HashSet<_> = tools.iter().map(|tool| &tool.id).collect();
    let recorded = activities(thread).filter(|(_, activity)| match &activity.kind {
        ToolApprovalRequest { tool_call_id, .. } | ToolResult { tool_call_id, .. } => {
            !known.contains(tool_call_id)
        }
        other => matches!(
            other,
            ToolApprovalDecision { .. } | McpConnectionRequest { .. } | McpConnectionResult { .. }
        ),
    });
    let mut entries =
        Vec::from_iter(recorded.map(|(position, activity)| entry(thread, position, activity, shared)));
    entries.extend(tools.iter().enumerate().map(|(position, tool)| tool.entry(position, shared)));
    entries.sort_by(|one, other| one.at.cmp(&other.at));
    entries
}

fn entry(thread: &Thread, position: usize, activity: &Activity, shared: &Shared) -> Entry {
    Entry {
        key: position.to_string(),
        at: activity.created_at.clone(),
        source: "record",
        title: json!(activity)["type"].as_str().unwrap_or_default().into(),
        summary: summary(thread, &activity.kind, shared),
        tone: if matches!(activity.kind, ActivityKind::RunError { .. }) { Tone::Bad } else { Tone::Plain },
        path: Some(format!("conversations/{}/history/{position}", thread.conversation.id)),
        ..Entry::default()
    }
}

fn summary(thread: &Thread, kind: &ActivityKind, shared: &Shared) -> String {
    let words = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(" ");
    let shown = |value: &Value| hide(value, shared).to_string();
    match kind {
        ActivityKind::Metadata { action, key, value } => {
            let change = hide(&json!({"key": key, "value": value}), shared);
            words(&[Some(action.clone()), key.clone(), value.as_ref().map(|_| change["value"].to_string())])
        }
        ActivityKind::Message { sender, markdown, card, .. } => {
            let who = if *sender == Sender::User { "User" } else { "Agent" };
            format!("{who}: {}", plain_text(markdown, card))
        }
        ActivityKind::Trigger(trigger) => format!("{} {}", trigger.workflow_id, shown(&trigger.payload)),
        ActivityKind::ToolApprovalRequest { name, input, .. } => {
            words(&[Some(name.clone()), input.as_ref().map(shown)])
        }
        ActivityKind::ToolApprovalDecision { name, approved, automatic, .. } => {
            format!("{name}: {}", decision(*approved, *automatic))
        }
        ActivityKind::ToolResult { tool_call_id, tool_name, output, .. } => {
            format!("{} {}", tool_name.as_ref().unwrap_or(tool_call_id), shown(output))
        }
        ActivityKind::HumanResponse { title, .. } => {
            format!("{title} → {}", answer(thread, kind).map(|(_, answer)| answer).unwrap_or_default())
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
    Ok(Json(members(&json!({"Entry": activity}), &shared)))
}
