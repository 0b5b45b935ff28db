//! The user of one conversation, for tests in Rust.

use std::fmt;
use std::sync::Arc;

use super::UserAction;
use crate::delivery::Delivery;
use crate::error::{ControlError, UnknownConversation};
use crate::snapshot::Conversation;
use crate::state::Shared;
use crate::uploads::UserFile;

type ActionResult = Result<Delivery, ControlError>;

/// The user of a conversation. Each verb is the [`UserAction`] of its name with the defaults, and
/// fails as [`act`](Self::act) does.
#[derive(Clone)]
pub struct User {
    shared: Arc<Shared>,
    conversation_id: String,
}

impl User {
    pub(crate) fn new(shared: Arc<Shared>, conversation_id: &str) -> Self {
        Self { shared, conversation_id: conversation_id.to_owned() }
    }

    /// Does something, which Novu then delivers to the agent.
    ///
    /// # Errors
    ///
    /// When there is no such conversation, or nothing in it to act on. Nothing has changed then.
    pub fn act(&self, action: UserAction) -> ActionResult {
        let id = super::act(&mut self.shared.lock(), &self.conversation_id, action)?;
        Ok(Delivery::new(self.shared.clone(), id))
    }

    /// The conversation as it is now.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn conversation(&self) -> Result<Conversation, UnknownConversation> {
        self.shared.lock().world.snapshot(&self.conversation_id)
    }

    /// Writes a message.
    pub fn say(&self, text: &str) -> ActionResult {
        self.say_with(text, [])
    }

    /// Writes a message with attachments.
    pub fn say_with(&self, text: &str, attachments: impl IntoIterator<Item = UserFile>) -> ActionResult {
        self.act(UserAction::Say { text: text.into(), attachments: attachments.into_iter().collect() })
    }

    /// Clicks the button with this action id or label, or picks the option with this label.
    pub fn click(&self, target: &str) -> ActionResult {
        self.act(UserAction::Click { target: target.into(), value: None, message_id: None })
    }

    /// Picks an option, by value or label, of the select with this action id or label.
    pub fn select(&self, target: &str, option: &str) -> ActionResult {
        self.act(UserAction::Click { target: target.into(), value: Some(option.into()), message_id: None })
    }

    /// Reacts to the agent's newest message.
    pub fn react(&self, emoji: &str) -> ActionResult {
        self.act(UserAction::React { emoji: emoji.into(), message_id: None, remove: false })
    }

    /// Edits the user's newest message.
    pub fn edit(&self, text: &str) -> ActionResult {
        self.act(UserAction::Edit { text: text.into(), message_id: None })
    }

    /// Deletes the user's newest message.
    pub fn delete(&self) -> ActionResult {
        self.act(UserAction::Delete { message_id: None })
    }

    /// Approves the newest pending tool call.
    pub fn approve(&self) -> ActionResult {
        self.act(UserAction::Approve { approval_id: None })
    }

    /// Denies the newest pending tool call.
    pub fn deny(&self) -> ActionResult {
        self.act(UserAction::Deny { approval_id: None })
    }

    /// Answers the newest open human request.
    pub fn answer(&self, text: &str) -> ActionResult {
        self.act(UserAction::Answer { text: text.into(), request_id: None })
    }

    /// Has the latest event sent again.
    pub fn redeliver(&self) -> ActionResult {
        self.act(UserAction::Redeliver {})
    }

    /// Presses Stop.
    pub fn stop(&self) -> ActionResult {
        self.act(UserAction::Stop {})
    }
}

impl fmt::Debug for User {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("User").field("conversation_id", &self.conversation_id).finish_non_exhaustive()
    }
}
