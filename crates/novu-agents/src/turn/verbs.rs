//! What a turn can say and do.

use serde_json::{Map, Value, json};

use super::calls::{self, Sent};
use super::{ApprovalCard, OutgoingMessage, Pending, Question, Turn};
use crate::sync::lock;
use crate::{Choice, HumanKind, Result, ToolCall, ToolResult, Trigger, Violation};

/// Calls that are sent at once, after whatever is queued.
impl Turn {
    fn pending(&self, name: &str, call: impl FnOnce(&Self) -> Result<Sent>) -> Pending<()> {
        Pending::new(self.verb(name, call).map(|sent| async move { sent.reported().await.map(drop) }))
    }

    /// Posts a message: markdown, a card, or an [`OutgoingMessage`] with files, a quote or a key.
    pub fn reply(&self, message: impl Into<OutgoingMessage>) -> Pending<MessageHandle> {
        let [content, files, quote, key] = message.into().into_parts();
        Pending::new(self.verb("reply", |turn| calls::reply(turn, content, files, quote, key)).map(
            |sent| async move {
                let turn = sent.turn.clone();
                Ok(turn.message_handle(sent.reported().await?.unwrap_or_default()))
            },
        ))
    }

    /// A handle on an earlier message, by the id of its own handle or by its platform's id.
    pub fn message_handle(&self, id: impl Into<String>) -> MessageHandle {
        MessageHandle { turn: self.clone(), id: id.into() }
    }

    /// Shows that the agent is typing. Slack also shows the status.
    pub fn typing<'a>(&self, status: impl Into<Option<&'a str>>) -> Pending<()> {
        self.pending("typing", |turn| calls::typing(turn, status.into().into()))
    }

    /// Stops the typing indicator. The turn's end does so too.
    pub fn stop_typing(&self) -> Pending<()> {
        self.pending("stop_typing", calls::stop_typing)
    }

    /// Asks the user to approve a tool call, with Novu's default card unless `card` is given.
    pub fn request_tool_approval(&self, tool_call: ToolCall, card: Option<ApprovalCard>) -> Pending<()> {
        self.pending("request_tool_approval", |turn| {
            calls::request_tool_approval(turn, json!(tool_call), card.map(|card| card.0).unwrap_or_default())
        })
    }

    /// Shows a running step on the plan card, which lists a turn's steps, where the platform has one.
    pub fn tool_started(&self, tool_call: ToolCall) -> Pending<()> {
        self.pending("tool_started", |turn| calls::tool_started(turn, json!(tool_call)))
    }

    /// Keeps what a tool returned in the history.
    pub fn tool_result(&self, result: ToolResult) -> Pending<()> {
        self.pending("tool_result", |turn| calls::tool_result(turn, json!(result)))
    }

    /// Sends an event of your own to web chat clients. `data` may take 64 KiB.
    pub fn emit(&self, name: &str, data: impl Into<Value>) -> Pending<()> {
        self.pending("emit", |turn| calls::emit(turn, name.into(), data.into()))
    }

    /// Sends what is queued, except `resolve`. Failures are still reported when the turn ends.
    pub fn flush(&self) -> Pending<()> {
        self.pending("flush", calls::flush)
    }
}

/// Calls that are checked now, and sent with the next request or at the turn's end.
impl Turn {
    /// The conversation's metadata.
    pub fn metadata(&self) -> Metadata<'_> {
        Metadata(self)
    }

    /// Starts a Novu workflow.
    pub fn trigger(&self, trigger: Trigger) -> Result<()> {
        self.verb("trigger", |turn| {
            calls::trigger(turn, trigger.workflow_id.into(), json!(trigger.to), trigger.payload.into())
        })
    }

    /// Marks the conversation as resolved, after the turn's last message.
    pub fn resolve<'a>(&self, summary: impl Into<Option<&'a str>>) -> Result<()> {
        self.verb("resolve", |turn| calls::resolve(turn, summary.into().into()))
    }

    /// Puts an emoji, such as `thumbs_up`, on a message.
    pub fn add_reaction(&self, message_id: &str, emoji: &str) -> Result<()> {
        self.verb("add_reaction", |turn| calls::add_reaction(turn, message_id.into(), emoji.into()))
    }

    /// Takes the agent's emoji off a message.
    pub fn remove_reaction(&self, message_id: &str, emoji: &str) -> Result<()> {
        self.verb("remove_reaction", |turn| calls::remove_reaction(turn, message_id.into(), emoji.into()))
    }

    /// Deletes a message.
    pub fn delete_message(&self, message_id: &str) -> Result<()> {
        self.verb("delete_message", |turn| calls::delete_message(turn, message_id.into()))
    }

    /// Asks a person for free text. Returns the id that the answer will carry.
    pub fn ask(&self, question: impl Into<Question>) -> Result<String> {
        self.verb("ask", |turn| calls::human_request(turn, HumanKind::ASK, question.into().0))
    }

    /// Asks a person for yes or no. Returns the id that the answer will carry.
    pub fn ask_approval(&self, question: impl Into<Question>) -> Result<String> {
        self.verb("ask_approval", |turn| calls::human_request(turn, HumanKind::APPROVE, question.into().0))
    }

    /// Asks a person for one of two to ten options. Returns the id that the answer will carry.
    pub fn ask_choice(
        &self,
        question: impl Into<Question>,
        options: impl IntoIterator<Item = impl Into<Choice>>,
    ) -> Result<String> {
        let mut arguments = question.into().0;
        arguments["options"] = options.into_iter().map(|option| json!(option.into())).collect();
        self.verb("ask_choice", |turn| calls::human_request(turn, HumanKind::CHOOSE, arguments))
    }

    /// Tells a person something that needs no answer. Returns the request's id.
    pub fn tell(&self, notice: impl Into<Question>) -> Result<String> {
        self.verb("tell", |turn| calls::human_request(turn, HumanKind::TELL, notice.into().0))
    }
}

/// A message that a turn can change.
#[derive(Clone, Debug)]
pub struct MessageHandle {
    turn: Turn,
    id: String,
}

impl MessageHandle {
    /// The id for reactions, and for [`Turn::message_handle`] in a later turn.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Replaces its content. WhatsApp and email refuse this.
    pub fn edit(&self, message: impl Into<OutgoingMessage>) -> Pending<()> {
        let [content, files, quote, key] = message.into().into_parts();
        self.turn.pending("edit", |turn| {
            match [("$.quote", quote), ("$.key", key)].into_iter().find(|(_, given)| !given.is_null()) {
                Some((path, _)) => {
                    Err(Violation::new("unknown-field", path, "is only for a new message; remove it").into())
                }
                None => calls::edit(turn, self.id().into(), content, files),
            }
        })
    }

    /// Deletes it.
    pub fn delete(&self) -> Pending<()> {
        self.turn.pending("delete", |turn| calls::delete(turn, self.id().into()))
    }
}

/// A conversation's metadata as a turn sees it. A handler's turn starts with what Novu sent, and
/// any other turn with nothing.
#[derive(Clone, Copy, Debug)]
pub struct Metadata<'a>(&'a Turn);

impl Metadata<'_> {
    /// A value, with this turn's changes applied.
    pub fn get(&self, key: &str) -> Option<Value> {
        lock(&self.0.0.metadata).get(key).cloned()
    }

    /// Every value, with this turn's changes applied.
    pub fn current(&self) -> Map<String, Value> {
        lock(&self.0.0.metadata).clone()
    }

    /// Stores any JSON value but null.
    pub fn set(&self, key: &str, value: impl Into<Value>) -> Result<()> {
        self.0.verb("set_metadata", |turn| calls::set_metadata(turn, key.into(), value.into()))
    }

    /// Removes a value.
    pub fn delete(&self, key: &str) -> Result<()> {
        self.0.verb("delete_metadata", |turn| calls::delete_metadata(turn, key.into()))
    }

    /// Removes every value.
    pub fn clear(&self) -> Result<()> {
        self.0.verb("clear_metadata", calls::clear_metadata)
    }
}
