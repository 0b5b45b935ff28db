//! Novu describes a conversation when it dispatches an event. A turn that then waits for others
//! would miss what they did, so that is added to its delivery.

use std::collections::VecDeque;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::approval_cards::{card, read_button};
use super::entries::{entry_for, show};
use super::llm::{current_entries, speaker};
use super::metadata_changes::MetadataChanges;
use super::{BridgePayload, edits};
use crate::effect::{Applied, Effect};
use crate::limits::HISTORY_ROWS;
use crate::types::HistoryEntry;

/// A later history still has this many of a turn's last rows, unless the turn added over 30.
const LASTING_ROWS: usize = 20;

/// What the finished turns of one conversation did. Turns are numbered in the order that they ran.
/// A store keeps it, so its names are a format.
#[derive(Default, Deserialize, Serialize)]
pub struct RecentChanges {
    metadata: MetadataChanges,
    rows: VecDeque<Row>,
}

/// A message, an approval request or a tool's result.
#[derive(Deserialize, Serialize)]
struct Row {
    turn: u64,
    id: String,
    entry: HistoryEntry,
    /// What it said before any edit.
    first_text: String,
    /// Entries have no ids, so a history holds this row if it has more lookalikes than these.
    earlier_lookalikes: usize,
    /// Older entries do not count as lookalikes, since they may have left a later history.
    #[serde(default)]
    since: String,
    is_deleted: bool,
}

impl RecentChanges {
    /// Takes in what the turn for `payload` applied. `now` is in ISO 8601.
    pub fn record(&mut self, turn: u64, payload: &BridgePayload, applied: &[Applied], now: &str) {
        if let Value::Object(metadata) = &payload.conversation.metadata {
            self.metadata.record(turn, metadata, applied);
        }
        for Applied { effect, .. } in applied {
            match effect {
                Effect::Edit { id, message } => {
                    if let Some(row) = self.rows.iter_mut().find(|row| row.id == *id) {
                        show(&mut row.entry, &message.content);
                    }
                }
                Effect::Delete { id } => self.rows.iter_mut().for_each(|row| row.is_deleted |= row.id == *id),
                // Novu's history has no row for a call.
                Effect::ToolStarted(_) | Effect::ToolInput(_) => {}
                _ => {
                    if let Some((id, entry)) = entry_for(effect, now) {
                        self.add(turn, id.into(), entry);
                    }
                }
            }
        }
        let first_own = self.rows.partition_point(|row| row.turn < turn);
        let history = edits::applied(&payload.history);
        let oldest_lasting = payload.history.iter().rev().nth(LASTING_ROWS);
        let since = oldest_lasting.map_or("", |entry| &entry.created_at);
        for index in first_own..self.rows.len() {
            self.rows[index].since = since.into();
            let own = self.rows.range(first_own..index).filter(|row| !row.is_deleted);
            let earlier = history.iter().chain(own.map(|row| &row.entry));
            let count = earlier.filter(|entry| self.rows[index].looks_like(entry)).count();
            self.rows[index].earlier_lookalikes = count;
        }
    }

    fn add(&mut self, turn: u64, id: String, entry: HistoryEntry) {
        let (first_text, since) = (entry.content.clone(), String::new());
        self.rows.push_back(Row {
            turn,
            id,
            entry,
            first_text,
            earlier_lookalikes: 0,
            since,
            is_deleted: false,
        });
        self.rows.drain(..self.rows.len().saturating_sub(HISTORY_ROWS));
    }

    /// Brings `payload` up to date with the turns from `first_awaited` on, and forgets the earlier
    /// ones: whoever comes next arrived later still. `joined` messages before its own are answered with it.
    pub fn apply(
        &mut self,
        first_awaited: u64,
        arrived: SystemTime,
        joined: usize,
        payload: &mut BridgePayload,
    ) {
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
                None => {
                    let before = &history[..current_entries(payload, history).start];
                    let unanswered = before.iter().rev().take_while(|entry| speaker(entry) == Some("user"));
                    let place = before.len() - unanswered.take(joined).count();
                    payload.history.insert(place, row.entry.clone());
                }
            }
        }
    }
}

impl Row {
    /// An edited message may have been caught at its first text, or part way through a stream.
    fn looks_like(&self, entry: &HistoryEntry) -> bool {
        if entry.created_at < self.since {
            return false;
        }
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
