//! What a turn does, one checked step at a time, and its form on each of Novu's two routes.

mod approval;
mod human;
mod ingest;
mod reply_route;
mod verbs;

pub use approval::approval_card;
pub use ingest::Run;
pub use reply_route::ReplyBuilder;
pub(crate) use verbs::checked;
pub use verbs::{Checked, Draft, conversation, text_argument, tool_call};

use serde_json::Value;

use crate::replay::Repeat;
use crate::types::{AddReaction, Platform, Resolve, Signal, ToolCall, ToolResult, Typing};

/// One step of a turn. What a caller put into it has passed the rules.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is named after its verb")]
#[allow(clippy::large_enum_variant, reason = "few are alive at once")]
pub enum Effect {
    Post { id: String, message: Draft, quote: Option<String> },
    Edit { id: String, message: Draft },
    Delete { id: String },
    AddReaction(AddReaction),
    RemoveReaction(AddReaction),
    Typing(Typing),
    Signal(Signal),
    Resolve(Resolve),
    ToolStarted(ToolCall),
    ToolInput(ToolCall),
    ToolResult(ToolResult),
    ApprovalRequest { call: ToolCall, posts_default_card: bool },
    Custom { name: String, data: Value },
    RunStart,
    RunFinish { was_cut_short: bool },
    RunError,
}

impl Effect {
    /// What ingest does with a second copy.
    pub fn repeat(&self) -> Repeat {
        match self {
            Self::Post { .. } => Repeat::Deduplicated,
            Self::Signal(Signal::SetMetadata(_) | Signal::DeleteMetadata(_) | Signal::ClearMetadata(_))
            | Self::Edit { .. }
            | Self::Delete { .. }
            | Self::AddReaction(_)
            | Self::RemoveReaction(_)
            | Self::Typing(_)
            | Self::ToolStarted(_)
            | Self::ToolInput(_)
            | Self::Custom { .. }
            | Self::RunStart
            | Self::RunFinish { .. } => Repeat::Harmless,
            Self::Signal(_)
            | Self::Resolve(_)
            | Self::ToolResult(_)
            | Self::ApprovalRequest { .. }
            | Self::RunError => Repeat::Doubles,
        }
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

    /// The verb that made it, and the id, key or name that it is about.
    pub fn label(&self) -> (&'static str, &str) {
        match self {
            Self::Post { id, .. } => ("reply", id),
            Self::Edit { id, .. } => ("edit", id),
            Self::Delete { id } => ("delete_message", id),
            Self::AddReaction(reaction) => ("add_reaction", &reaction.message_id),
            Self::RemoveReaction(reaction) => ("remove_reaction", &reaction.message_id),
            Self::Typing(Typing::Stop) => ("stop_typing", ""),
            Self::Typing(_) => ("typing", ""),
            Self::Signal(Signal::SetMetadata(set)) => ("metadata.set", &set.key),
            Self::Signal(Signal::DeleteMetadata(delete)) => ("metadata.delete", &delete.key),
            Self::Signal(Signal::ClearMetadata(_)) => ("metadata.clear", ""),
            Self::Signal(Signal::Trigger(trigger)) => ("trigger", &trigger.workflow_id),
            Self::Signal(Signal::Human(request)) => (human::verb(&request.kind), &request.request_id),
            Self::Signal(Signal::Unknown(_)) => ("signal", ""),
            Self::Resolve(_) => ("resolve", ""),
            Self::ToolStarted(call) | Self::ToolInput(call) => ("tool_started", &call.id),
            Self::ToolResult(result) => ("tool_result", &result.tool_call_id),
            Self::ApprovalRequest { call, .. } => ("request_tool_approval", &call.id),
            Self::Custom { name, .. } => ("emit", name),
            Self::RunStart => ("start", ""),
            Self::RunFinish { .. } | Self::RunError => ("end", ""),
        }
    }
}
