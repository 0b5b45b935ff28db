//! The history as a bridge gets it: edits and deletions applied, and without run events.

use serde_json::{Value, json};

use crate::ActivityKind;
use crate::json::without_nulls;
use crate::rows::Row;
use crate::uploads::Uploads;
use crate::world::Thread;

const ENTRIES: usize = 50;

pub(super) fn latest(thread: &Thread, uploads: &Uploads) -> Vec<Value> {
    let newest_first = thread.conversation.history.iter().rev();
    let entries = newest_first.filter_map(|activity| {
        let row = match &activity.kind {
            ActivityKind::Message { message_id, .. } => {
                let stored = thread.stored(message_id).filter(|stored| !stored.is_deleted)?;
                Row::message(stored, stored.text(), stored.card.as_ref(), uploads.signed(&stored.uploads))
            }
            ActivityKind::Metadata { .. }
            | ActivityKind::Trigger(_)
            | ActivityKind::Resolve { .. }
            | ActivityKind::ToolApprovalRequest { .. }
            | ActivityKind::ToolApprovalDecision { .. }
            | ActivityKind::ToolResult { .. }
            | ActivityKind::HumanResponse { .. } => Row::of(thread, &activity.kind)?,
            _ => return None,
        };
        Some(without_nulls(json!({
            "role": row.sender_type(thread),
            "type": row.kind,
            "content": row.content,
            "senderName": row.sender_name(thread),
            "richContent": row.rich_content,
            "signalData": row.signal_data,
            "toolData": row.tool_data,
            "createdAt": activity.created_at,
        })))
    });
    let mut entries: Vec<_> = entries.take(ENTRIES).collect();
    entries.reverse();
    entries
}
