//! What the playground adds to the log of deliveries, and reads from it.

use std::time::SystemTime;

use novu_agents_protocol::playground::{Line, Note};

use super::log::{DeliveryLog, Entry};
use crate::bridge::{DeliveryRecord, DeliveryStatus};
use crate::trace::TurnTrace;
use crate::world::TurnRef;

impl Entry {
    /// Whether the bridge has it, and nothing has told of its end.
    fn is_open(&self) -> bool {
        let DeliveryRecord { status, outcome, repeats, .. } = &self.record;
        *status == DeliveryStatus::Acknowledged
            && outcome.is_none()
            && repeats.is_none()
            && !self.trace.is_over()
    }
}

impl DeliveryLog {
    /// The records without their payloads, oldest first, and when each began.
    pub fn traced(&self) -> impl Iterator<Item = (SystemTime, &DeliveryRecord, &TurnTrace)> {
        self.entries.iter().map(|entry| (entry.added, &entry.record, &entry.trace))
    }

    pub fn trace_mut(&mut self, id: u64) -> Option<&mut TurnTrace> {
        let position = self.position(id)?;
        self.entries.get_mut(position).map(|entry| &mut entry.trace)
    }

    /// Which of a delivery and its redeliveries a bridge's notes are about, by the first of them.
    pub fn subject_of(&self, first_id: u64, first: &Note) -> Option<u64> {
        let copies = || {
            self.entries
                .iter()
                .skip(self.position(first_id).unwrap_or(0))
                .filter(|entry| entry.trace.first_id == first_id)
        };
        let mut unnoted = copies().filter(|entry| entry.trace.lines.is_empty());
        let entry = match first {
            Note::End { outcome, .. } if outcome == "repeat" => {
                unnoted.rfind(|entry| entry.record.id != first_id)
            }
            Note::Start { attempt: 2.., .. } => {
                copies().rfind(|entry| entry.trace.has_started()).or(unnoted.next())
            }
            _ => {
                let is_awaited = |entry: &&Entry| {
                    entry.record.status != DeliveryStatus::Failed && entry.trace.lost_at.is_none()
                };
                unnoted.find(is_awaited).or(copies().next_back())
            }
        };
        entry.map(|entry| entry.record.id)
    }

    pub fn add_note(&mut self, id: u64, line: Line, bytes: usize) {
        let Some(trace) = self.trace_mut(id) else { return };
        trace.is_followed = true;
        if trace.add(line, bytes) {
            self.body_bytes += bytes;
        }
    }

    /// A request has come. Gives the delivery whose turn it seems to be of.
    pub fn note_call(&mut self, turn: &TurnRef) -> Option<u64> {
        let id = self.running(turn)?;
        let trace = self.trace_mut(id)?;
        (trace.has_called_back, trace.lost_at) = (true, None);
        Some(id)
    }

    /// The bridge's process has gone. A turn whose notes are still coming runs in another.
    pub fn lose_turns(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| entry.is_open() && !entry.trace.is_followed) {
            entry.trace.lost_at = Some(SystemTime::now());
        }
    }

    /// Whether the last turn that spoke in a conversation was lost.
    pub fn was_last_lost(&self, conversation_id: &str) -> bool {
        let mut own = self.entries.iter().filter(|entry| entry.record.conversation_id == conversation_id);
        own.rfind(|entry| entry.trace.has_called_back).is_some_and(|entry| entry.trace.lost_at.is_some())
    }

    /// Whether the newest turn has given no sign of life.
    pub fn awaits_a_call(&self) -> bool {
        self.entries.back().is_some_and(|entry| entry.is_open() && !entry.trace.has_called_back)
    }
}
