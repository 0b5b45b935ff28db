//! The history as the messages that language models take.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use super::approval_cards::{approval_id, is_outcome};
use super::{BridgePayload, edits, narration};
use crate::text::is_blank;
use crate::types::{HistoryEntry, HistoryEntryType, HistoryRole};

/// A message as the OpenAI and Anthropic APIs take it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LlmMessage {
    /// `user` or `assistant`.
    pub role: &'static str,
    /// Text that is not blank.
    pub content: String,
}

/// `user` or `assistant` for a message, and nothing for any other entry.
pub(crate) fn speaker(entry: &HistoryEntry) -> Option<&'static str> {
    match entry.role.as_str() {
        _ if entry.type_ != HistoryEntryType::MESSAGE || entry.role == HistoryRole::SYSTEM => None,
        "agent" | "assistant" => Some("assistant"),
        _ => Some("user"),
    }
}

/// Whether Novu posted this in the agent's name. A model would take it for its own words, and repeat it.
pub(crate) fn is_notice(entry: &HistoryEntry) -> bool {
    const OPENINGS: [&str; 6] = [
        "Something went wrong while processing your message.",
        "The agent is currently offline.",
        "The agent is temporarily unavailable.",
        // The emulator's.
        "The agent could not finish that.",
        "The agent is offline right now.",
        "This agent answers only users that it knows.",
    ];
    let text = entry.content.trim_start_matches('*');
    speaker(entry) == Some("assistant") && OPENINGS.iter().any(|opening| text.starts_with(opening))
}

impl BridgePayload {
    /// What people and the agent wrote, oldest first. The message, click or reaction being delivered is there
    /// once, last.
    pub fn llm_messages(&self) -> Vec<LlmMessage> {
        let history = edits::applied(&self.history);
        let current = current_entries(self, &history);
        let is_approval_card = |entry| approval_id(entry).is_some() || is_outcome(entry);
        let earlier = history.iter().enumerate();
        let earlier = earlier.filter(|(index, entry)| !current.contains(index) && !is_approval_card(entry));
        let earlier = earlier.filter_map(|(_, entry)| {
            let files = entry.rich_content.as_ref().map_or(&Value::Null, |content| &content["attachments"]);
            Some((speaker(entry)?, text_or_files(&entry.content, files)))
        });
        let delivered = match self.new_message() {
            Some(message) => Some(text_or_files(&message.text, &json!(message.attachments))),
            None => narration::gesture(self, &history),
        };
        let messages = earlier.chain(delivered.map(|content| ("user", content)));
        let messages = messages.filter(|(_, content)| !is_blank(content));
        messages.map(|(role, content)| LlmMessage { role, content }).collect()
    }
}

fn text_or_files(text: &str, attachments: &Value) -> String {
    if is_blank(text) { narration::sent_files(attachments) } else { text.into() }
}

/// Where the history holds the message being delivered, or else an empty range at its end.
///
/// Entries have no ids, and a burst of messages is delivered as one, joined by blank lines.
pub(crate) fn current_entries(payload: &BridgePayload, history: &[HistoryEntry]) -> Range<usize> {
    let absent = history.len()..history.len();
    let Some(message) = payload.new_message() else { return absent };
    let mut is_answered = false;
    for (last, entry) in history.iter().enumerate().rev() {
        match speaker(entry) {
            Some("assistant") => is_answered = true,
            // The same words, written earlier and answered since, are another message.
            Some(_) if is_answered && entry.created_at < message.timestamp => break,
            Some(_) => {
                if let Some(count) = entries_joining_to(&message.text, &history[..=last]) {
                    return last + 1 - count..last + 1;
                }
            }
            None => {}
        }
    }
    absent
}

/// How many of the last entries are a user's messages that join up to `text`.
fn entries_joining_to(mut text: &str, history: &[HistoryEntry]) -> Option<usize> {
    for (index, entry) in history.iter().rev().take_while(|entry| speaker(entry) == Some("user")).enumerate()
    {
        match text.strip_suffix(entry.content.as_str())? {
            "" => return Some(index + 1),
            earlier => text = earlier.strip_suffix("\n\n")?,
        }
    }
    None
}
