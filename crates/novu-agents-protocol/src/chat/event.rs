//! Turns an envelope into what it means for a transcript. Only what identifies an event is required of it.

use serde::Deserialize;
use serde_json::Value;

use super::approvals::needs_own_message;
use super::exchange::{Answer, Subject};
use super::types::*;
use crate::generated::events::{
    self as wire, AgentEvent, EventContent, EventFile, McpConnectionRequestEvent, ToolApprovalRequestEvent,
    ToolSource, TypingState,
};
use crate::text::is_space;

/// JavaScript's largest safe integer, which no sequence of Novu's passes.
const LAST_SEQUENCE: u64 = (1 << 53) - 1;
/// The run id of every event that is read from history.
pub(super) const STORED_RUN: &str = "history";

pub(super) struct Envelope {
    pub sequence: u64,
    pub agent_id: String,
    pub conversation_identifier: Option<String>,
    pub run_id: String,
    pub timestamp: String,
    pub event: Event,
}

pub(super) enum Event {
    RunStart,
    RunEnd(Option<ChatFailure>),
    Typing(Option<ChatTyping>),
    Resolve,
    Delete(String),
    Answer(Subject, Answer),
    /// Without a message's id, it goes to the message that the agent was last writing.
    Change(Option<String>, Box<Change>),
    Other,
}

pub(super) enum Change {
    Message(ChatRole, Vec<ChatPart>),
    Edit(Vec<ChatPart>),
    TextStart,
    TextDelta(String),
    TextEnd(Vec<ChatPart>),
    Thinking(ChatThinkingPart),
    Tool(ChatToolPart),
    ToolDelta { tool_use_id: String, delta: String },
    Approval(ChatApprovalPart),
    McpConnection(ChatMcpConnectionPart),
    Append(ChatPart),
}

/// An envelope's place in its conversation, whether or not the rest of it can be read.
pub(super) fn sequence(envelope: &Value) -> Option<u64> {
    envelope["sequence"].as_u64().filter(|sequence| *sequence <= LAST_SEQUENCE)
}

impl Envelope {
    pub fn read(json: &Value) -> Option<Self> {
        let sequence = sequence(json)?;
        let envelope = wire::Envelope::deserialize(json).ok().filter(|envelope| envelope.version == 1)?;
        let wire::Envelope { agent_id, conversation_identifier, run_id, timestamp, .. } = envelope;
        let mut event = event(envelope.event, &json["event"])?;
        if let Event::Change(message_id @ None, change) = &mut event
            && run_id == STORED_RUN
            && matches!(&**change, Change::Approval(approval) if needs_own_message(approval))
        {
            *message_id = Some(format!("{STORED_RUN}-{sequence}"));
        }
        Some(Self { sequence, agent_id, conversation_identifier, run_id, timestamp, event })
    }
}

/// A message may come without content.
impl Default for EventContent {
    fn default() -> Self {
        Self::Unknown(Value::Null)
    }
}

fn event(event: AgentEvent, json: &Value) -> Option<Event> {
    let on_message = |id, change| Event::Change(Some(id), Box::new(change));
    let on_active = |change| Event::Change(None, Box::new(change));
    let answer = |subject, state, detail| Event::Answer(subject, Answer { state, detail });
    let thinking =
        |thinking_id, text, state| on_active(Change::Thinking(ChatThinkingPart { thinking_id, text, state }));
    Some(match event {
        AgentEvent::RunStart(_) => Event::RunStart,
        AgentEvent::RunFinish(_) => Event::RunEnd(None),
        AgentEvent::RunError(error) => Event::RunEnd(Some(ChatFailure::new(error.message, error.code))),
        AgentEvent::Resolve(_) => Event::Resolve,
        AgentEvent::ChannelTyping(typing) => {
            let status = typing.status.as_deref().map(|status| status.trim_matches(is_space));
            let status = status.filter(|status| !status.is_empty()).map(String::from);
            Event::Typing((typing.state == TypingState::ON).then_some(ChatTyping { status }))
        }
        AgentEvent::ChannelDelete(delete) => Event::Delete(delete.message_id),
        AgentEvent::ChannelEdit(edit) => {
            let parts = parts(&edit.message_id, edit.content, edit.files);
            on_message(edit.message_id, Change::Edit(parts))
        }
        AgentEvent::Message(message) => {
            let parts = parts(&message.message_id, message.content, message.files);
            on_message(message.message_id, Change::Message(message.role.as_str().into(), parts))
        }
        AgentEvent::MessageStart(start) => on_message(start.message_id, Change::TextStart),
        AgentEvent::MessageDelta(text) => on_message(text.message_id, Change::TextDelta(text.delta)),
        AgentEvent::MessageEnd(end) => {
            let parts = parts(&end.message_id, end.content.unwrap_or_default(), end.files);
            on_message(end.message_id, Change::TextEnd(parts))
        }
        AgentEvent::Source(wire::SourceEvent { message_id, source_type, url, title, filename }) => {
            let source = ChatSourcePart { source_type: source_type.to_string(), url, title, filename };
            on_message(message_id, Change::Append(ChatPart::Source(source)))
        }
        AgentEvent::Custom(wire::CustomEvent { name, data }) => {
            on_active(Change::Append(ChatPart::Data(ChatDataPart { name, data })))
        }
        AgentEvent::ThinkingStart(start) => {
            thinking(start.thinking_id, String::new(), ChatPartState::STREAMING)
        }
        AgentEvent::ThinkingDelta(text) => thinking(text.thinking_id, text.delta, ChatPartState::STREAMING),
        AgentEvent::ThinkingEnd(end) => thinking(end.thinking_id, String::new(), ChatPartState::DONE),
        AgentEvent::ToolUseStart(call) => on_active(Change::Tool(ChatToolPart {
            tool_use_id: call.tool_use_id,
            tool_name: call.tool_name,
            state: ChatPartState::INPUT_STREAMING,
            source: call.source.map(tool_source),
            input: None,
            output: None,
        })),
        AgentEvent::ToolUseDone(call) => on_active(Change::Tool(ChatToolPart {
            tool_use_id: call.tool_use_id,
            tool_name: call.tool_name,
            state: ChatPartState::INPUT_AVAILABLE,
            source: call.source.map(tool_source),
            input: call.input,
            output: None,
        })),
        AgentEvent::ToolUseDelta(wire::ToolUseDeltaEvent { tool_use_id, delta }) => {
            on_active(Change::ToolDelta { tool_use_id, delta })
        }
        AgentEvent::ToolUseResult(result) => {
            let failed = result.is_error == Some(true);
            let state = if failed { ChatPartState::OUTPUT_ERROR } else { ChatPartState::OUTPUT_AVAILABLE };
            // The app gets the output as it came. The typed blocks would drop a provider's own members.
            let output = json.get("content").filter(|content| !content.is_null()).cloned();
            answer(Subject::Tool(result.tool_use_id), state, output)
        }
        AgentEvent::ToolApprovalRequest(request) => {
            Event::Change(request.message_id.clone(), Box::new(approval(request)))
        }
        AgentEvent::ToolApprovalResponse(response) => {
            answer(Subject::Approval(response.approval_id), response.decision.as_str().into(), None)
        }
        AgentEvent::McpConnectionRequest(request) => on_active(mcp_connection(request)),
        AgentEvent::McpConnectionResult(result) => {
            let subject = Subject::McpConnection(result.action_id);
            answer(subject, result.status.as_str().into(), result.message.map(Value::from))
        }
        // A malformed event leaves its sequence free, so that history can still bring a sound copy.
        AgentEvent::Unknown(event) if AgentEvent::TYPES.contains(&event["type"].as_str()?) => return None,
        _ => Event::Other,
    })
}

/// The text or the card, and then the files.
fn parts(message_id: &str, content: EventContent, files: Vec<EventFile>) -> Vec<ChatPart> {
    let card = |card| ChatPart::Card(ChatCardPart { card, source_message_id: message_id.into() });
    let mut parts = Vec::new();
    match content {
        EventContent::Markdown(content) => {
            parts.push(ChatPart::Text(ChatTextPart { text: content.markdown, state: ChatPartState::DONE }));
            parts.extend(content.card.map(card));
        }
        EventContent::Card(content) => parts.push(card(content.card)),
        EventContent::Unknown(Value::Null) => {}
        EventContent::Unknown(Value::Object(members)) if members.is_empty() => {}
        EventContent::Unknown(content) => parts.push(ChatPart::Unknown(content)),
    }
    parts.extend(files.into_iter().map(|file| {
        ChatPart::File(ChatFilePart {
            file_id: Some(file.file_id).filter(|id| !id.is_empty()),
            name: file.name.or(file.filename),
            media_type: file.media_type.or(file.mime_type),
            url: file.url,
            data: file.data,
        })
    }));
    parts
}

fn tool_source(source: ToolSource) -> ChatToolSource {
    ChatToolSource { kind: source.type_.to_string(), server_name: source.server_name }
}

fn approval(request: ToolApprovalRequestEvent) -> Change {
    Change::Approval(ChatApprovalPart {
        approval_id: request.approval_id,
        tool_use_id: request.tool_use_id,
        tool_name: request.tool_name,
        state: ChatPartState::PENDING,
        input: request.input,
        source: request.source.map(tool_source),
        approve_action_id: request.approve_action_id,
        deny_action_id: request.deny_action_id,
        trust_tool_action_id: request.trust_tool_action_id,
        trust_server_action_id: request.trust_server_action_id,
    })
}

fn mcp_connection(request: McpConnectionRequestEvent) -> Change {
    Change::McpConnection(ChatMcpConnectionPart {
        action_id: request.action_id,
        mcp_id: request.mcp_id,
        display_name: request.display_name,
        authorize_url: request.authorize_url,
        state: ChatPartState::PENDING,
        authorize_url_with_auto_approve: request.authorize_url_with_auto_approve,
        message: None,
    })
}
