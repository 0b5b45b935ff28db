//! Posting, editing, deleting and reacting.

use serde_json::{Value, json};

use super::{Effects, files};
use crate::api_error::ApiError;
use crate::fault::Fault;
use crate::json::LooseJson;
use crate::snapshot::{ActivityKind, Message, Sender};
use crate::world::{Edits, LongText, Typing};

#[derive(Default)]
pub(crate) struct Content<'a> {
    pub markdown: Option<String>,
    pub card: Option<Value>,
    /// In the reply route's shape.
    pub files: &'a [Value],
}

impl<'a> Content<'a> {
    /// Markdown wins over a card, and content with neither goes out as empty text.
    pub fn from_wire(content: &Value, files: &'a [Value]) -> Self {
        match (content["markdown"].as_str(), content["card"].given()) {
            (None, Some(card)) => Self { files, ..Self::card(card.clone()) },
            (markdown, _) => Self { files, ..Self::text(markdown.unwrap_or_default()) },
        }
    }

    pub fn text(markdown: impl Into<String>) -> Self {
        Self { markdown: Some(markdown.into()), ..Self::default() }
    }

    pub fn card(card: Value) -> Self {
        Self { card: Some(card), ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) struct Post<'a> {
    pub content: Content<'a>,
    pub client_id: Option<&'a str>,
    pub quotes: Option<&'a str>,
    /// The pieces in which a web chat's sockets get the text first.
    pub deltas: &'a [String],
}

impl<'a> From<Content<'a>> for Post<'a> {
    fn from(content: Content<'a>) -> Self {
        Self { content, ..Self::default() }
    }
}

impl Effects<'_> {
    /// Posts a message of the agent's, which the plan must allow and counts, and returns the platform's id.
    pub fn post(&mut self, post: Post) -> Result<String, ApiError> {
        if self.fault.take_if(|fault| *fault == Fault::PlanLimit).is_some() {
            return Err(ApiError::plan_limit());
        }
        let id = self.deliver(post)?;
        if !std::mem::replace(&mut self.thread.is_counted, true) {
            self.thread.conversation.counted_as += 1;
        }
        Ok(id)
    }

    /// Posts one of Novu's own notices, which no plan limits.
    pub fn post_notice(&mut self, text: &str) -> Result<String, ApiError> {
        self.post_own(Content::text(text))
    }

    pub fn post_own(&mut self, content: Content) -> Result<String, ApiError> {
        self.deliver(content.into())
    }

    /// Posts what Novu says when an event does not reach the agent. Nobody hears of a failure.
    pub fn post_unsigned(&mut self, content: Content) {
        if let Some(stored) = self.post_own(content).ok().and_then(|id| self.thread.stored_mut(&id)) {
            stored.is_unsigned = true;
        }
    }

    fn deliver(&mut self, Post { content, client_id, quotes, deltas }: Post) -> Result<String, ApiError> {
        let files = self.attach(content.files)?;
        let acknowledgement = self.reach_platform(&content)?;
        let mut message = Message {
            id: self.thread.message_id(self.ledger.next_number()),
            client_id: client_id.map(str::to_owned),
            markdown: content.markdown,
            card: content.card,
            files,
            quotes: quotes.filter(|_| self.thread.channel.quotes).map(str::to_owned),
            ..Message::default()
        };
        if !deltas.is_empty() {
            self.thread.send_live(json!({"type": "message-start", "messageId": message.id}));
        }
        for delta in deltas {
            self.thread.send_live(json!({"type": "message-delta", "messageId": message.id, "delta": delta}));
        }
        if acknowledgement.is_ok() {
            self.thread.record_message(&message);
            if let Some(stored) = self.thread.stored_mut(&message.id) {
                stored.files = files::as_stored(content.files);
            }
        }
        let id = message.id.clone();
        let overflow = message.markdown.as_mut().map(|text| self.fit(text)).unwrap_or_default();
        self.thread.show(message);
        for text in overflow {
            let id = self.thread.message_id(self.ledger.next_number());
            self.thread.show(Message { id, markdown: Some(text), ..Message::default() });
        }
        if self.thread.channel.typing == Typing::Indicator {
            self.stop_typing();
        }
        acknowledgement.map(|()| id)
    }

    pub fn edit(&mut self, id: &str, content: Content) -> Result<(), ApiError> {
        let platform = &self.thread.conversation.platform;
        let unsupported = format!("Editing messages is not supported on {platform}");
        if self.thread.channel.edits == Edits::Unsupported {
            return Err(ApiError::new(400, unsupported));
        }
        let files = self.attach(content.files)?;
        if self.thread.channel.edits == Edits::Refused {
            return Err(ApiError::delivery(502, unsupported));
        }
        let acknowledgement = self.reach_platform(&content)?;
        let Content { mut markdown, card, .. } = content;
        if acknowledgement.is_ok() {
            let (markdown, card) = (markdown.clone(), card.clone());
            self.thread.record(ActivityKind::Edit { message_id: id.to_owned(), markdown, card });
            self.thread.raw_rows.attach(files::as_stored(content.files));
        }
        if let Some(text) = &mut markdown {
            self.fit(text);
        }
        match self.thread.shown(id).filter(|message| message.sender == Sender::Agent) {
            Some(message) => {
                (message.markdown, message.card) = (markdown, card);
                message.edits += 1;
                if !files.is_empty() {
                    message.files = files;
                }
            }
            None => self.thread.note_dropped(format!("edit: the agent has no message {id:?}")),
        }
        acknowledgement
    }

    pub fn delete(&mut self, id: &str) {
        if !self.thread.channel.deletes {
            return self.thread.note_dropped("delete: this channel cannot delete messages");
        }
        self.thread.record(ActivityKind::Delete { message_id: id.to_owned() });
        if !self.thread.remove(id, Sender::Agent) {
            self.thread.note_dropped(format!("delete: the agent has no message {id:?}"));
        }
    }

    pub fn react(&mut self, id: &str, emoji: &str, add: bool) {
        if !self.thread.channel.reactions {
            return self.thread.note_dropped("reaction: this channel has no reactions");
        }
        let Some(Message { reactions, .. }) = self.thread.shown(id) else {
            return self.thread.note_dropped(format!("reaction: there is no message {id:?}"));
        };
        if !add {
            reactions.retain(|name| name != emoji);
        } else if !reactions.iter().any(|name| name == emoji) {
            reactions.push(emoji.to_owned());
        }
    }

    /// The outer error means that the platform shows nothing. The inner result is what Novu hears
    /// once the platform does show it.
    fn reach_platform(&mut self, content: &Content) -> Result<Result<(), ApiError>, ApiError> {
        let is_slack = self.thread.conversation.platform == "slack";
        if is_slack && content.card.as_ref().is_some_and(|card| !card["children"].is_array()) {
            let refusal = ApiError::delivery(502, "children is not iterable");
            return Err(if self.switches.is_3_19() { refusal } else { ApiError::internal() });
        }
        match self.fault.take_if(|fault| *fault != Fault::PlanLimit) {
            Some(Fault::PlatformFailure { status }) => Err(self.platform_error(status)),
            Some(Fault::PostedThenFailed) => Ok(Err(ApiError::delivery(502, "The platform timed out"))),
            _ => Ok(Ok(())),
        }
    }

    /// A 4xx is passed on only where the platform's adapter keeps the status.
    fn platform_error(&self, status: u16) -> ApiError {
        let loses_status = self.switches.is_3_19() && self.thread.conversation.platform == "telegram";
        let plain = format!("The platform answered with status {status}");
        match status {
            429 if loses_status => ApiError::delivery(502, "Rate limited by telegram, retry after 1s"),
            403 if loses_status => {
                ApiError::delivery(502, "Permission denied: cannot sendMessage in telegram")
            }
            ..500 => ApiError::delivery(status, plain),
            _ => ApiError::delivery(502, plain),
        }
    }

    /// Shortens `text` to what one message holds, and returns the messages that follow it.
    fn fit(&mut self, text: &mut String) -> Vec<String> {
        let (LongText::SplitAt(limit) | LongText::CutAt(limit)) = self.thread.channel.long_text else {
            return Vec::new();
        };
        let mut pieces = split_utf16(text, limit);
        *text = pieces.remove(0);
        if matches!(self.thread.channel.long_text, LongText::CutAt(_)) && !pieces.is_empty() {
            self.thread.note_dropped(format!("text: this channel cuts a message at {limit} characters"));
            pieces.clear();
        }
        pieces
    }
}

/// At least one piece, each of at most `limit` UTF-16 units.
fn split_utf16(text: &str, limit: usize) -> Vec<String> {
    let (mut pieces, mut start, mut units) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        if units + character.len_utf16() > limit {
            pieces.push(text[start..at].to_owned());
            (start, units) = (at, 0);
        }
        units += character.len_utf16();
    }
    pieces.push(text[start..].to_owned());
    pieces
}
