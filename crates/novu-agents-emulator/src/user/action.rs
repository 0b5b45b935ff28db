//! What a user can do, as Rust and as JSON.

use serde::Deserialize;

use crate::uploads::UserFile;

/// Something that the user does in a conversation. In JSON, `type` names the variant:
/// `{"type": "click", "target": "Refund"}`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum UserAction {
    /// Writes a message. That reopens the conversation, denies the pending tool calls, and
    /// answers the newest open `ask` put to this user.
    Say {
        /// The text, which may be empty when there are attachments.
        #[serde(default)]
        text: String,
        /// The files.
        #[serde(default)]
        attachments: Vec<UserFile>,
    },
    /// Clicks a button or picks an option.
    Click {
        /// The action id or label of a button or select, or the label of an option.
        target: String,
        /// The option's value or label, or the value of one of several buttons with this id.
        value: Option<String>,
        /// The card's message; by default the newest that has the target. An approval's card can be
        /// named even after it was edited or deleted.
        message_id: Option<String>,
    },
    /// Adds or removes a reaction.
    React {
        /// The emoji's name.
        emoji: String,
        /// The message; by default the agent's newest.
        message_id: Option<String>,
        /// Whether to take the reaction back.
        #[serde(default)]
        remove: bool,
    },
    /// Edits one of the user's own messages.
    Edit {
        /// The new text.
        text: String,
        /// The message; by default the user's newest.
        message_id: Option<String>,
    },
    /// Deletes one of the user's own messages.
    Delete {
        /// The message; by default the user's newest.
        message_id: Option<String>,
    },
    /// Approves a tool call.
    Approve {
        /// The approval; by default the newest pending one. Naming a decided one clicks its card again.
        approval_id: Option<String>,
    },
    /// Denies a tool call.
    Deny {
        /// The approval; by default the newest pending one. Naming a decided one clicks its card again.
        approval_id: Option<String>,
    },
    /// Answers an open human request, as one of those that it was put to.
    Answer {
        /// Any text for `ask`; else `approve`, `deny`, or an option's id or label.
        text: String,
        /// The request; by default the newest.
        request_id: Option<String>,
    },
    /// Has Novu send the conversation's latest event again, with the same bytes.
    Redeliver {},
    /// Presses Stop on the oldest running turn. The delivery that comes back is that turn's.
    Stop {},
}
