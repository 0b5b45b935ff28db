//! What Novu remembers across the conversations of an environment.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::snapshot::Status;

const STOP_LASTS: Duration = Duration::from_secs(3600);
const PENDING_PER_SUBSCRIBER: usize = 25;

enum Turn {
    Stopped(Instant),
    Ended,
}

/// The turn that a request speaks for. The reply route names none.
pub(crate) struct TurnRef {
    pub conversation_id: String,
    pub turn_id: Option<String>,
}

/// Something in a request that concerns the bridge's deliveries.
pub(crate) enum TurnEvent {
    Resolved { turn: TurnRef, was: Status },
    TurnEnded { turn: TurnRef, outcome: String },
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// Emptied after each request.
    pub turn_events: Vec<TurnEvent>,
    /// Grows whenever a conversation may have been resolved or reopened.
    pub status_changes: u64,
    last_number: u64,
    last_row: u64,
    /// The conversation in which each message id, run key and custom key was used.
    identifiers: HashMap<String, String>,
    turns: HashMap<String, Turn>,
    /// When each of a subscriber's open human requests expires.
    pending: HashMap<String, Vec<Instant>>,
}

impl Ledger {
    /// Ids come from a counter, so that a test gets the same ones on every run.
    pub fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// A database id for anything but a conversation or an activity.
    pub fn next_row_id(&mut self) -> String {
        self.last_row += 1;
        format!("6710f3a1{:016x}", self.last_row)
    }

    pub fn owner_of(&self, identifier: &str) -> Option<&str> {
        self.identifiers.get(identifier).map(String::as_str)
    }

    /// Returns whether the identifier was still free.
    pub fn claim(&mut self, identifier: &str, conversation_id: &str) -> bool {
        let is_free = !self.identifiers.contains_key(identifier);
        if is_free {
            self.identifiers.insert(identifier.to_owned(), conversation_id.to_owned());
        }
        is_free
    }

    pub fn unclaim(&mut self, identifier: &str) {
        self.identifiers.remove(identifier);
    }

    pub fn stop_turn(&mut self, turn_id: &str) -> bool {
        let is_running = !matches!(self.turns.get(turn_id), Some(Turn::Ended));
        if is_running {
            self.turns.insert(turn_id.to_owned(), Turn::Stopped(Instant::now()));
        }
        is_running
    }

    pub fn end_turn(&mut self, turn_id: &str) {
        self.turns.entry(turn_id.to_owned()).or_insert(Turn::Ended);
    }

    pub fn is_stopped(&self, turn_id: &str) -> bool {
        matches!(self.turns.get(turn_id), Some(Turn::Stopped(at)) if at.elapsed() < STOP_LASTS)
    }

    pub fn has_room_for_request(&mut self, subscriber: &str) -> bool {
        let now = Instant::now();
        self.pending.get_mut(subscriber).is_none_or(|expiries| {
            expiries.retain(|expiry| *expiry > now);
            expiries.len() < PENDING_PER_SUBSCRIBER
        })
    }

    pub fn add_pending_request(&mut self, subscriber: &str, expires: Instant) {
        self.pending.entry(subscriber.to_owned()).or_default().push(expires);
    }

    pub fn remove_pending_request(&mut self, subscriber: &str, expires: Instant) {
        if let Some(expiries) = self.pending.get_mut(subscriber)
            && let Some(position) = expiries.iter().position(|expiry| *expiry == expires)
        {
            expiries.swap_remove(position);
        }
    }
}
