//! What the verbs of a turn take.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{Addressees, Card, Content, HumanPrompt, OutgoingFile, ToolApprovalCard};

/// Content for a turn to post: markdown, a [`Card`], or a card's wire JSON, with any options.
#[derive(Clone, Debug)]
#[must_use]
pub struct OutgoingMessage(Value);

impl OutgoingMessage {
    /// Starts from the content, to add options to it.
    pub fn new(content: impl Into<Self>) -> Self {
        content.into()
    }

    fn showing(content: Value) -> Self {
        let mut arguments = json!({ "files": [] });
        arguments["content"] = content;
        Self(arguments)
    }

    /// Its content, files, quote and key.
    pub(crate) fn into_parts(mut self) -> [Value; 4] {
        ["content", "files", "quote", "key"]
            .map(|name| self.0.get_mut(name).map(Value::take).unwrap_or_default())
    }

    /// Adds an attachment.
    pub fn with_file(mut self, file: OutgoingFile) -> Self {
        if let Value::Array(files) = &mut self.0["files"] {
            files.push(json!(file));
        }
        self
    }

    /// Quotes the message with this platform id, on WhatsApp and Telegram.
    pub fn with_quote(mut self, platform_message_id: impl Into<String>) -> Self {
        self.0["quote"] = platform_message_id.into().into();
        self
    }

    /// Names the message within its turn, in place of its position. One key posts once.
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.0["key"] = key.into().into();
        self
    }
}

/// What to ask a person: text, a [`HumanPrompt`] or a whole [`Card`], with any options.
#[derive(Clone, Debug)]
#[must_use]
pub struct Question(pub(crate) Value);

impl Question {
    /// Starts from the prompt, to add options to it.
    pub fn new(prompt: impl Into<Self>) -> Self {
        prompt.into()
    }

    fn showing(prompt: Value) -> Self {
        Self(json!({ "prompt": prompt }))
    }

    fn with(mut self, name: &str, value: Value) -> Self {
        self.0[name] = value;
        self
    }

    /// Up to 50 subscribers to ask. The default is the conversation's.
    pub fn with_to(self, subscriber_ids: impl Into<Addressees>) -> Self {
        self.with("to", json!(subscriber_ids.into()))
    }

    /// Who is asking.
    pub fn with_sender(self, sender: impl Into<String>) -> Self {
        self.with("sender", sender.into().into())
    }

    /// How long the request stays open, from a minute to five days. The default is a day.
    pub fn with_ttl(self, ttl: Duration) -> Self {
        self.with("ttlSeconds", ttl.as_secs().into())
    }

    /// The request's id, in place of a random one. A whole card needs it for its buttons' ids.
    pub fn with_request_id(self, request_id: impl Into<String>) -> Self {
        self.with("requestId", request_id.into().into())
    }
}

/// What a tool approval shows: a [`ToolApprovalCard`]'s wording, or a whole [`Card`] whose buttons
/// have the ids `tool-approval:approve:<call id>` and `tool-approval:deny:<call id>`.
#[derive(Clone, Debug)]
pub struct ApprovalCard(pub(crate) Value);

impl ApprovalCard {
    fn showing(card: Value) -> Self {
        Self(card)
    }
}

macro_rules! made_from {
    ($argument:ident: $($source:ty),*) => {
        $(impl From<$source> for $argument {
            fn from(source: $source) -> Self {
                Self::showing(json!(source))
            }
        })*
    };
}

made_from!(OutgoingMessage: &str, String, &String, Card, Content);
made_from!(Question: &str, String, &String, HumanPrompt, Card);
made_from!(ApprovalCard: ToolApprovalCard, Card);

impl From<Value> for OutgoingMessage {
    fn from(card: Value) -> Self {
        Self::showing(card)
    }
}

/// The options of [`Client::turn_with`](crate::Client::turn_with).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TurnOptions {
    pub(crate) key: Option<String>,
    pub(crate) allow_reply_route: bool,
}

impl TurnOptions {
    /// No options yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the piece of work, such as a job's id. A turn that runs again with the same key posts
    /// none of its messages twice.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Lets a turn with a key run on a server that cannot tell a repeated message, where a second run posts
    /// its messages again. Novu 3.19.0 is such a server unless its `IS_AGENT_EVENT_PROTOCOL_ENABLED` is true:
    /// it has only the older reply route. A turn without a key does not need this.
    pub fn allow_reply_route(self, allow_reply_route: bool) -> Self {
        Self { allow_reply_route, ..self }
    }
}
