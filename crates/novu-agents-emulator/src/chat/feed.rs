//! The events of one conversation, as its subscriber gets them.

use std::cell::Cell;

use serde_json::{Value, json};

use super::events::{event_of, is_live};
use super::{Sockets, Viewer};
use crate::json::{timestamp, without_nulls};
use crate::release::Release;
use crate::snapshot::{Activity, Conversation};

pub(crate) struct Feed {
    pub viewer: Viewer,
    /// The members that all of its envelopes share.
    address: Value,
    sockets: Sockets,
    release: Release,
    /// Release 3.19 confirms a first message before it has made the conversation. To make that race
    /// repeatable, the next request loses it, unless the agent has answered by then.
    is_being_made: Cell<bool>,
    last_sequence: u64,
    /// The sequence of each stored event and its position in the history, oldest first.
    stored: Vec<(u64, usize)>,
}

impl Feed {
    pub(super) fn new(
        conversation: &Conversation,
        identifier: String,
        viewer: Viewer,
        sockets: Sockets,
        release: Release,
    ) -> Self {
        let address = json!({
            "version": 1,
            "conversationId": conversation.id,
            "conversationIdentifier": identifier,
            "agentId": conversation.agent_id,
        });
        Self {
            viewer,
            address,
            sockets,
            release,
            is_being_made: Cell::new(false),
            last_sequence: 0,
            stored: Vec::new(),
        }
    }

    /// Hides the conversation from the next request, if it holds only its first message.
    pub fn hide_once(&self) {
        self.is_being_made.set(self.last_sequence == 1);
    }

    /// Whether the request at hand finds the conversation.
    pub fn is_found(&self) -> bool {
        !self.is_being_made.take()
    }

    /// Stores and sends what the subscriber may see of a new entry of the history.
    pub fn record(&mut self, position: usize, activity: &Activity) {
        let Some(event) = event_of(&activity.kind, self.release) else { return };
        if is_live(&activity.kind, self.release) {
            self.send_at(&activity.created_at, event);
        } else {
            self.last_sequence += 1;
        }
        self.stored.push((self.last_sequence, position));
    }

    /// Sends an event that is not stored, which leaves a gap in the stored sequences.
    pub fn send(&mut self, event: Value) {
        if self.release != Release::V3_19 || event["type"] == "channel.typing" {
            self.send_at(&timestamp(), without_nulls(event));
        }
    }

    fn send_at(&mut self, time: &str, event: Value) {
        self.is_being_made.set(false);
        self.last_sequence += 1;
        let run_id = format!("web_{}", self.last_sequence);
        self.sockets.send(&self.viewer, || self.envelope(&run_id, self.last_sequence, time, event));
    }

    /// The newest `limit` events before a cursor, or `None` when that is not one of its cursors.
    pub fn page(&self, history: &[Activity], before: Option<&str>, limit: usize) -> Option<Value> {
        let end = match before {
            Some(cursor) => usize::from_str_radix(cursor.strip_prefix("older_")?, 16).ok()?,
            None => self.stored.len(),
        };
        let start = end.saturating_sub(limit);
        let events = self.stored.get(start..end)?.iter().filter_map(|&(sequence, position)| {
            let Activity { created_at, kind } = &history[position];
            Some(self.envelope("history", sequence, created_at, event_of(kind, self.release)?))
        });
        let older = (start > 0).then(|| format!("older_{start:x}"));
        Some(json!({"events": events.collect::<Vec<_>>(), "olderCursor": older}))
    }

    /// As at Novu, the run and the turn are made up, and differ between a socket and a page.
    fn envelope(&self, run_id: &str, sequence: u64, time: &str, event: Value) -> Value {
        let mut envelope = self.address.clone();
        (envelope["runId"], envelope["turnId"]) = (run_id.into(), format!("{run_id}_{sequence}").into());
        (envelope["sequence"], envelope["timestamp"]) = (sequence.into(), time.into());
        envelope["event"] = event;
        envelope
    }
}
