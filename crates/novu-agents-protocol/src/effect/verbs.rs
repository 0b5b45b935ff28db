//! Makes effects from a caller's arguments, under the reply route's rules. Ingest checks almost
//! nothing itself: it answers 200 and drops what it cannot use.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Effect;
use crate::channels::Files;
use crate::generated::shapes;
use crate::limits::CUSTOM_DATA_BYTES;
use crate::rules::shape::Shape;
use crate::rules::{check, check_signal};
use crate::types::{Content, ConversationRef, OutgoingFile, Platform, ToolCall, Typing, Violation};

/// A value that passed the rules, or all that is wrong with it.
pub type Checked<T> = Result<T, Vec<Violation>>;

pub(crate) fn checked<T: DeserializeOwned>(shape: &Shape, mut value: Value) -> Checked<T> {
    check(shape, &mut value)?;
    Ok(typed(value))
}

pub(super) fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("the shapes and the types come from one document")
}

/// `json!` would copy each value, and recurse into it before its depth is checked.
pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    Value::Object(members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// Checks a conversation reference.
pub fn conversation(reference: Value) -> Checked<ConversationRef> {
    checked(&shapes::CONVERSATION_REF, reference)
}

/// Checks a tool call.
pub fn tool_call(call: Value) -> Checked<ToolCall> {
    checked(&shapes::TOOL_CALL, call)
}

/// Checks an argument that is a string and not empty.
pub fn text_argument(name: &str, value: Value) -> Checked<String> {
    checked(&Shape::Id, value).map_err(|violations| {
        violations
            .into_iter()
            .map(|Violation { rule, message, .. }| Violation::new(rule, format!("$.{name}"), message))
            .collect()
    })
}

/// A message's content and files.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Markdown or a card.
    pub content: Content,
    /// Its attachments.
    pub files: Vec<OutgoingFile>,
}

impl Draft {
    /// `content` is markdown, a card, or an object with `markdown` or `card`.
    pub fn check(content: Value, files: Value, platform: Option<&Platform>) -> Checked<Self> {
        let mut wire = match content {
            Value::Object(members) if ["markdown", "card"].iter().any(|kind| members.contains_key(*kind)) => {
                members
            }
            card @ Value::Object(_) => Map::from_iter([("card".into(), card)]),
            markdown => Map::from_iter([("markdown".into(), markdown)]),
        };
        if !files.is_null() && !files.as_array().is_some_and(Vec::is_empty) {
            wire.insert("files".into(), files);
        }
        let mut wire = Value::Object(wire);
        check(&shapes::CONTENT, &mut wire)?;
        let files = wire.as_object_mut().and_then(|members| members.shift_remove("files"));
        let message = Self { content: typed(wire), files: files.map(typed).unwrap_or_default() };
        if matches!(message.content, Content::ToolApprovalCard(_)) {
            let message = "is not a message of its own; give it to `request_tool_approval`";
            return Err(vec![Violation::new("approval-card-needs-request", "$.toolApprovalCard", message)]);
        }
        match platform.filter(|_| !message.files.is_empty()).map(|platform| (platform, Files::on(platform))) {
            Some((platform, Files::Refused)) => {
                let message = format!("cannot be sent on {platform}; put a link to the file in the text");
                return Err(vec![Violation::new("file-channel", "$.files", message)]);
            }
            Some((platform, Files::Dropped)) => {
                tracing::warn!(
                    "Novu sends this {platform} without its files; put a link to them in the text"
                );
            }
            _ => {}
        }
        Ok(message)
    }
}

impl Effect {
    /// A metadata change or a trigger, as its wire JSON.
    pub fn signal(mut signal: Value) -> Checked<Self> {
        // Novu's guide allows a topic on its own, and its reply route does not.
        if let Some(to) = signal.get_mut("to").filter(|to| to.get("topicKey").is_some()) {
            *to = Value::Array(vec![to.take()]);
        }
        check_signal(&mut signal)?;
        Ok(Self::Signal(typed(signal)))
    }

    /// Starts typing, with a status or null.
    pub fn typing(status: Value) -> Checked<Self> {
        let mut wire = object([("status", status)]);
        check(&shapes::TYPING, &mut wire)?;
        Ok(Self::Typing(
            wire["status"].as_str().map_or(Typing::Start, |status| Typing::Status(status.into())),
        ))
    }

    /// Adds or removes a reaction.
    pub fn reaction(message_id: Value, emoji: Value, is_added: bool) -> Checked<Self> {
        let reaction =
            checked(&shapes::ADD_REACTION, object([("messageId", message_id), ("emojiName", emoji)]))?;
        Ok(if is_added { Self::AddReaction(reaction) } else { Self::RemoveReaction(reaction) })
    }

    /// Resolves the conversation, with a summary or null.
    pub fn resolve(summary: Value) -> Checked<Self> {
        checked(&shapes::RESOLVE, object([("summary", summary)])).map(Self::Resolve)
    }

    /// Records a tool's result, given as its wire JSON.
    pub fn tool_result(result: Value) -> Checked<Self> {
        checked(&shapes::TOOL_RESULT, result).map(Self::ToolResult)
    }

    /// A custom event.
    pub fn custom(name: Value, mut data: Value) -> Checked<Self> {
        let name = text_argument("name", name)?;
        if check(&Shape::Json, &mut data)?.as_str().len() > CUSTOM_DATA_BYTES {
            let message = "is over 64 KiB as JSON, so Novu would drop the event; send an id or a URL instead";
            return Err(vec![Violation::new("custom-size", "$.data", message)]);
        }
        Ok(Self::Custom { name, data })
    }
}
