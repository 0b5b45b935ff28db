//! What each chat platform can do.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edits {
    Applied,
    /// The adapter has an edit operation, which always fails.
    Refused,
    Unsupported,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Files {
    Sent,
    Dropped,
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Typing {
    /// Shows the status, until it is turned off.
    Text,
    /// Shows no text, and also ends with the next post.
    Indicator,
    Unsupported,
}

/// What becomes of markdown over so many UTF-16 units.
#[derive(Clone, Copy)]
pub(crate) enum LongText {
    Kept,
    SplitAt(usize),
    CutAt(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Channel {
    pub edits: Edits,
    pub files: Files,
    pub typing: Typing,
    pub long_text: LongText,
    pub deletes: bool,
    pub reactions: bool,
    pub quotes: bool,
    pub plans: bool,
    pub buttons: bool,
}

impl Default for Channel {
    fn default() -> Self {
        Self::of("")
    }
}

impl Channel {
    pub fn of(platform: &str) -> Self {
        Self {
            edits: match platform {
                "slack" | "teams" | "telegram" | "web_chat" => Edits::Applied,
                "whatsapp" => Edits::Refused,
                _ => Edits::Unsupported,
            },
            files: match platform {
                "slack" | "teams" | "whatsapp" => Files::Sent,
                "email" => Files::Dropped,
                _ => Files::Refused,
            },
            typing: match platform {
                "slack" | "web_chat" => Typing::Text,
                "email" => Typing::Unsupported,
                _ => Typing::Indicator,
            },
            long_text: match platform {
                "whatsapp" => LongText::SplitAt(4096),
                "telegram" => LongText::CutAt(4096),
                _ => LongText::Kept,
            },
            deletes: matches!(platform, "slack" | "teams" | "telegram" | "web_chat"),
            reactions: matches!(platform, "slack" | "teams" | "telegram" | "whatsapp"),
            quotes: matches!(platform, "telegram" | "whatsapp"),
            plans: matches!(platform, "slack" | "teams" | "telegram"),
            buttons: !matches!(platform, "sendblue" | "photon_imessage"),
        }
    }
}

pub(super) fn thread_id(platform: &str, number: usize) -> String {
    match platform {
        "slack" => format!("slack:C042:1729999990.{number:06}"),
        "email" => format!("email:user%40example.com:{number}"),
        "photon_imessage" => format!("imessage:{number}"),
        _ => format!("{platform}:{number}"),
    }
}

pub(super) fn message_id(platform: &str, thread_id: &str, number: u64) -> String {
    match platform {
        "slack" => format!("{}.{:06}", 1_740_000_000 + number / 1_000_000, number % 1_000_000),
        "telegram" => format!("{}:{number}", thread_id.trim_start_matches("telegram:")),
        "whatsapp" => format!("wamid.{number}"),
        "email" => format!("<{number}@example.com>"),
        "web_chat" => format!("act_{number:012}"),
        _ => format!("{platform}-{number}"),
    }
}
