//! What each chat platform can do. A platform that we do not know is assumed to do the least.

use std::time::Duration;

use crate::types::{ConversationRef, Platform};

/// Room for the footer that Novu adds to markdown.
const FOOTER_UNITS: usize = 200;
/// Where a platform has no limit: this much text fits in a request however it is escaped.
const UNLIMITED_UNITS: usize = 1_000_000;

/// How to stream text into a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Streaming {
    /// The least time between edits, where a message can be edited at all.
    pub edit_pace: Option<Duration>,
    /// The longest message, in UTF-16 code units.
    pub message_units: usize,
}

impl Streaming {
    /// The paces are those at which Novu edits its own streamed messages.
    pub fn of(conversation: &ConversationRef) -> Self {
        let is_group = conversation.thread_id.as_deref().is_some_and(|thread| thread.contains(":-"));
        let (pace_millis, message_units) = match conversation.platform.as_ref().map(Platform::as_str) {
            Some("slack") => (Some(1000), 12_000 - FOOTER_UNITS),
            Some("telegram") => (Some(if is_group { 3100 } else { 1100 }), 4096 - FOOTER_UNITS),
            Some("teams" | "web_chat") => (Some(1000), UNLIMITED_UNITS),
            _ => (None, UNLIMITED_UNITS),
        };
        Self { edit_pace: pace_millis.map(Duration::from_millis), message_units }
    }
}

/// What Novu does with a message's files.
pub(crate) enum Files {
    /// They are sent, or we cannot tell.
    Sent,
    /// The text is sent without them.
    Dropped,
    /// The whole message fails.
    Refused,
}

impl Files {
    pub fn on(platform: &Platform) -> Self {
        match platform.as_str() {
            "email" => Self::Dropped,
            "telegram" | "sendblue" | "photon_imessage" => Self::Refused,
            _ => Self::Sent,
        }
    }
}
