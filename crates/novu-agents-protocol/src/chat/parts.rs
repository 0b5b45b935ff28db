//! What a message is made of.

use serde::Serialize;
use serde_json::Value;

use super::sets::ChatPartState;
use crate::types::Card;

/// A piece of a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChatPart {
    /// Markdown.
    Text(ChatTextPart),
    /// A model's reasoning.
    Thinking(ChatThinkingPart),
    /// A tool call and its result.
    Tool(ChatToolPart),
    /// A tool call that needs the user's approval.
    Approval(ChatApprovalPart),
    /// A link at which the user authorises an MCP server.
    McpConnection(ChatMcpConnectionPart),
    /// A card.
    Card(ChatCardPart),
    /// An attachment.
    File(ChatFilePart),
    /// A citation.
    Source(ChatSourcePart),
    /// What the agent emitted for the app.
    Data(ChatDataPart),
    /// Anything else, as its JSON.
    #[serde(untagged)]
    Unknown(Value),
}

/// Markdown.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatTextPart {
    /// The text so far.
    pub text: String,
    /// `streaming` or `done`.
    pub state: ChatPartState,
}

/// A model's reasoning.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatThinkingPart {
    /// Its id.
    pub thinking_id: String,
    /// The text so far.
    pub text: String,
    /// `streaming` or `done`.
    pub state: ChatPartState,
}

/// A tool call and its result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatToolPart {
    /// The call's id.
    pub tool_use_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// `input-streaming`, `input-available`, `output-available` or `output-error`.
    pub state: ChatPartState,
    /// Where the tool comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub source: Option<ChatToolSource>,
    /// Its arguments, or `{"__stream": text}` while they are not yet whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub input: Option<Value>,
    /// Its result, as a list of blocks such as `{"type": "text", "text": …}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub output: Option<Value>,
}

/// Where a tool comes from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatToolSource {
    /// Such as `builtin`, `custom` or `mcp`.
    #[serde(rename = "type")]
    pub kind: String,
    /// For `mcp`, the server's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub server_name: Option<String>,
}

/// A tool call that needs the user's approval.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatApprovalPart {
    /// The id by which to answer it.
    pub approval_id: String,
    /// The call's id.
    pub tool_use_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// `pending`, `approved` or `denied`.
    pub state: ChatPartState,
    /// The call's arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub input: Option<Value>,
    /// Where the tool comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub source: Option<ChatToolSource>,
    /// Novu's id for the decision `approve`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub approve_action_id: Option<String>,
    /// Novu's id for the decision `deny`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub deny_action_id: Option<String>,
    /// Present if the decision `trust-tool` is on offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub trust_tool_action_id: Option<String>,
    /// Present if the decision `trust-server` is on offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub trust_server_action_id: Option<String>,
}

/// A link at which the user authorises an MCP server. The app only opens it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatMcpConnectionPart {
    /// The request's id.
    pub action_id: String,
    /// The server's id in Novu's catalogue.
    pub mcp_id: String,
    /// The server's name.
    pub display_name: String,
    /// The page to open in a browser.
    pub authorize_url: String,
    /// `pending`, `connected` or `failed`.
    pub state: ChatPartState,
    /// The same page, which also allows the server's tools without asking.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub authorize_url_with_auto_approve: Option<String>,
    /// What Novu said of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub message: Option<String>,
}

/// A card.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatCardPart {
    /// What to draw.
    pub card: Card,
    /// The message to name in a click on one of its buttons.
    pub source_message_id: String,
}

/// An attachment. Novu passes on what was stored, so any member may be missing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatFilePart {
    /// Its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub file_id: Option<String>,
    /// Its file name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub name: Option<String>,
    /// Its MIME type.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub media_type: Option<String>,
    /// Where to download it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub url: Option<String>,
    /// Its bytes as base64, if it came inline.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub data: Option<String>,
}

/// A citation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatSourcePart {
    /// Such as `url` or `document`.
    pub source_type: String,
    /// The page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub url: Option<String>,
    /// Its title.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub title: Option<String>,
    /// The document's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub filename: Option<String>,
}

/// What the agent emitted for the app.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatDataPart {
    /// The name that the agent gave it.
    pub name: String,
    /// The data.
    pub data: Value,
}
