//! One conversation in a chat. Calls hold on to theirs, so opening another cannot misplace a result.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use novu_agents_protocol::chat::Transcript;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::session::Session;
use crate::sync::lock;
use crate::{ErrorKind, Result};

/// Far more than an agent sends while its first message's receipt is on the way.
const EARLY_ENVELOPES: usize = 1000;
/// Release 3.19.0 stores a message some 100 ms after its receipt, unless it drops it.
const DROPPED_AFTER: Duration = Duration::from_secs(8);
pub(super) const FIRST_PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Thread {
    pub transcript: Mutex<Transcript>,
    /// Posts go in call order, and only one of them starts the conversation.
    pub post_turn: tokio::sync::Mutex<()>,
    /// The metadata of the messages that have no receipt, for a retry.
    pub metadata: Mutex<HashMap<String, Value>>,
    /// The recent messages that a server which may drop them has accepted, oldest first.
    pub accepted: Mutex<VecDeque<(String, Instant)>>,
    /// When this device began the conversation.
    begun_at: Mutex<Option<Instant>>,
    /// What came before the conversation's id did. The start of a stream is never stored.
    early: Mutex<VecDeque<Value>>,
    changes: watch::Sender<()>,
}

impl Thread {
    pub fn new(transcript: Transcript, changes: watch::Sender<()>) -> Self {
        Self {
            transcript: transcript.into(),
            post_turn: Default::default(),
            metadata: Mutex::default(),
            accepted: Mutex::default(),
            begun_at: Mutex::default(),
            early: Mutex::default(),
            changes,
        }
    }

    pub fn id(&self) -> Option<String> {
        lock(&self.transcript).conversation_id().map(String::from)
    }

    pub fn update<T>(&self, update: impl FnOnce(&mut Transcript) -> T) -> T {
        let result = update(&mut lock(&self.transcript));
        self.changes.send_replace(());
        result
    }

    /// Whether the conversation is so new that Novu may not have made it yet.
    pub fn is_new(&self) -> bool {
        lock(&self.begun_at).is_some_and(|at| at.elapsed() < DROPPED_AFTER)
    }

    pub fn latest_sequence(&self) -> u64 {
        lock(&self.transcript).latest_sequence()
    }

    /// Returns whether the envelope skips a sequence.
    pub fn receive(&self, envelope: Value) -> bool {
        let mut transcript = lock(&self.transcript);
        let expected = transcript.latest_sequence() + 1;
        if transcript.apply_live(&envelope) {
            self.changes.send_replace(());
            return transcript.latest_sequence() > expected;
        }
        if transcript.conversation_id().is_none() {
            let mut early = lock(&self.early);
            if early.len() == EARLY_ENVELOPES {
                early.pop_front();
            }
            early.push_back(envelope);
        }
        false
    }

    pub fn begin(&self, conversation_id: &str) {
        *lock(&self.begun_at) = Some(Instant::now());
        self.update(|transcript| {
            transcript.begin(conversation_id);
            for envelope in std::mem::take(&mut *lock(&self.early)) {
                transcript.apply_live(&envelope);
            }
        });
    }

    pub async fn catch_up(&self, session: &Session) -> Result<()> {
        let Some(id) = self.id() else { return Ok(()) };
        let (mut walk, started) = (lock(&self.transcript).start_catch_up(), Instant::now());
        let mut cursor = None;
        loop {
            let page = session.events(&id, cursor.as_deref()).await?;
            cursor = self.update(|transcript| transcript.catch_up(&mut walk, page));
            if cursor.is_none() {
                self.mark_dropped(started);
                return Ok(());
            }
        }
    }

    /// Fails the messages that pages read at this time should have held.
    fn mark_dropped(&self, read_at: Instant) {
        let mut accepted = lock(&self.accepted);
        while let Some((id, _)) = accepted.pop_front_if(|(_, at)| *at + DROPPED_AFTER <= read_at) {
            self.update(|transcript| {
                if transcript.stored_at(&id).is_none() {
                    transcript.mark_dropped(&id);
                }
            });
        }
    }

    /// Reads the pages until something holds, or for the last time at `deadline`.
    pub async fn read_until(
        &self,
        session: &Session,
        deadline: Instant,
        holds: impl Fn(&Transcript) -> bool,
    ) -> Result<()> {
        let holds = || holds(&lock(&self.transcript));
        let mut pause = FIRST_PAUSE;
        while !holds() {
            let is_last = Instant::now() >= deadline;
            match self.catch_up(session).await {
                // A new conversation may not exist yet.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result?,
            }
            if is_last || holds() {
                break;
            }
            sleep_until(deadline.min(Instant::now() + pause)).await;
            pause *= 2;
        }
        Ok(())
    }

    pub async fn load_older(&self, session: &Session) -> Result<()> {
        let Some(id) = self.id() else { return Ok(()) };
        let mut walk = lock(&self.transcript).start_older();
        let mut next = lock(&self.transcript).older_cursor().map(String::from);
        while let Some(cursor) = next {
            let page = session.events(&id, Some(&cursor)).await?;
            next = self.update(|transcript| transcript.walk_older(&mut walk, &cursor, page));
        }
        Ok(())
    }

    pub async fn read_status(&self, session: &Session) -> Result<()> {
        let Some(id) = self.id() else { return Ok(()) };
        let sequence = self.latest_sequence();
        let status = session.status(&id).await?;
        self.update(|transcript| transcript.set_status(sequence, status));
        Ok(())
    }
}
