//! The history as a bridge gets it from release 3.19: each edit and deletion is a row, which names no
//! message, and nothing limits the size.

use serde_json::{Value, json};

use super::history::entry;
use crate::json::{LooseJson, without_nulls};
use crate::plain_text::card_text;
use crate::rows::Row;
use crate::snapshot::{Activity, ActivityKind, Sender};
use crate::uploads::Uploads;
use crate::world::{RawRow, Thread};

pub(super) fn latest(thread: &Thread, uploads: &Uploads, agent_name: &Value) -> Vec<Value> {
    let entries = thread.raw_rows.iter().filter_map(|raw| match raw {
        RawRow::Signal { content, data, created_at } => {
            let row =
                Row { kind: "signal", content: content.clone(), signal_data: data.clone(), ..Row::default() };
            Some(entry(thread, row, None, created_at))
        }
        RawRow::Activity { position, files } => {
            let Activity { created_at, kind } = &thread.conversation.history[*position];
            let (mut row, mut is_signed) = (Row::of(thread, kind)?, true);
            match kind {
                ActivityKind::Message { message_id, markdown, card, .. } => {
                    let stored = thread.stored(message_id)?;
                    set_content(&mut row, markdown, card, &stored.files);
                    if !stored.uploads.is_empty() {
                        row.rich_content = json!({"attachments": uploads.signed(&stored.uploads)});
                    }
                    is_signed = !stored.is_unsigned;
                }
                ActivityKind::Edit { markdown, card, .. } => set_content(&mut row, markdown, card, files),
                ActivityKind::Delete { .. } => {}
                ActivityKind::Trigger(_) => {
                    row.signal_data["payload"]["transactionId"] = format!("txn_{position}").into();
                }
                _ => is_signed = false,
            }
            let name =
                if row.sender == Some(Sender::Agent) { agent_name.string() } else { row.sender_name(thread) };
            Some(entry(thread, row, name.filter(|_| is_signed), created_at))
        }
    });
    let mut entries: Vec<_> = entries.collect();
    entries.iter_mut().for_each(drop_empty_objects);
    entries
}

/// Novu's database layer leaves out a member that is an empty object, at any depth.
fn drop_empty_objects(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_objects),
        Value::Object(members) => members.retain(|_, member| {
            drop_empty_objects(member);
            member.as_object().is_none_or(|object| !object.is_empty())
        }),
        _ => {}
    }
}

fn set_content(row: &mut Row, markdown: &Option<String>, card: &Option<Value>, files: &[Value]) {
    if let Some(card) = card {
        row.content = card_text(card);
    }
    let files = (!files.is_empty()).then_some(files);
    row.rich_content = match (card, files) {
        (None, None) => Value::Null,
        _ => without_nulls(json!({"markdown": markdown, "card": card, "files": files})),
    };
}
