//! Novu describes a conversation when it dispatches an event. A turn that then waits for others
//! would miss what they did, so that is carried over to it.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::approval_cards::card;
use super::llm::{current_entries, speaker};
use super::{BridgePayload, edits};
use crate::effect::Effect;
use crate::limits::HISTORY_ROWS;
use crate::types::{Content, HistoryEntry, HistoryEntryType, HistoryRole, Signal};

/// What the finished turns of one conversation did. Turns are numbered in the order that they ran.
#[derive(Default)]
pub struct Carry {
    /// Each key's last change and its turn. `None` is a deletion.
    metadata: BTreeMap<String, (u64, Option<Value>)>,
    cleared_in: Option<u64>,
    replies: VecDeque<Reply>,
}

struct Reply {
    turn: u64,
    id: String,
    entry: HistoryEntry,
    /// What it said before any edit.
    first_text: String,
    /// Entries have no ids, so a history holds this reply if it has more lookalikes than these.
    earlier_lookalikes: usize,
    is_deleted: bool,
}

impl Carry {
    /// Takes in what the turn for `payload` applied. `now` is in ISO 8601.
    pub fn record(&mut self, turn: u64, payload: &BridgePayload, journal: Vec<Effect>, now: &str) {
        for effect in journal {
            match effect {
                Effect::Signal(Signal::SetMetadata(set)) => {
                    drop(self.metadata.insert(set.key, (turn, Some(set.value))))
                }
                Effect::Signal(Signal::DeleteMetadata(delete)) => {
                    drop(self.metadata.insert(delete.key, (turn, None)))
                }
                Effect::Signal(Signal::ClearMetadata(_)) => {
                    (self.metadata, self.cleared_in) = (BTreeMap::new(), Some(turn))
                }
                Effect::Post { id, message, .. } => {
                    let mut entry = HistoryEntry::new(HistoryRole::AGENT, HistoryEntryType::MESSAGE, "", now);
                    show(&mut entry, message.content);
                    let first_text = entry.content.clone();
                    self.replies.push_back(Reply {
                        turn,
                        id,
                        entry,
                        first_text,
                        earlier_lookalikes: 0,
                        is_deleted: false,
                    });
                    self.replies.drain(..self.replies.len().saturating_sub(HISTORY_ROWS));
                }
                Effect::Edit { id, message } => {
                    if let Some(reply) = self.replies.iter_mut().find(|reply| reply.id == id) {
                        show(&mut reply.entry, message.content);
                    }
                }
                Effect::Delete { id } => {
                    self.replies.iter_mut().for_each(|reply| reply.is_deleted |= reply.id == id)
                }
                _ => {}
            }
        }
        let first_own = self.replies.partition_point(|reply| reply.turn < turn);
        let history = edits::applied(&payload.history);
        for index in first_own..self.replies.len() {
            let own = self.replies.range(first_own..index).filter(|reply| !reply.is_deleted);
            let earlier = history.iter().chain(own.map(|reply| &reply.entry));
            let count = earlier.filter(|entry| self.replies[index].looks_like(entry)).count();
            self.replies[index].earlier_lookalikes = count;
        }
    }

    /// Brings `payload` up to date with the turns from `first_awaited` on, and forgets the earlier
    /// ones: whoever comes next arrived later still.
    pub fn apply(&mut self, first_awaited: u64, payload: &mut BridgePayload) {
        self.metadata.retain(|_, (turn, _)| *turn >= first_awaited);
        self.replies.retain(|reply| reply.turn >= first_awaited);
        if let Value::Object(metadata) = &mut payload.conversation.metadata {
            if self.cleared_in.is_some_and(|turn| turn >= first_awaited) {
                metadata.clear();
            }
            for (key, (_, value)) in &self.metadata {
                match value {
                    Some(value) => metadata.insert(key.clone(), value.clone()),
                    None => metadata.shift_remove(key),
                };
            }
        }
        if !self.replies.is_empty() {
            // An edit's row would otherwise put an older draft over the reply's last text.
            payload.history = edits::applied(&payload.history).into_owned();
        }
        for reply in &self.replies {
            let history = &payload.history;
            let mut lookalikes = (0..history.len()).filter(|index| reply.looks_like(&history[*index]));
            match lookalikes.nth(reply.earlier_lookalikes) {
                Some(index) if reply.is_deleted => drop(payload.history.remove(index)),
                Some(index) if history[index].content != reply.entry.content => {
                    payload.history[index] = reply.entry.clone()
                }
                Some(_) => {}
                None if reply.is_deleted => {}
                None => payload.history.insert(current_entries(payload, history).start, reply.entry.clone()),
            }
        }
    }
}

impl Reply {
    /// An edited message may have been caught at its first text, or part way through a stream.
    fn looks_like(&self, entry: &HistoryEntry) -> bool {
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
