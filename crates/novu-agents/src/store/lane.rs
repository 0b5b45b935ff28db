//! One conversation's unfinished deliveries, and whose turn is next. Every store orders turns by these rules.
//!
//! A database keeps a lane as JSON, so the names here are a format. Times are the store's, in milliseconds.

use std::collections::VecDeque;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Ending, NewDelivery};
use crate::Overlap;

const MOST_LOST_ATTEMPTS: u32 = 3;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Lane {
    places: VecDeque<Place>,
    /// Once the first places have been claimed. It is fixed then, so that each attempt has the same journal.
    turn: Option<Turn>,
    ready_since: u64,
    finished_turns: u64,
}

/// A delivery's place in its conversation.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Place {
    pub id: Uuid,
    pub agent_id: String,
    pub arrived: SystemTime,
    /// The memory that it takes while it runs.
    pub held_bytes: usize,
    /// `Queue` for all but a message.
    pub overlap: Overlap,
    /// The number of the turn that was running when it arrived.
    pub first_awaited: u64,
    /// Zero unless its turn waits for the user to pause.
    quiet_until: u64,
    /// It was given up on, and an operator has put it back.
    pub is_retry: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// The W3C trace context of the request that brought a delivery.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Trace {
    pub parent: String,
    pub state: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Turn {
    places: usize,
    attempts: u32,
    lost_attempts: u32,
    lease: Option<(Uuid, u64)>,
}

/// One try at a turn.
pub(crate) struct Attempt {
    /// The turn answers the last of these.
    pub places: Vec<Place>,
    /// Of the turn, in its conversation.
    pub turn_number: u64,
    pub number: u32,
    /// Too many were lost, so this one only tells the user.
    pub gives_up: bool,
    pub may_be_interrupted: bool,
}

impl Place {
    pub fn new(id: Uuid, agent_id: String, held_bytes: usize, overlap: Overlap) -> Self {
        let arrived = SystemTime::now();
        Self {
            id,
            agent_id,
            arrived,
            held_bytes,
            overlap,
            first_awaited: 0,
            quiet_until: 0,
            is_retry: false,
            trace: None,
        }
    }

    fn joins(&self, first: &Self) -> bool {
        first.overlap != Overlap::Queue && (self.overlap, &self.agent_id) == (first.overlap, &first.agent_id)
    }
}

impl Attempt {
    pub fn last(&self) -> &Place {
        self.places.last().expect("a turn has a delivery")
    }
}

impl Lane {
    pub fn ids(&self) -> impl Iterator<Item = Uuid> {
        self.places.iter().map(|place| place.id)
    }

    pub fn first(&self) -> Option<&Place> {
        self.places.front()
    }

    pub fn finished_turns(&self) -> u64 {
        self.finished_turns
    }

    /// Returns whether there was room.
    pub fn add(&mut self, new: &NewDelivery, now: u64) -> bool {
        if new.most_waiting.is_none_or(|most| self.places.len() > most) {
            return false;
        }
        if self.places.is_empty() {
            self.ready_since = now;
        }
        let quiet_until = if new.quiet.is_zero() { 0 } else { now + new.quiet.as_millis() as u64 };
        self.places.push_back(Place { first_awaited: self.finished_turns, quiet_until, ..new.place.clone() });
        true
    }

    /// From when its next turn can be claimed, unless it is empty.
    pub fn ready_at(&self) -> Option<u64> {
        let (first, last) = (self.places.front()?, self.places.back()?);
        Some(match &self.turn {
            Some(Turn { lease: Some((_, expiry)), .. }) => *expiry,
            None if first.quiet_until > 0 => self.ready_since.max(last.quiet_until),
            _ => self.ready_since,
        })
    }

    /// Starts an attempt in a lane that is ready. A lease that is still there has run out.
    pub fn claim(&mut self, token: Uuid, expiry: u64) -> Attempt {
        let first = &self.places[0];
        let turn = self.turn.get_or_insert_with(|| Turn {
            places: self.places.iter().take_while(|place| place.joins(first)).count().max(1),
            attempts: if first.is_retry { MOST_LOST_ATTEMPTS } else { 0 },
            lost_attempts: 0,
            lease: None,
        });
        turn.attempts += 1;
        turn.lost_attempts += u32::from(turn.lease.replace((token, expiry)).is_some());
        Attempt {
            places: self.places.range(..turn.places).cloned().collect(),
            turn_number: self.finished_turns,
            number: turn.attempts,
            gives_up: turn.lost_attempts >= MOST_LOST_ATTEMPTS,
            may_be_interrupted: turn.may_be_interrupted(first),
        }
    }

    pub fn lease(&self) -> Option<Uuid> {
        Some(self.turn.as_ref()?.lease?.0)
    }

    pub fn renew(&mut self, new_expiry: u64) {
        if let Some(Turn { lease: Some((_, expiry)), .. }) = &mut self.turn {
            *expiry = new_expiry;
        }
    }

    /// Whether a newer message should interrupt the turn.
    pub fn is_overtaken(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| {
            let first = &self.places[0];
            turn.may_be_interrupted(first)
                && self.places.get(turn.places).is_some_and(|next| next.joins(first))
        })
    }

    /// Ends the attempt that has the lease, and gives the deliveries that are finished.
    pub fn end(&mut self, ending: &Ending, now: u64) -> Vec<Uuid> {
        let Some(turn) = self.turn.take() else { return Vec::new() };
        self.ready_since = now;
        if let Ending::HandedBack = ending {
            self.turn = Some(Turn { lease: None, ..turn });
            return Vec::new();
        }
        self.finished_turns += 1;
        let finished = if let Ending::Interrupted(_) = ending { 0 } else { turn.places };
        self.places.drain(..finished).map(|place| place.id).collect()
    }

    /// Whether what a database held is a lane that these rules could have made.
    pub fn is_sound(&self) -> bool {
        self.turn.as_ref().is_none_or(|turn| (1..=self.places.len()).contains(&turn.places))
    }
}

impl Turn {
    /// A later attempt has not yet met all that the first did, so it could not pass that on.
    fn may_be_interrupted(&self, first: &Place) -> bool {
        first.overlap == Overlap::Interrupt && self.attempts == 1
    }
}
