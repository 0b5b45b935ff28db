//! What a turn does, one checked step at a time, and its form on each of Novu's two routes.

mod approval;
mod human;
mod ingest;
mod input_card;
mod reply_route;
mod verbs;

pub use approval::approval_card;
pub use ingest::Run;
pub use input_card::input_card;
pub use reply_route::ReplyBuilder;
pub(crate) use verbs::checked;
pub use verbs::{Checked, Draft, conversation, object, text_argument, tool_call};

use std::time::SystemTime;

use serde_json::{Map, Value};

pub use crate::generated::verbs::Verb;
use crate::replay::Repeat;
use crate::types::{AddReaction, Platform, Resolve, Signal, ToolCall, ToolResult, Typing};

/// One step of a turn. What a caller put into it has passed the rules.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is named after its verb")]
#[allow(clippy::large_enum_variant, reason = "few are alive at once")]
pub enum Effect {
    Post {
        id: String,
        message: Draft,
        quote: Option<String>,
    },
    Edit {
        id: String,
        message: Draft,
    },
    Delete {
        id: String,
    },
    AddReaction(AddReaction),
    RemoveReaction(AddReaction),
    Typing(Typing),
    Signal(Signal),
    Resolve(Resolve),
    ToolStarted(ToolCall),
    ToolInput(ToolCall),
    /// Shows as a tool's start does. It is a relayed run's, which keeps its calls in a record of its own.
    RunStep(ToolCall),
    ToolResult(ToolResult),
    ApprovalRequest {
        call: ToolCall,
        posts_default_card: bool,
    },
    Custom {
        name: String,
        data: Value,
    },
    RunStart,
    RunFinish {
        was_cut_short: bool,
    },
    RunError,
}

/// An effect that Novu has taken.
#[derive(Clone, Debug)]
pub struct Applied {
    /// What was done.
    pub effect: Effect,
    /// When Novu said so.
    pub at: SystemTime,
}

/// Does to a local copy of the metadata what `effect` does to Novu's.
pub fn apply_to_metadata(effect: &Effect, metadata: &mut Map<String, Value>) {
    match effect {
        Effect::Signal(Signal::SetMetadata(set)) => drop(metadata.insert(set.key.clone(), set.value.clone())),
        Effect::Signal(Signal::DeleteMetadata(delete)) => drop(metadata.shift_remove(&delete.key)),
        Effect::Signal(Signal::ClearMetadata(_)) => metadata.clear(),
        _ => {}
    }
}

impl Effect {
    /// The verb that made it. A run's own events have none.
    pub fn verb(&self) -> Option<Verb> {
        Some(match self {
            Self::Post { .. } => Verb::Reply,
            Self::Edit { .. } => Verb::Edit,
            Self::Delete { .. } => Verb::DeleteMessage,
            Self::AddReaction(_) => Verb::AddReaction,
            Self::RemoveReaction(_) => Verb::RemoveReaction,
            Self::Typing(Typing::Stop) => Verb::StopTyping,
            Self::Typing(_) => Verb::Typing,
            Self::Signal(Signal::SetMetadata(_)) => Verb::SetMetadata,
            Self::Signal(Signal::DeleteMetadata(_)) => Verb::DeleteMetadata,
            Self::Signal(Signal::ClearMetadata(_)) => Verb::ClearMetadata,
            Self::Signal(Signal::Trigger(_)) => Verb::Trigger,
            Self::Signal(Signal::Human(request)) => human::verb(&request.kind),
            Self::Resolve(_) => Verb::Resolve,
            Self::ToolStarted(_) | Self::ToolInput(_) | Self::RunStep(_) => Verb::ToolStarted,
            Self::ToolResult(_) => Verb::ToolResult,
            Self::ApprovalRequest { .. } => Verb::RequestToolApproval,
            Self::Custom { .. } => Verb::Emit,
            Self::Signal(Signal::Unknown(_)) | Self::RunStart | Self::RunFinish { .. } | Self::RunError => {
                return None;
            }
        })
    }

    /// What ingest does with a second copy.
    pub fn repeat(&self) -> Repeat {
        match (self.verb(), self) {
            (Some(verb), _) => verb.repeat(),
            (None, Self::RunStart | Self::RunFinish { .. }) => Repeat::Harmless,
            (None, _) => Repeat::Doubles,
        }
    }

    /// What errors and logs call it.
    pub fn label(&self) -> &'static str {
        match (self.verb(), self) {
            (Some(verb), _) => verb.label(),
            (None, Self::RunStart) => "start",
            (None, _) => "end",
        }
    }

    /// Whether the user sees a new message for it.
    pub fn posts(&self) -> bool {
        matches!(self, Self::Post { .. } | Self::ApprovalRequest { .. }) || self.is_human_request()
    }

    /// The size of the base64 in its files, if it is a message or an edit.
    pub fn inline_bytes(&self) -> Option<usize> {
        let (Self::Post { message, .. } | Self::Edit { message, .. }) = self else { return None };
        Some(message.files.iter().flat_map(|file| &file.data).map(String::len).sum())
    }

    /// Whether it is a human request, which a server may refuse or lack.
    pub fn is_human_request(&self) -> bool {
        matches!(self, Self::Signal(Signal::Human(_)))
    }

    /// What Novu 3.19.0 answers 200 to, and leaves out of it.
    pub fn lost_on_3_19(&self, platform: Option<&Platform>) -> Option<&'static str> {
        match self {
            Self::Post { message, .. }
                if !message.files.is_empty() && platform == Some(&Platform::WHATSAPP) =>
            {
                Some("a WhatsApp message's files; put a link to them in the text")
            }
            Self::Post { quote: Some(_), .. } => Some("a message's quote"),
            Self::Custom { .. } => Some("what `emit` sends"),
            _ if self.is_human_request() => Some("human requests; ask with a card's buttons"),
            _ => None,
        }
    }

    /// The id, key or name that it is about, if any.
    pub fn subject(&self) -> &str {
        match self {
            Self::Post { id, .. } | Self::Edit { id, .. } | Self::Delete { id } => id,
            Self::AddReaction(reaction) | Self::RemoveReaction(reaction) => &reaction.message_id,
            Self::Signal(Signal::SetMetadata(set)) => &set.key,
            Self::Signal(Signal::DeleteMetadata(delete)) => &delete.key,
            Self::Signal(Signal::Trigger(trigger)) => &trigger.workflow_id,
            Self::Signal(Signal::Human(request)) => &request.request_id,
            Self::ToolStarted(call) | Self::ToolInput(call) | Self::ApprovalRequest { call, .. } => &call.id,
            Self::ToolResult(result) => &result.tool_call_id,
            Self::Custom { name, .. } => name,
            _ => "",
        }
    }
}
