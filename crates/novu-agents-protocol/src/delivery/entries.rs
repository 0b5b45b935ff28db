//! A turn as entries of a history, which a store keeps after Novu's own 50 have moved on.

use serde_json::json;

use super::BridgePayload;
use super::llm::{current_entries, speaker};
use crate::effect::{Applied, Effect};
use crate::limits::HISTORY_ROWS;
use crate::types::{
    Attachment, Content, HistoryEntry, HistoryEntryType, HistoryRole, Message, ToolCall, ToolData,
};

/// The type of a tool call's entry. Novu has none of its own.
pub(crate) const TOOL_CALL: &str = "tool_call";

impl BridgePayload {
    /// What the user wrote, and what the turn then applied, with each message's last text.
    ///
    /// They have Novu's time of the prompt, so that they compare with the entries of a later delivery.
    pub fn turn_entries(&self, messages: &[Message], applied: &[Applied]) -> Vec<HistoryEntry> {
        let at = self.prompted_at();
        let mut entries = Vec::from_iter(messages.iter().map(|message| {
            let mut entry =
                HistoryEntry::new(HistoryRole::SUBSCRIBER, HistoryEntryType::MESSAGE, &message.text, at);
            entry.sender_name = Some(message.author.full_name.clone()).filter(|name| !name.is_empty());
            // A link would have expired by the time that it is read.
            let files = message.attachments.iter().map(|file| Attachment { url: None, ..file.clone() });
            entry.rich_content = (files.len() > 0).then(|| json!({ "attachments": Vec::from_iter(files) }));
            ("", entry)
        }));
        for Applied { effect, .. } in applied {
            let subject = entries.iter().rposition(|(id, _)| *id == effect.subject());
            match (effect, subject) {
                (Effect::Edit { message, .. }, Some(index)) => show(&mut entries[index].1, &message.content),
                (Effect::Delete { .. }, Some(index)) => drop(entries.remove(index)),
                (Effect::ToolInput(call), Some(index)) => entries[index].1.tool_data = Some(tool_data(call)),
                _ => entries.extend(entry_for(effect, at)),
            }
        }
        entries.into_iter().map(|(_, entry)| entry).collect()
    }

    /// Whether older entries have left the history.
    pub fn has_full_history(&self) -> bool {
        self.history.len() >= HISTORY_ROWS
    }

    /// Puts earlier turns' entries before the history, which then starts with a whole turn.
    pub fn extend_history(&mut self, mut older: Vec<HistoryEntry>) {
        let Some(first) = self.history.iter().position(|entry| speaker(entry) == Some("user")) else {
            return;
        };
        older.retain(|entry| entry.created_at < self.history[first].created_at);
        if !older.is_empty() {
            self.history.splice(..first, older);
        }
    }

    /// When the user wrote or clicked what this delivers.
    pub fn prompted_at(&self) -> &str {
        let message = self.history[current_entries(self, &self.history)].last();
        message.map_or(&self.timestamp, |message| &message.created_at)
    }
}

/// The entry that an effect adds, and the id by which a later effect can change it.
pub(super) fn entry_for<'a>(effect: &'a Effect, at: &str) -> Option<(&'a str, HistoryEntry)> {
    let new = |type_: HistoryEntryType, content: &str, tool_data| HistoryEntry {
        tool_data,
        ..HistoryEntry::new(HistoryRole::AGENT, type_, content, at)
    };
    Some(match effect {
        Effect::Post { id, message, .. } => {
            let mut entry = new(HistoryEntryType::MESSAGE, "", None);
            show(&mut entry, &message.content);
            (id, entry)
        }
        Effect::ToolStarted(call) => (&call.id, new(TOOL_CALL.into(), "", Some(tool_data(call)))),
        Effect::ApprovalRequest { call, .. } => {
            let data = ToolData { approval_id: Some(call.id.clone()), ..tool_data(call) };
            let content = format!("Approval required: {}", call.name);
            ("", new(HistoryEntryType::TOOL_APPROVAL_REQUEST, &content, Some(data)))
        }
        Effect::ToolResult(result) => {
            let data = ToolData {
                tool_call_id: Some(result.tool_call_id.clone()),
                tool_name: result.tool_name.clone(),
                output: result.output.clone(),
                ..ToolData::default()
            };
            (
                "",
                new(HistoryEntryType::TOOL_RESULT, result.preview.as_deref().unwrap_or_default(), Some(data)),
            )
        }
        _ => return None,
    })
}

fn tool_data(call: &ToolCall) -> ToolData {
    ToolData {
        tool_call_id: Some(call.id.clone()),
        tool_name: Some(call.name.clone()),
        input: call.input.clone(),
        ..ToolData::default()
    }
}

pub(super) fn show(entry: &mut HistoryEntry, content: &Content) {
    (entry.content, entry.rich_content) = match content {
        Content::Markdown(markdown) => (markdown.clone(), None),
        Content::Card(card) => (card.title.clone().unwrap_or_default(), Some(json!({ "card": card }))),
        Content::ToolApprovalCard(card) => (card.title.clone().unwrap_or_default(), None),
    };
}
