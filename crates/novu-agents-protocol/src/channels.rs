//! What each chat platform can do. A platform that we do not know is assumed to do the least.

use std::time::Duration;

use crate::types::{ConversationRef, Platform};

/// Room for the footer that Novu adds to markdown.
const FOOTER_UNITS: usize = 200;
const TELEGRAM_UNITS: usize = 4096 - FOOTER_UNITS;
/// Where a platform has no limit: this much text fits in a request however it is escaped.
const UNLIMITED_UNITS: usize = 1_000_000;
/// The longest draft that is sent at the full pace.
const UNITS_PER_PACE: f64 = 16_000.0;

/// Where edits are rows, each makes the next wait this much longer. A minute then costs 12 rows.
const SLOWING: f64 = 1.35;
const SLOWEST_PACE: Duration = Duration::from_secs(60);

/// The generation of Novu's server. Only a delivery shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// Release 3.19.0, or one like it.
    V3_19,
    /// The source that followed it.
    Later,
    /// Either.
    Unknown,
}

/// How to stream text into a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Streaming {
    /// The least time between edits, where a message can be edited at all.
    pub edit_pace: Option<Duration>,
    /// The longest message, in UTF-16 code units.
    pub message_units: usize,
    /// Whether an edit that changes nothing fails with 400.
    pub refuses_unchanged_edit: bool,
    /// Whether each edit may take one of the 50 rows that a history, or a page of web chat, holds.
    pub edits_are_rows: bool,
}

impl Streaming {
    /// The paces are those at which Novu edits its own streamed messages.
    pub fn of(conversation: &ConversationRef, generation: Generation) -> Self {
        let is_group = conversation.thread_id.as_deref().is_some_and(|thread| thread.contains(":-"));
        let (pace_millis, message_units) = match conversation.platform.as_ref().map(Platform::as_str) {
            Some("slack") => (Some(1000), 12_000 - FOOTER_UNITS),
            Some("telegram") => (Some(if is_group { 3100 } else { 1100 }), TELEGRAM_UNITS),
            Some("teams" | "web_chat") => (Some(1000), UNLIMITED_UNITS),
            _ => (None, UNLIMITED_UNITS),
        };
        Self {
            edit_pace: pace_millis.map(Duration::from_millis),
            message_units,
            refuses_unchanged_edit: conversation.platform == Some(Platform::TELEGRAM),
            edits_are_rows: generation != Generation::Later
                || conversation.platform == Some(Platform::WEB_CHAT),
        }
    }

    /// The wait after a draft of `page`, when the stream has sent this many posts and edits before. Each draft repeats
    /// the whole text, so without longer waits for longer pages, the cost of a stream would grow with
    /// the square of its length.
    pub fn pause_after(&self, page: &str, rows: u32) -> Duration {
        let paces = page.encode_utf16().count() as f64 / UNITS_PER_PACE;
        let for_length = self.edit_pace.unwrap_or_default().mul_f64(paces.max(1.0));
        let seconds = if self.edits_are_rows { SLOWING.powf(rows.into()) } else { 0.0 };
        for_length.max(Duration::from_secs_f64(seconds.min(SLOWEST_PACE.as_secs_f64())))
    }
}

/// The longest markdown, in UTF-16 code units, where Novu would drop the rest of a longer message.
pub fn truncates_after(platform: Option<&Platform>) -> Option<usize> {
    (platform == Some(&Platform::TELEGRAM)).then_some(TELEGRAM_UNITS)
}

/// Whether a message can be edited.
pub(crate) fn can_edit(platform: &Platform) -> bool {
    matches!(platform.as_str(), "slack" | "teams" | "telegram" | "web_chat")
}

/// False where an approval is answered by writing yes or no.
pub(crate) fn has_buttons(platform: &Platform) -> bool {
    !matches!(platform.as_str(), "sendblue" | "photon_imessage")
}

/// False where a tool's start is known to show nothing.
pub fn may_show_plan_card(conversation: &ConversationRef) -> bool {
    let platform = conversation.platform.as_ref().map(Platform::as_str);
    !matches!(platform, Some("whatsapp" | "email" | "web_chat" | "sendblue" | "photon_imessage"))
}

/// False where a typing indicator is known to show nothing.
pub fn may_show_typing(conversation: &ConversationRef) -> bool {
    conversation.platform != Some(Platform::EMAIL)
}

/// Whether the user has a Stop button. Only the answer to a request tells that it was pressed.
pub fn can_be_stopped(conversation: &ConversationRef, generation: Generation) -> bool {
    generation == Generation::Later && conversation.platform == Some(Platform::WEB_CHAT)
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
