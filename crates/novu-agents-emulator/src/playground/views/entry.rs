//! One row of the inspector.

use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde_json::{Value, json};

use super::secrets::hide_in;
use crate::brief::brief;
use crate::json::iso;
use crate::playground::update::ViewUpdate;
use crate::state::Shared;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Tone {
    #[default]
    Plain,
    Good,
    Busy,
    Warning,
    Bad,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Entry {
    pub key: String,
    /// In ISO 8601, which sorts as text.
    pub at: String,
    /// `delivery`, `request`, `agent` or `record`.
    pub source: &'static str,
    pub title: String,
    pub summary: String,
    pub outcome: Option<String>,
    pub tone: Tone,
    pub milliseconds: Option<u128>,
    pub problems: Vec<String>,
    /// Named texts that show without opening the row, such as a traceback.
    pub facts: Vec<(&'static str, String)>,
    /// Where its JSON is.
    pub path: Option<String>,
}

impl Entry {
    pub fn new(source: &'static str, key: String, at: SystemTime, title: impl Into<String>) -> Self {
        Self { source, key, at: iso(at), title: title.into(), ..Self::default() }
    }

    pub fn ending(self, outcome: impl Into<String>, tone: Tone) -> Self {
        Self { outcome: Some(outcome.into()), tone, ..self }
    }

    pub fn taking(self, time: Option<Duration>) -> Self {
        Self { milliseconds: time.map(|time| time.as_millis()), ..self }
    }

    /// A key is hidden before a text is cut, or its start would show.
    pub fn shown(&self, shared: &Shared) -> Value {
        let line = |text: &str| brief(&hide_in(text, shared));
        json!(Self { title: line(&self.title), summary: line(&self.summary), ..self.clone() })
    }
}

pub(super) fn list(update: &mut ViewUpdate, entries: &[Entry], shared: &Shared) {
    update.list("entries", entries, |entry| entry.key.clone(), |entry| entry.shown(shared), |item| item);
}
