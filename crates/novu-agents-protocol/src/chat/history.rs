//! Reading what Novu has stored. It has no "since" query, so catching up walks back from the newest page.

use serde::Deserialize;
use serde_json::Value;

use super::event::sequence;
use super::types::{ChatConversation, ChatConversationPage, ChatStatus};
use super::{EventPage, Transcript};
use crate::generated::web_chat::WebChatConversation;

/// How much of history a transcript holds.
#[derive(Default)]
pub(super) struct Coverage {
    /// Whether it is settled where the loaded part starts.
    pub has_start: bool,
    /// The page before that start, if there is one.
    older_cursor: Option<String>,
    /// No stored event is missing from the start up to here. The highest sequence would not do: an
    /// event may be lost while a later one arrives.
    pub complete_to: u64,
}

/// One walk back through history. Nothing counts as caught up until it ends, so it may be abandoned.
pub struct CatchUp {
    /// Where to stop. The first walk has no such place, and reads one page.
    known: Option<u64>,
    newest: u64,
    oldest: u64,
}

impl Transcript {
    /// Starts a walk. Give [`catch_up`](Self::catch_up) the newest page next.
    pub fn start_catch_up(&self) -> CatchUp {
        let Coverage { has_start, complete_to, .. } = self.coverage;
        CatchUp { known: (has_start || complete_to > 0).then_some(complete_to), newest: 0, oldest: u64::MAX }
    }

    /// Takes in a page, and returns the cursor of the next one if the walk needs it.
    pub fn catch_up(&mut self, walk: &mut CatchUp, page: EventPage) -> Option<String> {
        self.apply_page(&page);
        let sequences = || page.events.iter().filter_map(sequence);
        let oldest = sequences().min().unwrap_or(u64::MAX);
        let got_further = oldest < walk.oldest;
        walk.oldest = walk.oldest.min(oldest);
        walk.newest = sequences().fold(walk.newest, u64::max);
        match (walk.known, page.older_cursor) {
            (Some(known), Some(cursor)) if got_further && oldest > known => return Some(cursor),
            (None, cursor) => self.coverage.older_cursor = cursor,
            _ => {}
        }
        self.coverage.has_start = true;
        self.coverage.complete_to = self.coverage.complete_to.max(walk.newest);
        None
    }

    /// The cursor of the page before the oldest one that is loaded.
    pub fn older_cursor(&self) -> Option<&str> {
        self.coverage.older_cursor.as_deref()
    }

    /// Takes in the page at `cursor`.
    pub fn add_older(&mut self, cursor: &str, page: EventPage) {
        self.apply_page(&page);
        if self.older_cursor() == Some(cursor) {
            self.coverage.older_cursor = page.older_cursor.filter(|older| older != cursor);
        }
    }

    fn apply_page(&mut self, page: &EventPage) {
        for envelope in &page.events {
            self.apply(envelope);
        }
    }
}

/// One agent's conversations in a page of the list, which Novu cannot filter.
pub fn conversation_page(response: &Value, agent_id: &str) -> ChatConversationPage {
    let rows = response["data"].as_array().into_iter().flatten();
    let conversations = rows.filter_map(|row| conversation(row, agent_id)).collect();
    ChatConversationPage { conversations, next: response["next"].as_str().map(String::from) }
}

/// The status in the response for one conversation, unless that is with another agent.
pub fn conversation_status(response: &Value, agent_id: &str) -> Option<ChatStatus> {
    conversation(&response["data"], agent_id).map(|conversation| conversation.status)
}

fn conversation(json: &Value, agent_id: &str) -> Option<ChatConversation> {
    let row = WebChatConversation::deserialize(json).ok()?;
    (row.agent_identifier.is_empty() || row.agent_identifier == agent_id).then(|| ChatConversation {
        id: row.identifier,
        title: row.title,
        status: if row.status.is_empty() { ChatStatus::ACTIVE } else { row.status.into() },
        last_activity_at: row.last_activity_at,
        created_at: row.created_at,
    })
}
