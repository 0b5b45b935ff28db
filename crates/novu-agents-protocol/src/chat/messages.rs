//! A list of messages that snapshots share, so that taking one copies only what changed.

use std::fmt;

use rpds::RedBlackTreeMapSync;
use serde::{Serialize, Serializer};

use super::snapshot::ChatMessage;

/// The sequence of a message's first event and 0, or for a message that only this device has, the
/// sequence that it follows and a count.
pub(super) type Position = (u64, u64);

/// Messages, oldest first. A clone copies none of them.
#[derive(Clone, Default, PartialEq)]
pub struct ChatMessages(pub(super) RedBlackTreeMapSync<Position, ChatMessage>);

impl ChatMessages {
    /// Each message, from either end.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &ChatMessage> + ExactSizeIterator {
        self.0.values()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.size()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The newest.
    pub fn last(&self) -> Option<&ChatMessage> {
        self.0.last().map(|(_, message)| message)
    }

    /// A copy of every message.
    pub fn to_vec(&self) -> Vec<ChatMessage> {
        self.iter().cloned().collect()
    }
}

impl FromIterator<ChatMessage> for ChatMessages {
    fn from_iter<Messages: IntoIterator<Item = ChatMessage>>(messages: Messages) -> Self {
        Self((0..).map(|index| (index, 0)).zip(messages).collect())
    }
}

impl fmt::Debug for ChatMessages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl Serialize for ChatMessages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

// Swift and Kotlin see their own list.
#[cfg(feature = "uniffi")]
uniffi::custom_type!(ChatMessages, Vec<ChatMessage>, {
    lower: |messages| messages.to_vec(),
    try_lift: |messages| Ok(messages.into_iter().collect()),
});
