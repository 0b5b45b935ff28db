//! AG-UI's messages. Records hold them, so their names are a format.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::types::ToolCall;

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    User,
    Assistant,
    Tool,
    Reasoning,
}

/// One message of any role.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub(super) id: String,
    pub(super) role: Role,
    /// Text, or a list of parts. A message with only tool calls has none.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(super) content: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) tool_calls: Vec<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tool_call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) encrypted_value: Option<String>,
}

/// A call that a model made.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "type", rename = "function", rename_all = "camelCase")]
pub struct Call {
    pub(super) id: String,
    pub(super) function: Function,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) encrypted_value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Function {
    pub name: String,
    /// JSON, as the model wrote it.
    pub arguments: String,
}

/// Why a call has no result of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NoResult {
    /// It may have run.
    #[default]
    Unknown,
    /// The user approved it, and nothing has run it yet.
    Approved,
    /// The user denied it.
    Denied,
    /// The user has not decided, or wrote again instead.
    Undecided,
}

impl NoResult {
    fn text(self) -> &'static str {
        match self {
            Self::Unknown => {
                "The result of this call is unknown: it may or may not have run. Do not repeat it before you \
                 have checked, or asked the user."
            }
            Self::Approved => "The user approved this call, but it has not run yet.",
            Self::Denied => "The user denied this call, so it did not run.",
            Self::Undecided => "The user has not approved this call, so it did not run.",
        }
    }

    /// What tells a model so, in place of the result.
    pub fn message(self, call_id: &str) -> Message {
        Message::result(format!("{call_id}-result"), call_id, self.text().into())
    }
}

impl Message {
    pub(super) fn new(id: impl Into<String>, role: Role, content: Value) -> Self {
        Self {
            id: id.into(),
            role,
            content,
            tool_calls: Vec::new(),
            tool_call_id: None,
            error: None,
            encrypted_value: None,
        }
    }

    pub(super) fn result(id: String, call_id: &str, content: Value) -> Self {
        Self { tool_call_id: Some(call_id.into()), ..Self::new(id, Role::Tool, content) }
    }

    /// The call that it is the result of.
    pub fn answers(&self) -> Option<&str> {
        self.tool_call_id.as_deref()
    }

    /// Its text, without any files.
    pub fn text(&self) -> String {
        match &self.content {
            Value::Array(parts) => {
                Vec::from_iter(parts.iter().filter_map(|part| part["text"].as_str())).join("\n")
            }
            content => content.as_str().unwrap_or_default().into(),
        }
    }

    pub(super) fn append(&mut self, delta: &str) {
        match &mut self.content {
            Value::String(text) => text.push_str(delta),
            content => *content = delta.into(),
        }
    }
}

impl Call {
    pub(super) fn new(id: &str, name: &str, arguments: String) -> Self {
        Self { id: id.into(), function: Function { name: name.into(), arguments }, encrypted_value: None }
    }

    /// Its arguments as an object. A model may have written anything there.
    pub(super) fn input(&self) -> Value {
        match serde_json::from_str(&self.function.arguments) {
            Ok(input @ Value::Object(_)) => input,
            _ if self.function.arguments.is_empty() => json!({}),
            _ => json!({ "arguments": self.function.arguments }),
        }
    }

    /// The same call as Novu takes it.
    pub fn to_tool_call(&self) -> ToolCall {
        ToolCall { input: Some(self.input()), ..ToolCall::new(&self.id, &self.function.name) }
    }
}

pub(super) fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
