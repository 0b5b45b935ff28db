//! What a test can see of a conversation.

use serde::Serialize;
use serde_json::{Map, Value};

/// A conversation at one moment.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Conversation {
    /// The database id, which requests give as `conversationId`.
    pub id: String,
    /// The agent that owns it.
    pub agent_id: String,
    /// The integration that it came through.
    pub integration_identifier: String,
    /// `slack`, `web_chat` and so on.
    pub platform: String,
    /// The platform's name for the thread.
    pub platform_thread_id: String,
    /// The user in it.
    pub subscriber_id: String,
    /// Whether it is open.
    pub status: Status,
    /// What the user sees now, oldest first: edits are applied, and deleted messages are gone.
    pub messages: Vec<Message>,
    /// The typing status. It is empty on a channel that shows an indicator with no text.
    pub typing: Option<String>,
    /// The latest plan card, on a channel that has them.
    pub plan: Option<Plan>,
    /// The metadata.
    pub metadata: Map<String, Value>,
    /// Each workflow run that it started.
    pub triggers: Vec<Trigger>,
    /// Each request to a person that was delivered.
    pub human_requests: Vec<HumanRequest>,
    /// What Novu recorded, in order.
    pub history: Vec<Activity>,
    /// How many conversations Novu's plan counts it as. A post after a resolve adds one.
    pub counted_as: u32,
    /// What was answered with 200 and yet not done, and why. Novu itself does not tell.
    pub dropped: Vec<String>,
}

/// Whether a conversation is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Status {
    /// Open.
    #[default]
    Active,
    /// Closed by the agent, until the user writes again.
    Resolved,
}

/// Who wrote a message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Sender {
    /// The agent, or Novu on its behalf.
    #[default]
    Agent,
    /// The person.
    User,
}

/// A message on the platform.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Message {
    /// The platform's id, which the reply route returns.
    pub id: String,
    /// The `messageId` of the ingest event that posted it.
    pub client_id: Option<String>,
    /// Who wrote it.
    pub sender: Sender,
    /// Its text, unless it is a card.
    pub markdown: Option<String>,
    /// Its card, as sent.
    pub card: Option<Value>,
    /// The files that the channel delivered.
    pub files: Vec<Attachment>,
    /// The agent's reactions to it, by emoji name.
    pub reactions: Vec<String>,
    /// How many times it was edited.
    pub edits: u32,
    /// The id of the message that it quotes, on a channel that shows quotes.
    pub quotes: Option<String>,
}

/// A file on a message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attachment {
    /// Its name.
    pub filename: String,
    /// Its media type, if one was sent.
    pub mime_type: Option<String>,
    /// Its size in bytes, if it was sent inline.
    pub size: Option<usize>,
    /// Its address, if the agent sent it by URL, which the emulator never fetches. A user's file has its first link.
    pub url: Option<String>,
}

/// The card that lists the tools that an agent is using.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Whether its run has ended.
    pub status: PlanStatus,
    /// One step for each tool call.
    pub steps: Vec<PlanStep>,
}

/// How far a plan card is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PlanStatus {
    /// It still shows work in progress.
    #[default]
    Running,
    /// A `run-finish` closed it.
    Finished,
    /// A `run-error` closed it.
    Failed,
}

/// A tool call on a plan card.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlanStep {
    /// The call's id.
    pub tool_call_id: String,
    /// The tool.
    pub name: String,
    /// Its input, once that is complete.
    pub input: Option<Value>,
}

/// A workflow run.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Trigger {
    /// The workflow.
    pub workflow_id: String,
    /// The recipients as sent, or else the conversation's subscriber.
    pub to: Value,
    /// The payload, `{}` by default.
    pub payload: Value,
}

/// A question or notice for a person.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HumanRequest {
    /// The signal's `requestId`, or a tool approval's `approvalId`.
    pub request_id: String,
    /// `ask`, `approve`, `choose` or `tell`.
    pub kind: String,
    /// The subscribers who may answer.
    pub to: Vec<String>,
    /// Who asks.
    pub from: Option<String>,
    /// How long it stays open.
    pub ttl_seconds: u64,
    /// The message that shows it. Web chat gets a tool approval as an event, with no message.
    pub message_id: Option<String>,
}

/// An entry of a conversation's history.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Activity {
    /// When it was recorded, in ISO 8601.
    pub created_at: String,
    /// What happened.
    #[serde(flatten)]
    pub kind: ActivityKind,
}

/// What an entry of the history says. Members are named as on the reply route, and each
/// `message_id` is the platform's.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the members are the wire's own")]
pub enum ActivityKind {
    /// A message, as first written.
    #[non_exhaustive]
    Message { message_id: String, sender: Sender, markdown: Option<String>, card: Option<Value> },
    /// New content for a message.
    #[non_exhaustive]
    Edit { message_id: String, markdown: Option<String>, card: Option<Value> },
    /// A message was deleted.
    #[non_exhaustive]
    Delete { message_id: String },
    /// One `set`, `delete` or `clear`.
    #[non_exhaustive]
    Metadata { action: String, key: Option<String>, value: Option<Value> },
    /// A workflow was started.
    Trigger(Trigger),
    /// The agent asked for leave to use a tool.
    #[non_exhaustive]
    ToolApprovalRequest { approval_id: String, tool_call_id: String, name: String, input: Option<Value> },
    /// A tool's result.
    #[non_exhaustive]
    ToolResult { tool_call_id: String, tool_name: Option<String>, output: Value, preview: Option<String> },
    /// The agent closed the conversation.
    #[non_exhaustive]
    Resolve { summary: Option<String> },
    /// A run began.
    #[non_exhaustive]
    RunStart { run_id: String },
    /// A run ended or paused.
    #[non_exhaustive]
    RunFinish { run_id: String, outcome: Option<String> },
    /// A run failed.
    #[non_exhaustive]
    RunError { run_id: String, message: Option<String>, code: Option<String> },
    /// The user approved or denied a tool call. It is `automatic` when a new message superseded it.
    #[non_exhaustive]
    ToolApprovalDecision { approval_id: String, name: String, approved: bool, automatic: bool },
    /// A person answered a request.
    #[non_exhaustive]
    HumanResponse {
        request_id: String,
        interaction_id: String,
        kind: String,
        title: String,
        status: String,
        text: Option<String>,
        option_id: Option<String>,
    },
    /// The user clicked a button or picked an option.
    #[non_exhaustive]
    Action { action_id: String, value: Option<String> },
    /// The user added or removed a reaction.
    #[non_exhaustive]
    Reaction { message_id: String, emoji: String, added: bool },
    /// A managed agent asked the user to connect an MCP server.
    #[non_exhaustive]
    McpConnectionRequest { action_id: String, mcp_id: String, authorize_url: String },
    /// The user opened that link. `status` is `connected` or `failed`.
    #[non_exhaustive]
    McpConnectionResult { action_id: String, mcp_id: String, status: String, message: Option<String> },
    /// An event of the agent's own.
    #[non_exhaustive]
    Custom { name: String, data: Value },
}
