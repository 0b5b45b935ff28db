//! The history as a bridge gets it from the later server: edits and deletions applied, and cut to size.

use serde_json::{Value, json};

use crate::json::without_nulls;
use crate::rows::Row;
use crate::snapshot::ActivityKind;
use crate::uploads::Uploads;
use crate::world::{HISTORY_ENTRIES, Thread};

const HISTORY_BYTES: usize = 512 * 1024;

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
        let name = row.sender_name(thread);
        Some(entry(thread, row, name, &activity.created_at))
    });
    let mut entries = within_size(entries.take(HISTORY_ENTRIES));
    entries.reverse();
    entries
}

/// The newest entry always stays. A cut leaves no decision or result in front of its request.
fn within_size(newest_first: impl Iterator<Item = Value>) -> Vec<Value> {
    let (mut kept, mut bytes) = (Vec::<Value>::new(), 0);
    for entry in newest_first {
        bytes += entry.to_string().len() + 1;
        if bytes > HISTORY_BYTES && !kept.is_empty() {
            let ends_cycle =
                |entry: &Value| entry["type"] == "tool_approval_decision" || entry["type"] == "tool_result";
            kept.truncate(kept.iter().rposition(|entry| !ends_cycle(entry)).unwrap_or(0) + 1);
            break;
        }
        kept.push(entry);
    }
    kept
}

pub(super) fn entry(thread: &Thread, row: Row, sender_name: Option<String>, created_at: &str) -> Value {
    without_nulls(json!({
        "role": row.sender_type(thread),
        "type": row.kind,
        "content": row.content,
        "richContent": row.rich_content,
        "senderName": sender_name,
        "signalData": row.signal_data,
        "toolData": row.tool_data,
        "createdAt": created_at,
    }))
}
