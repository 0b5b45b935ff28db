//! Effects as events for the ingest route.

use serde_json::Value;

use super::{Checked, Draft, Effect};
use crate::generated::events::*;
use crate::rules::CheckedJson;
use crate::types::{AddReaction, Content, ToolResult, Typing};

/// Web chat clients can read it, so it never holds an exception's own text.
const RUN_ERROR_TEXT: &str = "The agent could not finish this turn.";

/// What every event of one run says about where it belongs.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "as in the envelope")]
pub struct Run {
    pub agent_id: String,
    pub conversation_id: String,
    pub run_id: String,
    pub turn_id: String,
}

impl Run {
    /// The request for these effects, each with its sequence number. It fails only when too large.
    pub fn request<'a>(
        &self,
        effects: impl Iterator<Item = (i64, &'a Effect)>,
        timestamp: &str,
    ) -> Checked<CheckedJson> {
        let envelope = |(sequence, effect)| Envelope {
            version: 1,
            conversation_id: self.conversation_id.clone(),
            agent_id: self.agent_id.clone(),
            run_id: self.run_id.clone(),
            turn_id: self.turn_id.clone(),
            sequence,
            timestamp: timestamp.to_owned(),
            event: event(effect),
            conversation_identifier: None,
        };
        CheckedJson::of_checked_parts(&IngestRequest { events: effects.map(envelope).collect() })
    }

    /// Whether a response says that the user stopped the turn.
    pub fn was_stopped(response: &Value) -> bool {
        serde::Deserialize::deserialize(&response["data"])
            .is_ok_and(|result: IngestResult| result.abort_turn == Some(true))
    }
}

fn event(effect: &Effect) -> AgentEvent {
    let reaction = |on: AddReaction, op| {
        AgentEvent::ChannelReaction(ChannelReactionEvent {
            message_id: on.message_id,
            emoji: on.emoji_name,
            op,
        })
    };
    let typing = |state, status| AgentEvent::ChannelTyping(ChannelTypingEvent { state, status });
    let finish = |outcome| AgentEvent::RunFinish(RunFinishEvent { outcome, ..RunFinishEvent::default() });
    match effect.clone() {
        Effect::Post { id, message, quote } => {
            let (content, files) = parts(message);
            AgentEvent::Message(MessageEvent {
                message_id: id,
                role: MessageRole::ASSISTANT,
                content,
                files,
                quote_reply: quote.map(|message_id| QuotedMessage { message_id }),
                streamed: None,
            })
        }
        Effect::Edit { id, message } => {
            let (content, files) = parts(message);
            AgentEvent::ChannelEdit(ChannelEditEvent { message_id: id, content, files })
        }
        Effect::Delete { id } => AgentEvent::ChannelDelete(ChannelDeleteEvent { message_id: id }),
        Effect::AddReaction(on) => reaction(on, ReactionOp::ADD),
        Effect::RemoveReaction(on) => reaction(on, ReactionOp::REMOVE),
        Effect::Typing(Typing::Start) => typing(TypingState::ON, None),
        Effect::Typing(Typing::Status(status)) => typing(TypingState::ON, Some(status)),
        Effect::Typing(Typing::Stop) => typing(TypingState::OFF, None),
        Effect::Signal(signal) => AgentEvent::Signal(SignalEvent { signal }),
        Effect::Resolve(resolve) => AgentEvent::Resolve(ResolveEvent { summary: resolve.summary }),
        Effect::ToolStarted(call) | Effect::RunStep(call) => AgentEvent::ToolUseStart(ToolUseStartEvent {
            tool_use_id: call.id,
            tool_name: call.name,
            source: None,
        }),
        Effect::ToolInput(call) => AgentEvent::ToolUseDone(ToolUseDoneEvent {
            tool_use_id: call.id,
            tool_name: call.name,
            input: call.input,
            source: None,
        }),
        Effect::ToolResult(ToolResult { tool_call_id, output, preview, .. }) => {
            let mut content = vec![ResultPart::Text(TextResult { text: preview.unwrap_or_default() })];
            content.extend(output.map(|value| ResultPart::Json(JsonResult { value })));
            AgentEvent::ToolUseResult(ToolUseResultEvent {
                tool_use_id: tool_call_id,
                content,
                is_error: None,
            })
        }
        Effect::ApprovalRequest { call, posts_default_card } => {
            AgentEvent::ToolApprovalRequest(ToolApprovalRequestEvent {
                approval_id: call.id.clone(),
                tool_use_id: call.id,
                tool_name: call.name,
                input: call.input,
                deliver_card: posts_default_card.then_some(true),
                source: None,
                approve_action_id: None,
                deny_action_id: None,
                trust_tool_action_id: None,
                trust_server_action_id: None,
                message_id: None,
                ttl_seconds: None,
                to: None,
                from: None,
            })
        }
        Effect::Custom { name, data } => AgentEvent::Custom(CustomEvent { name, data }),
        Effect::RunStart => AgentEvent::RunStart(RunStartEvent {}),
        Effect::RunFinish { was_cut_short: false } => finish(RunOutcome::COMPLETED),
        Effect::RunFinish { was_cut_short: true } => finish(RunOutcome::ABORTED),
        Effect::RunError => {
            AgentEvent::RunError(RunErrorEvent { message: RUN_ERROR_TEXT.into(), code: None })
        }
    }
}

fn parts(Draft { content, files }: Draft) -> (EventContent, Vec<EventFile>) {
    let content = match content {
        Content::Markdown(markdown) => EventContent::Markdown(MarkdownContent { markdown, card: None }),
        Content::Card(card) => EventContent::Card(CardContent { card }),
        other => EventContent::Unknown(serde_json::json!(other)),
    };
    let files = files.into_iter().map(|file| EventFile {
        file_id: file.filename.clone(),
        name: Some(file.filename),
        media_type: file.mime_type,
        data: file.data,
        url: file.url,
        ..EventFile::default()
    });
    (content, files.collect())
}
