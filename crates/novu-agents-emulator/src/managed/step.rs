//! What a test tells a managed agent to do.

use serde::Deserialize;
use serde_json::Value;

use crate::ControlError;
use crate::world::World;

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

pub(crate) fn queue_script(world: &mut World, agent_id: &str, steps: Vec<Step>) -> Result<(), ControlError> {
    let agent = world.agents.get_mut(agent_id).ok_or_else(|| ControlError::unknown_agent(agent_id))?;
    let managed = agent.managed.as_mut().ok_or_else(|| {
        ControlError::impossible(format!(
            "{agent_id} plays no script; create an agent with runtime \"managed\""
        ))
    })?;
    for step in &steps {
        if let Step::ConnectMcp { mcp_id } = step
            && managed.mcp_server(mcp_id).is_none()
        {
            return Err(ControlError::impossible(format!(
                "enable the MCP server {mcp_id:?} for {agent_id} first"
            )));
        }
    }
    agent.scripts.push_back(steps);
    Ok(())
}
