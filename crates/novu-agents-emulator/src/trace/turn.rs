//! The course of one delivery's turn, with the notes of a bridge that sends any.

use std::time::SystemTime;

use novu_agents_protocol::playground::{Line, Note};

/// Past this, only a turn's failures and its end are kept.
const KEPT_BYTES: usize = 4 * 1024 * 1024;

#[derive(Default)]
pub(crate) struct TurnTrace {
    /// The delivery that its `playgroundUrl` names. A redelivery has the same bytes, and so the first one's.
    pub first_id: u64,
    /// What the user did.
    pub gist: String,
    pub lines: Vec<Line>,
    pub bytes: usize,
    /// Whether a request that brings its notes is open.
    pub is_followed: bool,
    pub has_called_back: bool,
    /// When its agent went away. Any later sign of life takes this back.
    pub lost_at: Option<SystemTime>,
    pub stopped_at: Option<SystemTime>,
    /// When Novu heard of its end.
    pub ended_at: Option<SystemTime>,
}

impl TurnTrace {
    /// Returns whether it was kept.
    pub fn add(&mut self, line: Line, bytes: usize) -> bool {
        let limit = if matches!(line.note, Note::Failure { .. } | Note::End { .. }) {
            2 * KEPT_BYTES
        } else {
            KEPT_BYTES
        };
        let has_room = self.bytes + bytes <= limit;
        if has_room {
            self.bytes += bytes;
            self.lines.push(line);
        }
        self.lost_at = None;
        has_room
    }

    pub fn has_started(&self) -> bool {
        self.lines.iter().any(|line| matches!(line.note, Note::Start { .. }))
    }

    /// The last note, if it is the end: its time, the outcome and any error.
    pub fn end(&self) -> Option<(SystemTime, &str, Option<&str>)> {
        match self.lines.last()? {
            Line { at, note: Note::End { outcome, error } } => Some((*at, outcome, error.as_deref())),
            _ => None,
        }
    }

    /// The other server that its agent answers at, unless requests come here all the same.
    pub fn answers_elsewhere(&self) -> Option<&str> {
        let starts = self.lines.iter().rev().filter_map(|line| match &line.note {
            Note::Start { answers_at, .. } => Some(answers_at.as_deref()),
            _ => None,
        });
        starts.take(1).flatten().find(|_| !self.has_called_back)
    }

    /// Whether no more requests are to be expected of it.
    pub fn is_over(&self) -> bool {
        self.lost_at.is_some() || self.end().is_some() || self.answers_elsewhere().is_some()
    }
}
