//! Puts Novu's history, the records of earlier runs and this turn's own messages in one order.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::dialog::Dialog;
use super::files::File;
use super::message::{Call, Message, NoResult, Role};
use super::paused::{Paused, Resume};
use super::record::Record;
use crate::delivery::approval_cards::{approval_id, is_outcome};
use crate::delivery::llm::{current_entries, is_notice, speaker};
use crate::delivery::{BridgePayload, TOOL_CALL, edits, narration};
use crate::effect::Applied;
use crate::types::{Attachment, HistoryEntry, HistoryEntryType, HistoryRole};

/// All that is known of a conversation during one turn.
pub struct Sources<'a> {
    /// The delivery, with any older entries.
    pub payload: &'a BridgePayload,
    /// Of earlier turns, oldest first.
    pub records: Vec<Record>,
    /// The run that waits for the user, or last did.
    pub paused: Option<&'a Paused>,
    /// What this turn has yet to resume.
    pub resume: &'a [Resume],
    /// What this turn has sent to Novu.
    pub applied: &'a [Applied],
    /// What this turn's runs have produced.
    pub relayed: Vec<Message>,
}

impl Sources<'_> {
    /// The conversation, as a model takes it.
    pub fn into_dialog(mut self) -> Dialog {
        let payload = self.payload;
        let mut history = edits::applied(&payload.history).into_owned();
        let current = current_entries(payload, &history);
        let joined = Vec::from_iter(history.drain(current));
        let at = joined.last().map_or(&payload.timestamp, |row| &row.created_at);
        history.retain(|row| approval_id(row).is_none() && !is_outcome(row) && !is_notice(row));
        self.add_paused_record();

        let mut dialog = Dialog::default();
        dialog.state = self.records.iter_mut().rev().find_map(|record| record.state.take());
        let mut notification = payload.notification.as_ref();
        for item in merge(history, std::mem::take(&mut self.records)) {
            let item_at = match &item {
                Item::Row(row) => &row.created_at,
                Item::Run(record) => &record.at,
            };
            if let Some(sent) = notification.take_if(|sent| sent.sent_at <= *item_at) {
                dialog.add_user("notification", narration::notification(sent), Vec::new());
            }
            match item {
                Item::Row(row) => add_row(&mut dialog, payload, *row),
                Item::Run(record) => record.messages.into_iter().for_each(|message| dialog.add(message)),
            }
        }
        if let Some(sent) = notification {
            dialog.add_user("notification", narration::notification(sent), Vec::new());
        }
        self.add_delivery(&mut dialog, at);

        let own_rows = payload.turn_entries(&[], self.applied);
        let is_relayed = |id: &str| self.relayed.iter().any(|message| message.answers() == Some(id));
        for row in own_rows.into_iter().filter(|row| call_id(row).is_some_and(|id| !is_relayed(id))) {
            add_row(&mut dialog, payload, row);
        }
        self.relayed.into_iter().for_each(|message| dialog.add(message));
        dialog.complete()
    }

    /// After a restart with no store, the metadata has the only copy.
    fn add_paused_record(&mut self) {
        if let Some(Paused { record, .. }) = self.paused
            && self.records.iter().all(|kept| kept.at != record.at)
        {
            let place = self.records.partition_point(|kept| kept.at < record.at);
            self.records.insert(place, record.clone());
        }
    }

    fn add_delivery(&self, dialog: &mut Dialog, at: &str) {
        let payload = self.payload;
        for id in self
            .paused
            .iter()
            .filter(|paused| !paused.is_resumed)
            .flat_map(|paused| paused.calls_to_approve())
        {
            dialog.note_not_run(id);
        }
        let resumed =
            self.resume.iter().filter_map(|resume| Some((resume.call_id()?, resume.no_result(false))));
        resumed.for_each(|(id, why)| dialog.set_no_result(id, why));
        dialog.move_to_end(&Vec::from_iter(self.resume.iter().filter_map(Resume::call_id)));

        if let Some(message) = payload.new_message() {
            let text = attributed(payload, Some(&message.author.full_name), &message.text);
            return dialog.add_user(at, text, message.attachments.iter().cloned().map(File::new).collect());
        }
        if let Some(decision) = payload.tool_decision() {
            let id = &decision.tool_call.id;
            let is_paused = self.paused.is_some_and(|paused| paused.calls_to_approve().any(|own| own == id));
            if !is_paused {
                dialog
                    .set_no_result(id, if decision.approved { NoResult::Approved } else { NoResult::Denied });
            }
            if dialog.ends_with_call(id) {
                return;
            }
        }
        if let Some(gesture) = narration::gesture(payload, &payload.history) {
            dialog.add_user(at, gesture, Vec::new());
        }
    }
}

impl BridgePayload {
    /// A click that is no decision, as the user's message. Novu's history will not show it.
    pub fn click_as_message(&self) -> Option<Message> {
        let gesture = narration::gesture(self, &self.history).filter(|_| self.tool_decision().is_none())?;
        Some(Message::new(user_id(&self.timestamp), Role::User, gesture.into()))
    }
}

pub(super) fn user_id(at: &str) -> String {
    format!("user-{at}")
}

enum Item {
    Row(Box<HistoryEntry>),
    Run(Record),
}

/// Puts each record in place of the rows that it stands for, or else at the end of its turn.
fn merge(history: Vec<HistoryEntry>, records: Vec<Record>) -> Vec<Item> {
    let mut rows = Vec::from_iter(history.into_iter().map(|row| Some(Box::new(row))));
    let (mut placed, mut place) = (Vec::new(), rows.len());
    for record in records.into_iter().rev() {
        let is_later_prompt = |row: &HistoryEntry| speaker(row) == Some("user") && row.created_at > record.at;
        let next_turn = rows.iter().position(|row| row.as_deref().is_some_and(is_later_prompt));
        place = place.min(next_turn.unwrap_or(place));
        let mut take = |is_own: &dyn Fn(&HistoryEntry) -> bool| {
            let is_own = |row: &HistoryEntry| row.created_at >= record.at && is_own(row);
            if let Some(index) = rows.iter().position(|row| row.as_deref().is_some_and(is_own)) {
                (rows[index], place) = (None, place.min(index));
            }
        };
        for opening in &record.openings {
            take(&|row| {
                let text = edits::written(&row.content);
                let is_same = text.starts_with(opening) || (!text.is_empty() && opening.starts_with(text));
                speaker(row) == Some("assistant") && is_same
            });
        }
        // Novu hears only of the calls that need approval. Those are asked in one run and answered in the next.
        let (asked, answered) = unpaired(&record.messages);
        for (type_, ids) in
            [(HistoryEntryType::TOOL_APPROVAL_REQUEST, asked), (HistoryEntryType::TOOL_RESULT, answered)]
        {
            ids.into_iter().for_each(|id| take(&|row| row.type_ == type_ && call_id(row) == Some(id)));
        }
        placed.push((place, record));
    }
    let mut items = Vec::new();
    for (index, row) in rows.into_iter().chain([None]).enumerate() {
        while let Some((_, record)) = placed.pop_if(|(place, _)| *place == index) {
            items.push(Item::Run(record));
        }
        items.extend(row.map(Item::Row));
    }
    items
}

/// The calls that have no result here, and the results that have no call.
fn unpaired(messages: &[Message]) -> (HashSet<&str>, HashSet<&str>) {
    let (mut calls, mut results) = (HashSet::new(), HashSet::new());
    for message in messages {
        calls.extend(message.tool_calls.iter().map(|call| call.id.as_str()));
        results.extend(message.answers().filter(|id| !calls.remove(id)));
    }
    (calls, results)
}

fn call_id(row: &HistoryEntry) -> Option<&str> {
    let tool = row.tool_data.as_ref()?;
    tool.tool_call_id.as_deref().or(tool.approval_id.as_deref())
}

fn add_row(dialog: &mut Dialog, payload: &BridgePayload, row: HistoryEntry) {
    match (speaker(&row), call_id(&row).zip(row.tool_data.as_ref())) {
        (Some("user"), _) => {
            let attachments =
                row.rich_content.as_ref().map_or(&Value::Null, |content| &content["attachments"]);
            let attachments: Vec<Attachment> =
                serde_json::from_value(attachments.clone()).unwrap_or_default();
            let text = attributed(payload, row.sender_name.as_ref(), &row.content);
            dialog.add_user(&row.created_at, text, attachments.into_iter().map(File::new).collect());
        }
        (Some(_), _) => {
            dialog.add(Message::new(
                format!("agent-{}", row.created_at),
                Role::Assistant,
                row.content.into(),
            ));
        }
        (None, Some((id, tool))) if row.type_ == HistoryEntryType::TOOL_APPROVAL_DECISION => {
            let why = match tool.approved {
                _ if row.role == HistoryRole::SYSTEM => NoResult::Undecided,
                Some(true) => NoResult::Unknown,
                _ => NoResult::Denied,
            };
            dialog.decide(id, why);
        }
        (None, Some((id, tool))) if row.type_ == HistoryEntryType::TOOL_RESULT => {
            let content = match &tool.output {
                Some(Value::String(text)) => text.clone(),
                Some(output) => output.to_string(),
                None => row.content.clone(),
            };
            dialog.add(Message::result(format!("{id}-result"), id, content.into()));
        }
        (None, Some((id, tool))) => {
            let is_call =
                row.type_ == HistoryEntryType::TOOL_APPROVAL_REQUEST || row.type_.as_str() == TOOL_CALL;
            // An input that Novu has cut short is not the one that the user approved.
            if let Some(name) = tool.tool_name.as_ref().filter(|_| is_call && tool.truncated != Some(true)) {
                dialog.add_call(Call::new(id, name, tool.input.as_ref().unwrap_or(&json!({})).to_string()));
            }
        }
        (None, None) => {}
    }
}

/// In a group, a model must know who said what.
fn attributed(payload: &BridgePayload, name: Option<&String>, text: &str) -> String {
    match name.filter(|name| !name.is_empty() && !payload.platform_context.is_dm) {
        Some(name) => format!("[From {}] {text}", json!(name)),
        None => text.into(),
    }
}
