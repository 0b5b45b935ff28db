//! Reading what Novu has stored. It has no "since" query, so catching up walks back from the newest page.

use serde::Deserialize;
use serde_json::Value;

use super::event::{Change, Envelope, Event, sequence};
use super::outgoing::may_be;
use super::types::{ChatConversation, ChatConversationPage, ChatMessage, ChatRole, ChatStatus};
use super::{EventPage, Transcript};
use crate::generated::web_chat::WebChatConversation;

/// How many messages are worth reading past pages of edits for.
const SCREENFUL: usize = 20;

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
    /// Where to stop. The first walk has no such place, and reads until it has messages to show.
    known: Option<u64>,
    newest: u64,
    oldest: u64,
    messages: usize,
}

/// How many of a page's events are of the two kinds that decide how far to read.
#[derive(Default)]
struct Counts {
    messages: usize,
    edits: usize,
}

impl CatchUp {
    fn back_to(known: Option<u64>) -> Self {
        Self { known, newest: 0, oldest: u64::MAX, messages: 0 }
    }

    /// Notes a page, and says whether the walk needs the one before it.
    fn needs_more_than(&mut self, page: &EventPage, counts: Counts) -> bool {
        let sequences = || page.events.iter().filter_map(sequence);
        let oldest = sequences().min().unwrap_or(u64::MAX);
        let got_further = oldest < self.oldest;
        self.oldest = self.oldest.min(oldest);
        self.newest = sequences().fold(self.newest, u64::max);
        self.messages += counts.messages;
        // Every edit of a stream is a row, so one answer can fill pages.
        let is_mostly_edits = counts.edits * 2 > page.events.len();
        got_further
            && match self.known {
                Some(known) => oldest > known,
                None => is_mostly_edits && self.messages < SCREENFUL,
            }
    }
}

impl Transcript {
    /// Starts a walk. Give [`catch_up`](Self::catch_up) the newest page next.
    pub fn start_catch_up(&self) -> CatchUp {
        let Coverage { has_start, complete_to, .. } = self.coverage;
        CatchUp::back_to((has_start || complete_to > 0).then_some(complete_to))
    }

    /// Takes in a page, and returns the cursor of the next one if the walk needs it.
    pub fn catch_up(&mut self, walk: &mut CatchUp, page: EventPage) -> Option<String> {
        let counts = self.apply_page(&page);
        if walk.needs_more_than(&page, counts) && page.older_cursor.is_some() {
            return page.older_cursor;
        }
        if walk.known.is_none() {
            self.coverage.older_cursor = page.older_cursor;
        }
        self.coverage.has_start = true;
        self.coverage.complete_to = self.coverage.complete_to.max(walk.newest);
        None
    }

    /// The cursor of the page before the oldest one that is loaded.
    pub fn older_cursor(&self) -> Option<&str> {
        self.coverage.older_cursor.as_deref()
    }

    /// Starts a walk to older messages. Give [`walk_older`](Self::walk_older) the page at the older cursor next.
    pub fn start_older(&self) -> CatchUp {
        CatchUp::back_to(None)
    }

    /// Takes in the page at `cursor`, and returns the cursor of the next one if the walk needs it.
    pub fn walk_older(&mut self, walk: &mut CatchUp, cursor: &str, page: EventPage) -> Option<String> {
        let counts = self.apply_page(&page);
        let needs_more = walk.needs_more_than(&page, counts);
        if self.older_cursor() == Some(cursor) {
            self.coverage.older_cursor = page.older_cursor.filter(|older| older != cursor);
        }
        self.coverage.older_cursor.clone().filter(|_| needs_more)
    }

    fn apply_page(&mut self, page: &EventPage) -> Counts {
        let mut counts = Counts::default();
        for envelope in page.events.iter().filter_map(Envelope::read) {
            if let Event::Change(_, change) = &envelope.event {
                counts.messages += usize::from(matches!(**change, Change::Message(..)));
                counts.edits += usize::from(matches!(**change, Change::Edit(_)));
            }
            self.apply(envelope);
        }
        counts
    }
}

/// Whether the user's first message in a conversation's oldest page may be one of these.
pub fn starts_with(page: &EventPage, messages: &[ChatMessage]) -> bool {
    let first = page.events.iter().filter_map(Envelope::read).find_map(|envelope| match envelope.event {
        Event::Change(Some(id), change) => match *change {
            Change::Message(role, parts) if role == ChatRole::USER => Some((id, parts)),
            _ => None,
        },
        _ => None,
    });
    first.is_some_and(|(id, parts)| messages.iter().any(|message| may_be(message, &id, &parts)))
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
