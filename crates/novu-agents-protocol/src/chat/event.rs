//! Reads an envelope. Only what identifies an event is required of it.

use serde::Deserialize;
use serde_json::Value;

use super::approvals::needs_own_message;
use super::exchange::{Answer, Subject};
use super::types::*;
use crate::text::is_space;
use crate::types::Card;

/// JavaScript's largest safe integer, which no sequence of Novu's passes.
const LAST_SEQUENCE: u64 = (1 << 53) - 1;
/// The run id of every event that is read from history.
pub(super) const STORED_RUN: &str = "history";

pub(super) struct Envelope {
    pub sequence: u64,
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

pub(super) fn sequence(envelope: &Value) -> Option<u64> {
    envelope["sequence"].as_u64().filter(|sequence| *sequence <= LAST_SEQUENCE)
}

impl Envelope {
    pub fn read(json: &Value) -> Option<Self> {
        let is_ours =
            json["version"] == 1 && json["conversationId"].is_string() && json["turnId"].is_string();
        let (sequence, run_id) = (sequence(json).filter(|_| is_ours)?, text(json, "runId")?);
        let mut event = event(&json["event"])?;
        if let Event::Change(message_id @ None, change) = &mut event
            && run_id == STORED_RUN
            && matches!(&**change, Change::Approval(approval) if needs_own_message(approval))
        {
            *message_id = Some(format!("{STORED_RUN}-{sequence}"));
        }
        Some(Self { sequence, run_id, timestamp: text(json, "timestamp")?, event })
    }
}

fn text(json: &Value, member: &str) -> Option<String> {
    json[member].as_str().map(String::from)
}

fn text_or_empty(json: &Value, member: &str) -> String {
    text(json, member).unwrap_or_default()
}

fn present(json: &Value, member: &str) -> Option<Value> {
    json.get(member).filter(|value| !value.is_null()).cloned()
}

fn event(json: &Value) -> Option<Event> {
    let on_message = |change| Some(Event::Change(Some(text(json, "messageId")?), Box::new(change)));
    let on_active = |change| Some(Event::Change(None, Box::new(change)));
    let answer = |subject, state, detail| Some(Event::Answer(subject, Answer { state, detail }));
    match json["type"].as_str()? {
        "run-start" => Some(Event::RunStart),
        "run-finish" => Some(Event::RunEnd(None)),
        "run-error" => {
            Some(Event::RunEnd(Some(ChatFailure::new(text_or_empty(json, "message"), text(json, "code")))))
        }
        "resolve" => Some(Event::Resolve),
        "channel.typing" => {
            let status = json["status"].as_str().map(|status| status.trim_matches(is_space));
            let status = status.filter(|status| !status.is_empty()).map(String::from);
            Some(Event::Typing((json["state"] == "on").then_some(ChatTyping { status })))
        }
        "channel.delete" => text(json, "messageId").map(Event::Delete),
        "channel.edit" => on_message(Change::Edit(content(json))),
        "message" => on_message(Change::Message(text(json, "role")?.into(), content(json))),
        "message-start" => on_message(Change::TextStart),
        "message-delta" => on_message(Change::TextDelta(text(json, "delta")?)),
        "message-end" => on_message(Change::TextEnd(content(json))),
        "source" => on_message(Change::Append(ChatPart::Source(ChatSourcePart {
            source_type: text_or_empty(json, "sourceType"),
            url: text(json, "url"),
            title: text(json, "title"),
            filename: text(json, "filename"),
        }))),
        "custom" => on_active(Change::Append(ChatPart::Data(ChatDataPart {
            name: text(json, "name")?,
            data: json["data"].clone(),
        }))),
        "thinking-start" | "thinking-delta" => on_active(thinking(json, ChatPartState::STREAMING)?),
        "thinking-end" => on_active(thinking(json, ChatPartState::DONE)?),
        "tool-use-start" => on_active(tool(json, ChatPartState::INPUT_STREAMING)?),
        "tool-use-done" => on_active(tool(json, ChatPartState::INPUT_AVAILABLE)?),
        "tool-use-delta" => on_active(Change::ToolDelta {
            tool_use_id: text(json, "toolUseId")?,
            delta: text(json, "delta")?,
        }),
        "tool-use-result" => {
            let failed = json["isError"] == true;
            let state = if failed { ChatPartState::OUTPUT_ERROR } else { ChatPartState::OUTPUT_AVAILABLE };
            answer(Subject::Tool(text(json, "toolUseId")?), state, present(json, "content"))
        }
        "tool-approval-request" => Some(Event::Change(text(json, "messageId"), Box::new(approval(json)?))),
        "tool-approval-response" => {
            answer(Subject::Approval(text(json, "approvalId")?), text(json, "decision")?.into(), None)
        }
        "mcp-connection-request" => on_active(mcp_connection(json)?),
        "mcp-connection-result" => {
            let subject = Subject::McpConnection(text(json, "actionId")?);
            answer(subject, text(json, "status")?.into(), present(json, "message"))
        }
        _ => Some(Event::Other),
    }
}

/// The text or the card, and then the files.
fn content(event: &Value) -> Vec<ChatPart> {
    let markdown = text(&event["content"], "markdown")
        .map(|text| ChatPart::Text(ChatTextPart { text, state: ChatPartState::DONE }));
    let card = event["content"].get("card").and_then(|card| Card::deserialize(card).ok()).map(|card| {
        ChatPart::Card(ChatCardPart { card, source_message_id: text_or_empty(event, "messageId") })
    });
    let mut parts = Vec::from_iter(markdown.into_iter().chain(card));
    if parts.is_empty() {
        let has_members = |content: &Value| content.as_object().is_none_or(|members| !members.is_empty());
        parts.extend(present(event, "content").filter(has_members).map(ChatPart::Unknown));
    }
    let files = event["files"].as_array().into_iter().flatten().filter(|file| file.is_object());
    // History has a file as the agent sent it, which may be under the reply route's names.
    parts.extend(files.map(|file| {
        ChatPart::File(ChatFilePart {
            file_id: text(file, "fileId"),
            name: text(file, "name").or_else(|| text(file, "filename")),
            media_type: text(file, "mediaType").or_else(|| text(file, "mimeType")),
            url: text(file, "url"),
            data: text(file, "data"),
        })
    }));
    parts
}

fn thinking(json: &Value, state: ChatPartState) -> Option<Change> {
    let thinking_id = text(json, "thinkingId")?;
    Some(Change::Thinking(ChatThinkingPart { thinking_id, text: text_or_empty(json, "delta"), state }))
}

fn tool(json: &Value, state: ChatPartState) -> Option<Change> {
    Some(Change::Tool(ChatToolPart {
        tool_use_id: text(json, "toolUseId")?,
        tool_name: text_or_empty(json, "toolName"),
        state,
        source: tool_source(&json["source"]),
        input: present(json, "input"),
        output: None,
    }))
}

fn tool_source(json: &Value) -> Option<ChatToolSource> {
    Some(ChatToolSource { kind: text(json, "type")?, server_name: text(json, "serverName") })
}

fn approval(json: &Value) -> Option<Change> {
    Some(Change::Approval(ChatApprovalPart {
        approval_id: text(json, "approvalId")?,
        tool_use_id: text_or_empty(json, "toolUseId"),
        tool_name: text_or_empty(json, "toolName"),
        state: ChatPartState::PENDING,
        input: present(json, "input"),
        source: tool_source(&json["source"]),
        approve_action_id: text(json, "approveActionId"),
        deny_action_id: text(json, "denyActionId"),
        trust_tool_action_id: text(json, "trustToolActionId"),
        trust_server_action_id: text(json, "trustServerActionId"),
    }))
}

fn mcp_connection(json: &Value) -> Option<Change> {
    Some(Change::McpConnection(ChatMcpConnectionPart {
        action_id: text(json, "actionId")?,
        mcp_id: text_or_empty(json, "mcpId"),
        display_name: text_or_empty(json, "displayName"),
        authorize_url: text(json, "authorizeUrl")?,
        state: ChatPartState::PENDING,
        authorize_url_with_auto_approve: text(json, "authorizeUrlWithAutoApprove"),
        message: None,
    }))
}
