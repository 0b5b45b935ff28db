//! What a test tells a managed agent to do.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::Value;

/// One step of a managed agent's turn. In JSON, `type` names the variant:
/// `{"type": "stream", "chunks": ["Hel", "lo"]}`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Step {
    /// Posts a message.
    Say {
        /// Its markdown.
        text: String,
    },
    /// Posts the first chunk and edits the others in, or posts the whole where edits do not work.
    /// Web chat gets each chunk as a live delta, and then the whole.
    Stream {
        /// The pieces of the text.
        chunks: Vec<String>,
    },
    /// Uses a tool that needs no approval.
    UseTool {
        /// The tool.
        name: String,
        /// Its input.
        #[serde(default)]
        input: Value,
        /// Its result.
        #[serde(default)]
        output: Value,
    },
    /// Asks for leave to use a tool, and pauses. An approval uses it and goes on; a denial ends
    /// the turn.
    AskApproval {
        /// The tool.
        name: String,
        /// Its input.
        #[serde(default)]
        input: Value,
        /// Its result.
        #[serde(default)]
        output: Value,
        /// What to say after a denial.
        if_denied: Option<String>,
    },
    /// Asks the subscriber to connect an MCP server that is enabled for the agent, and pauses until
    /// they open the link. It does nothing once they are connected.
    ConnectMcp {
        /// The server's id in Novu's catalog.
        mcp_id: String,
    },
    /// Resolves the conversation.
    Resolve {
        /// The summary.
        summary: Option<String>,
    },
    /// Ends the turn with a run error.
    Fail {
        /// The error's text.
        message: String,
    },
}

/// A script that waits for the user. Its first step is the one that paused it.
pub(crate) struct Paused {
    /// The id of the approval, or of the connection request.
    pub request_id: String,
    pub steps: VecDeque<Step>,
}

impl Paused {
    pub fn awaits_connection(&self, id: &str) -> Option<&str> {
        let awaits = matches!(self.steps.front(), Some(Step::ConnectMcp { mcp_id }) if mcp_id == id);
        awaits.then_some(&self.request_id)
    }
}
