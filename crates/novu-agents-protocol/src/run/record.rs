//! What a turn's runs produced, for later turns. A store keeps it, so its names are a format.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::message::{Message, Role, json_bytes};
use crate::delivery::edits::written;
use crate::effect::{Applied, Effect};
use crate::text::excerpt;
use crate::types::{Content, HistoryEntry, HistoryEntryType, HistoryRole};

/// The type of the entry that holds a record. Users' code never meets it.
const MODEL_RUN: &str = "model_run";
/// A store gives a later turn 1 MiB of the earlier ones.
const STORED_BYTES: usize = 256 * 1024;
const OPENING_CHARS: usize = 100;
const SHORTENED_CHARS: usize = 2000;

/// The part of a conversation that Novu's history lacks: tool calls, reasoning and state.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// When the user wrote or clicked what the turn answered, by Novu's clock.
    pub at: String,
    /// How each message that showed its text begins. The record stands for those rows of a history.
    pub openings: Vec<String>,
    /// Its messages.
    pub messages: Vec<Message>,
    /// The state that it ended with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Value>,
}

impl Record {
    /// Notes the messages of the stream whose first message has this id.
    pub fn add_openings(&mut self, first_id: &str, applied: &[Applied]) {
        let mut last_id = "";
        for Applied { effect, .. } in applied {
            if let Effect::Post { id, message, .. } | Effect::Edit { id, message } = effect
                && let Content::Markdown(text) = &message.content
                && id.starts_with(first_id)
            {
                if std::mem::replace(&mut last_id, id) == id {
                    self.openings.pop();
                }
                self.openings.push(written(text).chars().take(OPENING_CHARS).collect());
            }
        }
    }

    /// The same in at most `bytes` of JSON. It gives up long results first, then its messages, then its state.
    pub(super) fn within(mut self, bytes: usize) -> Self {
        if json_bytes(&self) > bytes {
            for result in self.messages.iter_mut().filter(|message| message.role == Role::Tool) {
                if json_bytes(&result.content) > SHORTENED_CHARS {
                    result.content = excerpt(&result.text(), SHORTENED_CHARS).into();
                    result.error = result.error.take().map(|_| result.text());
                }
            }
        }
        if json_bytes(&self) > bytes {
            tracing::warn!("this run is too long to keep, so later ones see only its text and its approvals");
            (self.openings, self.messages) = Default::default();
        }
        if json_bytes(&self) > bytes && self.state.take().is_some() {
            tracing::warn!("this run's state is over {bytes} bytes, so it is not kept");
        }
        self
    }

    /// The same, as small as a store wants it.
    pub fn fit_to_store(self) -> Self {
        self.within(STORED_BYTES)
    }

    /// The record as one of a turn's entries.
    pub fn into_entry(self) -> HistoryEntry {
        let entry = HistoryEntry::new(HistoryRole::AGENT, HistoryEntryType::from(MODEL_RUN), "", &self.at);
        HistoryEntry { rich_content: Some(json!(self)), ..entry }
    }

    /// Takes the records out of a store's entries.
    pub fn take_from(entries: &mut Vec<HistoryEntry>) -> Vec<Self> {
        let records = entries.extract_if(.., |entry| entry.type_.as_str() == MODEL_RUN);
        records.filter_map(|entry| serde_json::from_value(entry.rich_content?).ok()).collect()
    }
}
