//! Novu describes a conversation when it dispatches an event. A turn that then waits for others
//! would miss what they did, so that is added to its delivery.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Value, json};

use super::approval_cards::{card, read_button};
use super::llm::{current_entries, speaker};
use super::metadata_changes::MetadataChanges;
use super::{BridgePayload, edits};
use crate::effect::{Applied, Effect};
use crate::limits::HISTORY_ROWS;
use crate::types::{Content, HistoryEntry, HistoryEntryType, HistoryRole, ToolData};

/// What the finished turns of one conversation did. Turns are numbered in the order that they ran.
#[derive(Default)]
pub struct RecentChanges {
    metadata: MetadataChanges,
    rows: VecDeque<Row>,
}

/// A message, an approval request or a tool's result.
struct Row {
    turn: u64,
    id: String,
    entry: HistoryEntry,
    /// What it said before any edit.
    first_text: String,
    /// Entries have no ids, so a history holds this row if it has more lookalikes than these.
    earlier_lookalikes: usize,
    is_deleted: bool,
}

impl RecentChanges {
    /// Takes in what the turn for `payload` applied. `now` is in ISO 8601.
    pub fn record(&mut self, turn: u64, payload: &BridgePayload, journal: Vec<Applied>, now: &str) {
        if let Value::Object(metadata) = &payload.conversation.metadata {
            self.metadata.record(turn, metadata, &journal);
        }
        let new_entry = |type_| HistoryEntry::new(HistoryRole::AGENT, type_, "", now);
        for Applied { effect, .. } in journal {
            match effect {
                Effect::Post { id, message, .. } => {
                    let mut entry = new_entry(HistoryEntryType::MESSAGE);
                    show(&mut entry, message.content);
                    self.add(turn, id, entry);
                }
                Effect::ApprovalRequest { call, .. } => {
                    let mut entry = new_entry(HistoryEntryType::TOOL_APPROVAL_REQUEST);
                    entry.content = format!("Approval required: {}", call.name);
                    entry.tool_data = Some(ToolData {
                        tool_call_id: Some(call.id.clone()),
                        approval_id: Some(call.id),
                        tool_name: Some(call.name),
                        input: call.input,
                        ..ToolData::default()
                    });
                    self.add(turn, String::new(), entry);
                }
                Effect::ToolResult(result) => {
                    let mut entry = new_entry(HistoryEntryType::TOOL_RESULT);
                    entry.content = result.preview.unwrap_or_default();
                    entry.tool_data = Some(ToolData {
                        tool_call_id: Some(result.tool_call_id),
                        tool_name: result.tool_name,
                        output: result.output,
                        ..ToolData::default()
                    });
                    self.add(turn, String::new(), entry);
                }
                Effect::Edit { id, message } => {
                    if let Some(row) = self.rows.iter_mut().find(|row| row.id == id) {
                        show(&mut row.entry, message.content);
                    }
                }
                Effect::Delete { id } => self.rows.iter_mut().for_each(|row| row.is_deleted |= row.id == id),
                _ => {}
            }
        }
        let first_own = self.rows.partition_point(|row| row.turn < turn);
        let history = edits::applied(&payload.history);
        for index in first_own..self.rows.len() {
            let own = self.rows.range(first_own..index).filter(|row| !row.is_deleted);
            let earlier = history.iter().chain(own.map(|row| &row.entry));
            let count = earlier.filter(|entry| self.rows[index].looks_like(entry)).count();
            self.rows[index].earlier_lookalikes = count;
        }
    }

    fn add(&mut self, turn: u64, id: String, entry: HistoryEntry) {
        let first_text = entry.content.clone();
        self.rows.push_back(Row { turn, id, entry, first_text, earlier_lookalikes: 0, is_deleted: false });
        self.rows.drain(..self.rows.len().saturating_sub(HISTORY_ROWS));
    }

    /// Brings `payload` up to date with the turns from `first_awaited` on, and forgets the earlier
    /// ones: whoever comes next arrived later still.
    pub fn apply(&mut self, first_awaited: u64, arrived: Instant, payload: &mut BridgePayload) {
        self.rows.retain(|row| row.turn >= first_awaited);
        if let Value::Object(metadata) = &mut payload.conversation.metadata {
            self.metadata.apply(first_awaited, arrived, metadata);
        }
        if !self.rows.is_empty() {
            // An edit's row would otherwise put an older draft over the reply's last text.
            payload.history = edits::applied(&payload.history).into_owned();
        }
        // A click is on the request that Novu knew of, and not on a newer one with its id.
        let action_id = payload.action.as_ref().map(|action| action.action_id.clone()).unwrap_or_default();
        let is_clicked = |entry: &HistoryEntry| {
            read_button(&action_id).is_some_and(|(_, id)| super::is_request_for(entry, id))
        };
        for row in self.rows.iter().filter(|row| !is_clicked(&row.entry)) {
            let history = &payload.history;
            let mut lookalikes = (0..history.len()).filter(|index| row.looks_like(&history[*index]));
            match lookalikes.nth(row.earlier_lookalikes) {
                Some(index) if row.is_deleted => drop(payload.history.remove(index)),
                Some(index)
                    if row.entry.tool_data.is_none() && history[index].content != row.entry.content =>
                {
                    payload.history[index] = row.entry.clone()
                }
                Some(_) => {}
                None if row.is_deleted => {}
                None => payload.history.insert(current_entries(payload, history).start, row.entry.clone()),
            }
        }
    }
}

impl Row {
    /// An edited message may have been caught at its first text, or part way through a stream.
    fn looks_like(&self, entry: &HistoryEntry) -> bool {
        if let Some(tool) = &self.entry.tool_data {
            let is_same_call =
                entry.tool_data.as_ref().is_some_and(|other| other.tool_call_id == tool.tool_call_id);
            return entry.type_ == self.entry.type_ && is_same_call;
        }
        let is_draft = || {
            let written = edits::written(&entry.content);
            self.first_text != self.entry.content
                && !written.is_empty()
                && self.entry.content.starts_with(written)
        };
        // Servers differ in which of a card's texts they give as its content.
        let is_same_card = card(entry).is_object() && card(entry) == card(&self.entry);
        let is_same_text = entry.content == self.entry.content || entry.content == self.first_text;
        speaker(entry) == Some("assistant") && (is_same_card || is_same_text || is_draft())
    }
}

fn show(entry: &mut HistoryEntry, content: Content) {
    (entry.content, entry.rich_content) = match content {
        Content::Markdown(markdown) => (markdown, None),
        Content::Card(card) => (card.title.clone().unwrap_or_default(), Some(json!({ "card": card }))),
        Content::ToolApprovalCard(card) => (card.title.unwrap_or_default(), None),
    };
}
