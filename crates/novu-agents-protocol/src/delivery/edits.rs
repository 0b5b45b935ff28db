//! Applies a history's `edit` and `delete` rows, which Novu 3.19.0 sends as they were stored.
//!
//! Such a row does not name its message, so the message is inferred from the text and the order.

use std::borrow::Cow;

use super::approval_cards::{approval_id, is_outcome, same_heading};
use super::llm::speaker;
use crate::types::{HistoryEntry, HistoryEntryType, HistoryRole};

const DELETE: &str = "delete";

/// The history as the later servers send it: each message with its last content, and no deleted one.
pub(crate) fn applied(history: &[HistoryEntry]) -> Cow<'_, [HistoryEntry]> {
    if !history.iter().any(|row| row.type_ == HistoryEntryType::EDIT || row.type_.as_str() == DELETE) {
        return history.into();
    }
    let mut rows = Rows::default();
    for row in history {
        match row.type_.as_str() {
            DELETE => rows.delete(row),
            _ if row.type_ == HistoryEntryType::EDIT => rows.edit(row),
            _ => rows.0.push(Row { entry: row.clone(), is_edited: false }),
        }
    }
    rows.0.into_iter().map(|row| row.entry).collect()
}

/// A draft without the markers that were added to close it.
pub(crate) fn written(draft: &str) -> &str {
    draft.trim_end_matches(['*', '_', '~', '`', '\n', ' '])
}

#[derive(Default)]
struct Rows(Vec<Row>);

struct Row {
    entry: HistoryEntry,
    is_edited: bool,
}

impl Rows {
    fn edit(&mut self, edit: &HistoryEntry) {
        let entry = HistoryEntry { type_: HistoryEntryType::MESSAGE, ..edit.clone() };
        let target = if is_outcome(edit) {
            self.0.iter().position(|row| approval_id(&row.entry).is_some() && same_heading(&row.entry, edit))
        } else {
            self.streamed(&entry).or_else(|| self.clicked_card(edit)).or_else(|| self.newest_like(&entry))
        };
        match target.map(|index| &mut self.0[index]) {
            Some(row) => {
                (row.entry.content, row.entry.rich_content) = (entry.content, entry.rich_content);
                row.is_edited = true;
            }
            // The message itself is older than the history.
            None => self.0.push(Row { entry, is_edited: true }),
        }
    }

    fn delete(&mut self, delete: &HistoryEntry) {
        let entry = HistoryEntry { type_: HistoryEntryType::MESSAGE, ..delete.clone() };
        let target = match self.0.last().map(|row| &row.entry) {
            // Novu deletes a card straight after its automatic denial.
            Some(last) if last.role == HistoryRole::SYSTEM && decided_id(last).is_some() => {
                self.card_for(last)
            }
            _ => self.clicked_card(delete).or_else(|| self.newest_like(&entry)),
        };
        if let Some(index) = target {
            self.0.remove(index);
        }
    }

    /// The message that `edit` is a later draft of. A page's last edit may also be shorter than its draft.
    fn streamed(&self, edit: &HistoryEntry) -> Option<usize> {
        let (turn_start, text) = (self.turn_start(), written(&edit.content));
        (0..self.0.len()).rfind(|&index| {
            let Row { entry, is_edited } = &self.0[index];
            let draft = written(&entry.content);
            let may_be_streaming = speaker(entry) == speaker(edit) && (index >= turn_start || *is_edited);
            let is_blank = draft.is_empty() || text.is_empty();
            may_be_streaming && !is_blank && (text.starts_with(draft) || draft.starts_with(text))
        })
    }

    /// A card that still has its buttons, and was clicked since the user last wrote.
    fn clicked_card(&self, change: &HistoryEntry) -> Option<usize> {
        let rows = self.0[self.turn_start()..].iter().map(|row| &row.entry);
        let mut clicks = rows.rev().filter(|entry| entry.role != HistoryRole::SYSTEM);
        clicks.find_map(|click| self.card_for(click)).filter(|_| change.role == HistoryRole::AGENT)
    }

    fn card_for(&self, decision: &HistoryEntry) -> Option<usize> {
        let id = decided_id(decision)?;
        self.0.iter().rposition(|row| approval_id(&row.entry) == Some(id))
    }

    fn newest_like(&self, message: &HistoryEntry) -> Option<usize> {
        self.0.iter().rposition(|row| speaker(&row.entry) == speaker(message) && !is_outcome(&row.entry))
    }

    fn turn_start(&self) -> usize {
        self.0.iter().rposition(|row| speaker(&row.entry) == Some("user")).unwrap_or(0)
    }
}

/// The approval that a row decides.
pub(super) fn decided_id(row: &HistoryEntry) -> Option<&str> {
    row.tool_data
        .as_ref()
        .filter(|_| row.type_ == HistoryEntryType::TOOL_APPROVAL_DECISION)?
        .approval_id
        .as_deref()
}
