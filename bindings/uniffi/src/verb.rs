//! A turn's verbs with typed arguments, and their form as the core's named calls.
//!
//! A case's name must not be that of a data type, which it would hide in Kotlin.

use novu_agents::bindings::parse_json;
use novu_agents::{Card, HumanCard, OutgoingFile, Recipients, ToolApprovalCard, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::error::Result;

/// What a message, an approval or a question shows.
#[derive(uniffi::Enum)]
pub enum Shown {
    Text { text: String },
    WholeCard { card: Card },
    Approval { wording: ToolApprovalCard },
    Question { prompt: HumanCard },
    Wire { json: String },
}

impl Shown {
    pub fn into_json(self) -> Result<Value> {
        Ok(match self {
            Self::Text { text } => text.into(),
            Self::WholeCard { card } => json!(card),
            Self::Approval { wording } => json!(wording),
            Self::Question { prompt } => json!(prompt),
            Self::Wire { json } => parse_json(&json)?,
        })
    }
}

#[derive(uniffi::Enum)]
pub enum Asking {
    Text,
    Approval,
    Choice,
    Nothing,
}

#[derive(uniffi::Enum)]
pub enum Verb {
    Post {
        content: Shown,
        files: Vec<OutgoingFile>,
        quote: Option<String>,
        key: Option<String>,
    },
    Change {
        message_id: String,
        content: Shown,
        files: Vec<OutgoingFile>,
    },
    DeleteNow {
        message_id: String,
    },
    StartTyping {
        status: Option<String>,
    },
    StopTyping,
    Flush,
    RequestApproval {
        call: ToolCall,
        card: Option<Shown>,
    },
    StartTool {
        call: ToolCall,
    },
    EndTool {
        result: ToolResult,
    },
    Emit {
        name: String,
        json: String,
    },
    SetValue {
        key: String,
        json: String,
    },
    DeleteValue {
        key: String,
    },
    ClearValues,
    StartWorkflow {
        workflow_id: String,
        to: Option<Recipients>,
        json: Option<String>,
    },
    MarkResolved {
        summary: Option<String>,
    },
    React {
        message_id: String,
        emoji: String,
        is_added: bool,
    },
    DeleteLater {
        message_id: String,
    },
    Ask {
        asking: Asking,
        prompt: Shown,
        options: Vec<novu_agents::Choice>,
        to: Option<Vec<String>>,
        sender: Option<String>,
        ttl_seconds: Option<f64>,
        request_id: Option<String>,
    },
}

impl Verb {
    /// The name and the arguments that `bindings::call` takes.
    pub fn into_call(self) -> Result<(&'static str, Value)> {
        Ok(match self {
            Self::Post { content, files, quote, key } => (
                "reply",
                json!({ "content": content.into_json()?, "files": files, "quote": quote, "key": key }),
            ),
            Self::Change { message_id, content, files } => {
                ("edit", json!({ "messageId": message_id, "content": content.into_json()?, "files": files }))
            }
            Self::DeleteNow { message_id } => ("delete", json!({ "messageId": message_id })),
            Self::StartTyping { status } => ("typing", json!({ "status": status })),
            Self::StopTyping => ("stopTyping", Value::Null),
            Self::Flush => ("flush", Value::Null),
            Self::RequestApproval { call, card } => {
                let card = card.map(Shown::into_json).transpose()?;
                ("requestToolApproval", json!({ "toolCall": call, "card": card }))
            }
            Self::StartTool { call } => ("toolStarted", json!({ "toolCall": call })),
            Self::EndTool { result } => ("toolResult", json!(result)),
            Self::Emit { name, json } => ("emit", json!({ "name": name, "data": parse_json(&json)? })),
            Self::SetValue { key, json } => {
                ("setMetadata", json!({ "key": key, "value": parse_json(&json)? }))
            }
            Self::DeleteValue { key } => ("deleteMetadata", json!({ "key": key })),
            Self::ClearValues => ("clearMetadata", Value::Null),
            Self::StartWorkflow { workflow_id, to, json } => {
                let payload = json.as_deref().map(parse_json).transpose()?;
                ("trigger", json!({ "workflowId": workflow_id, "to": to, "payload": payload }))
            }
            Self::MarkResolved { summary } => ("resolve", json!({ "summary": summary })),
            Self::React { message_id, emoji, is_added } => {
                let verb = if is_added { "addReaction" } else { "removeReaction" };
                (verb, json!({ "messageId": message_id, "emoji": emoji }))
            }
            Self::DeleteLater { message_id } => ("deleteMessage", json!({ "messageId": message_id })),
            Self::Ask { asking, prompt, options, to, sender, ttl_seconds, request_id } => {
                let verb = match asking {
                    Asking::Text => "ask",
                    Asking::Approval => "askApproval",
                    Asking::Choice => "askChoice",
                    Asking::Nothing => "tell",
                };
                let arguments = json!({
                    "prompt": prompt.into_json()?,
                    "options": options,
                    "to": to,
                    "sender": sender,
                    // An endless time would become null, and so the default, in place of being refused.
                    "ttlSeconds": ttl_seconds.map(|seconds| seconds.clamp(f64::MIN, f64::MAX)),
                    "requestId": request_id,
                });
                (verb, arguments)
            }
        })
    }
}
