//! Effects as requests for the reply route, for a server that has no ingest route.

use std::collections::HashMap;

use super::Effect;
use crate::types::{
    Content, DeleteMessage, Edit, Reply, ReplyAction, ToolApprovalCard, ToolApprovalRequest, Typing,
};

/// Gathers effects into one request.
pub struct ReplyBuilder<'a> {
    action: Option<ReplyAction>,
    /// The route knows a message only by its platform's id.
    platform_ids: &'a HashMap<String, String>,
}

impl<'a> ReplyBuilder<'a> {
    /// `platform_ids` maps the ids of the turn's own messages to those that their replies returned.
    pub fn new(platform_ids: &'a HashMap<String, String>) -> Self {
        Self { action: None, platform_ids }
    }

    /// Whether the route has any form for `effect`.
    pub fn can_carry(effect: &Effect) -> bool {
        use Effect::*;
        !matches!(
            effect,
            RemoveReaction(_) | ToolStarted(_) | ToolInput(_) | RunStep(_) | Custom { .. } | RunStart
        )
    }

    /// Whether `effect` may join a request that so far ends with `previous`.
    ///
    /// A message closes its request to all but `resolve`: what follows may need its platform id.
    pub fn may_follow(previous: &Effect, effect: &Effect) -> bool {
        use Effect::*;
        let stands_alone =
            |effect: &Effect| matches!(effect, Edit { .. } | Typing(_) | RunFinish { .. } | RunError);
        match previous {
            _ if stands_alone(previous) || stands_alone(effect) => false,
            Post { .. } | ApprovalRequest { posts_default_card: true, .. } => matches!(effect, Resolve(_)),
            Resolve(_) => false,
            _ => true,
        }
    }

    /// Adds an effect that the route can carry, and that may follow the last one.
    pub fn add(&mut self, effect: &Effect) {
        let platform_id = |id: String| self.platform_ids.get(&id).cloned().unwrap_or(id);
        let mut reply = match self.action.take() {
            Some(ReplyAction::Reply(reply)) => reply,
            _ => Reply::default(),
        };
        match effect.clone() {
            Effect::Edit { id, message } => {
                let edit = Edit { files: message.files, ..Edit::new(platform_id(id), message.content) };
                return self.action = Some(edit.into());
            }
            Effect::RunError => return self.action = Some(ReplyAction::Error),
            Effect::Post { message, quote, .. } => {
                if quote.is_some() {
                    tracing::warn!(
                        "this server has only the reply route, so the message is sent without its quote"
                    );
                }
                (reply.content, reply.files) = (Some(message.content), message.files);
            }
            Effect::Delete { id } => reply.delete_messages.push(DeleteMessage::new(platform_id(id))),
            Effect::AddReaction(on) => reply = reply.with_reaction(platform_id(on.message_id), on.emoji_name),
            Effect::Typing(typing) => reply.typing = Some(typing),
            Effect::RunFinish { .. } => reply.typing = Some(Typing::Stop),
            Effect::Signal(signal) => reply.signals.push(signal),
            Effect::Resolve(resolve) => reply.resolve = Some(resolve),
            Effect::ToolResult(result) => reply.tool_results.push(result),
            Effect::ApprovalRequest { call, posts_default_card } => {
                if posts_default_card {
                    reply.content = Some(Content::ToolApprovalCard(ToolApprovalCard::new()));
                }
                let request = ToolApprovalRequest::new(&call.id, &call.id, call.name);
                reply.tool_approval_request = Some(ToolApprovalRequest { input: call.input, ..request });
            }
            Effect::RemoveReaction(_)
            | Effect::ToolStarted(_)
            | Effect::ToolInput(_)
            | Effect::RunStep(_)
            | Effect::Custom { .. }
            | Effect::RunStart => {}
        }
        self.action = Some(reply.into());
    }

    /// What the request does.
    pub fn finish(self) -> ReplyAction {
        self.action.unwrap_or_else(|| Reply::default().into())
    }
}
