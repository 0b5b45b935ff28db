//! Effects as events for the ingest route.

use serde_json::Value;

use super::{Checked, Draft, Effect};
use crate::generated::events::*;
use crate::rules::CheckedJson;
use crate::types::{Content, ToolResult, Typing};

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
        let Self { agent_id, conversation_id, run_id, turn_id } = self;
        let envelope = |(sequence, effect)| {
            Envelope::new(1, conversation_id, agent_id, run_id, turn_id, sequence, timestamp, event(effect))
        };
        CheckedJson::of_checked_parts(&IngestRequest::new(effects.map(envelope)))
    }

    /// Whether a response says that the user stopped the turn.
    pub fn was_stopped(response: &Value) -> bool {
        serde::Deserialize::deserialize(&response["data"])
            .is_ok_and(|result: IngestResult| result.abort_turn == Some(true))
    }
}

fn event(effect: &Effect) -> AgentEvent {
    match effect.clone() {
        Effect::Post { id, message, quote } => {
            let (content, files) = parts(message);
            let event = MessageEvent::new(id, MessageRole::ASSISTANT, content).with_files(files);
            MessageEvent { quote_reply: quote.map(QuotedMessage::new), ..event }.into()
        }
        Effect::Edit { id, message } => {
            let (content, files) = parts(message);
            ChannelEditEvent::new(id, content).with_files(files).into()
        }
        Effect::Delete { id } => ChannelDeleteEvent::new(id).into(),
        Effect::AddReaction(on) => {
            ChannelReactionEvent::new(on.message_id, on.emoji_name, ReactionOp::ADD).into()
        }
        Effect::RemoveReaction(on) => {
            ChannelReactionEvent::new(on.message_id, on.emoji_name, ReactionOp::REMOVE).into()
        }
        Effect::Typing(Typing::Start) => ChannelTypingEvent::new(TypingState::ON).into(),
        Effect::Typing(Typing::Status(status)) => {
            ChannelTypingEvent::new(TypingState::ON).with_status(status).into()
        }
        Effect::Typing(Typing::Stop) => ChannelTypingEvent::new(TypingState::OFF).into(),
        Effect::Signal(signal) => SignalEvent::new(signal).into(),
        Effect::Resolve(resolve) => ResolveEvent { summary: resolve.summary }.into(),
        Effect::ToolStarted(call) => ToolUseStartEvent::new(call.id, call.name).into(),
        Effect::ToolInput(call) => {
            ToolUseDoneEvent { input: call.input, ..ToolUseDoneEvent::new(call.id, call.name) }.into()
        }
        Effect::ToolResult(ToolResult { tool_call_id, output, preview, .. }) => {
            let text = ResultPart::from(TextResult::new(preview.unwrap_or_default()));
            let json = output.map(|output| ResultPart::from(JsonResult::new(output)));
            ToolUseResultEvent::new(tool_call_id, std::iter::once(text).chain(json)).into()
        }
        Effect::ApprovalRequest { call, posts_default_card } => ToolApprovalRequestEvent {
            input: call.input,
            deliver_card: posts_default_card.then_some(true),
            ..ToolApprovalRequestEvent::new(&call.id, &call.id, call.name)
        }
        .into(),
        Effect::Custom { name, data } => CustomEvent::new(name, data).into(),
        Effect::RunStart => RunStartEvent::new().into(),
        Effect::RunFinish { was_cut_short: false } => RunFinishEvent::new(RunOutcome::COMPLETED).into(),
        Effect::RunFinish { was_cut_short: true } => RunFinishEvent::new(RunOutcome::ABORTED).into(),
        Effect::RunError => RunErrorEvent::new(RUN_ERROR_TEXT).into(),
    }
}

fn parts(Draft { content, files }: Draft) -> (EventContent, impl Iterator<Item = EventFile>) {
    let content = match content {
        Content::Markdown(markdown) => MarkdownContent::new(markdown).into(),
        Content::Card(card) => CardContent::new(card).into(),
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
    (content, files)
}
