//! One conversation in a chat. Calls hold on to theirs, so opening another cannot misplace a result.

use std::collections::VecDeque;
use std::sync::Mutex;

use novu_agents_protocol::chat::Transcript;
use serde_json::Value;
use tokio::sync::watch;

use super::session::Session;
use crate::Result;
use crate::sync::lock;

/// Far more than an agent sends while its first message's receipt is on the way.
const EARLY_ENVELOPES: usize = 1000;

pub(super) struct Thread {
    pub transcript: Mutex<Transcript>,
    /// Posts go in call order, and only one of them starts the conversation.
    pub post_turn: tokio::sync::Mutex<()>,
    /// What came before the conversation's id did. The start of a stream is never stored.
    early: Mutex<VecDeque<Value>>,
    changes: watch::Sender<()>,
}

impl Thread {
    pub fn new(transcript: Transcript, changes: watch::Sender<()>) -> Self {
        Self {
            transcript: transcript.into(),
            post_turn: Default::default(),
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

    pub fn receive(&self, envelope: Value) {
        let mut transcript = lock(&self.transcript);
        if transcript.apply_live(&envelope) {
            drop(transcript);
            self.changes.send_replace(());
        } else if transcript.conversation_id().is_none() {
            let mut early = lock(&self.early);
            if early.len() == EARLY_ENVELOPES {
                early.pop_front();
            }
            early.push_back(envelope);
        }
    }

    pub fn begin(&self, conversation_id: &str) {
        self.update(|transcript| {
            transcript.begin(conversation_id);
            for envelope in std::mem::take(&mut *lock(&self.early)) {
                transcript.apply_live(&envelope);
            }
        });
    }

    pub async fn catch_up(&self, session: &Session) -> Result<()> {
        let Some(id) = self.id() else { return Ok(()) };
        let mut walk = lock(&self.transcript).start_catch_up();
        let mut cursor = None;
        loop {
            let page = session.events(&id, cursor.as_deref()).await?;
            cursor = self.update(|transcript| transcript.catch_up(&mut walk, page));
            if cursor.is_none() {
                return Ok(());
            }
        }
    }

    pub async fn read_status(&self, session: &Session) -> Result<()> {
        let Some(id) = self.id() else { return Ok(()) };
        let sequence = lock(&self.transcript).latest_sequence();
        let status = session.status(&id).await?;
        self.update(|transcript| transcript.set_status(sequence, status));
        Ok(())
    }
}
