//! The rows that release 3.19 gives a bridge as history: the newest, with nothing applied or left out.

use std::collections::VecDeque;

use serde_json::Value;

use crate::json::timestamp;
use crate::snapshot::ActivityKind;

/// How many entries a delivery's history has at most, in every release.
pub(crate) const HISTORY_ENTRIES: usize = 50;

pub(crate) enum RawRow {
    /// A place in the conversation's history, and the files of an edit.
    Activity { position: usize, files: Vec<Value> },
    /// A row that has no entry of its own there.
    Signal { content: String, data: Value, created_at: String },
}

#[derive(Default)]
pub(crate) struct RawRows(VecDeque<RawRow>);

impl RawRows {
    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &RawRow> {
        self.0.iter()
    }

    pub fn add_activity(&mut self, position: usize, kind: &ActivityKind) {
        use ActivityKind::*;
        if matches!(
            kind,
            Message { .. }
                | Edit { .. }
                | Delete { .. }
                | Trigger(_)
                | Resolve { .. }
                | ToolApprovalRequest { .. }
                | ToolApprovalDecision { .. }
                | ToolResult { .. }
        ) {
            self.add(RawRow::Activity { position, files: Vec::new() });
        }
    }

    /// Gives files to the edit that was just added.
    pub fn attach(&mut self, sent: Vec<Value>) {
        if let Some(RawRow::Activity { files, .. }) = self.0.back_mut() {
            *files = sent;
        }
    }

    pub fn add_signal(&mut self, content: String, data: Value) {
        self.add(RawRow::Signal { content, data, created_at: timestamp() });
    }

    /// The payload of the newest row about a tool call in progress.
    pub fn tool_use(&mut self, id: &str) -> Option<&mut Value> {
        self.0.iter_mut().rev().find_map(|row| match row {
            RawRow::Signal { data, .. }
                if data["type"] == "tool-use" && data["payload"]["toolUseId"] == id =>
            {
                Some(&mut data["payload"])
            }
            _ => None,
        })
    }

    fn add(&mut self, row: RawRow) {
        if self.0.len() == HISTORY_ENTRIES {
            self.0.pop_front();
        }
        self.0.push_back(row);
    }
}
