//! The entries of a conversation's earlier turns, which outlast Novu's 50.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use lru::LruCache;
use novu_agents_protocol::types::HistoryEntry;
use serde_json::json;

use super::Database;
use crate::Result;
use crate::sync::lock;

/// What a turn is given of one conversation.
pub(super) const OLDER_TURNS: usize = 200;
pub(super) const OLDER_BYTES: usize = 1024 * 1024;
/// What memory keeps of them all. The conversation that has been idle for longest goes first.
const MEMORY_BYTES: usize = 64 * 1024 * 1024;

/// A database keeps every turn as it ends. Memory keeps only those that used a model's messages.
#[derive(Clone)]
pub(crate) enum Turns {
    Database(Database),
    Memory(Arc<Mutex<Kept>>),
}

pub(crate) struct Kept {
    /// Each turn is JSON text, oldest first.
    conversations: LruCache<String, VecDeque<String>>,
    bytes: usize,
}

fn bytes_of(turns: &VecDeque<String>) -> usize {
    turns.iter().map(String::len).sum()
}

impl Turns {
    pub fn new(database: Option<Database>) -> Self {
        let memory =
            || Self::Memory(Arc::new(Kept { conversations: LruCache::unbounded(), bytes: 0 }.into()));
        database.map_or_else(memory, Self::Database)
    }

    /// Oldest first.
    pub async fn entries(&self, conversation_id: &str) -> Result<Vec<HistoryEntry>> {
        let turns = match self {
            Self::Database(database) => database.older_turns(conversation_id).await?,
            Self::Memory(kept) => {
                lock(kept).conversations.get(conversation_id).cloned().unwrap_or_default().into()
            }
        };
        Ok(turns.iter().filter_map(|turn| serde_json::from_str::<Vec<_>>(turn).ok()).flatten().collect())
    }

    pub fn keep_in_memory(&self, conversation_id: &str, entries: &[HistoryEntry]) {
        let Self::Memory(kept) = self else { return };
        let (turn, kept) = (json!(entries).to_string(), &mut *lock(kept));
        let mut turns = kept.take(conversation_id);
        turns.extend((turn.len() <= OLDER_BYTES).then_some(turn));
        while turns.len() > OLDER_TURNS || bytes_of(&turns) > OLDER_BYTES {
            turns.pop_front();
        }
        kept.bytes += bytes_of(&turns);
        kept.conversations.put(conversation_id.into(), turns);
        while kept.bytes > MEMORY_BYTES
            && let Some((_, idle)) = kept.conversations.pop_lru()
        {
            kept.bytes -= bytes_of(&idle);
        }
    }

    pub fn forget_in_memory(&self, conversation_id: &str) {
        if let Self::Memory(kept) = self {
            lock(kept).take(conversation_id);
        }
    }
}

impl Kept {
    fn take(&mut self, conversation_id: &str) -> VecDeque<String> {
        let turns = self.conversations.pop(conversation_id).unwrap_or_default();
        self.bytes -= bytes_of(&turns);
        turns
    }
}
