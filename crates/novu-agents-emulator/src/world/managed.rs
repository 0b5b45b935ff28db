//! A managed agent's configuration, and its subscribers' connections.

use std::collections::HashMap;

use serde_json::Value;

use super::Ledger;

/// An agent's configuration at its AI provider.
pub(crate) struct Managed {
    pub integration_id: String,
    pub external_agent_id: String,
    pub external_environment_id: String,
    pub model: String,
    pub system_prompt: String,
    pub tools: Vec<String>,
    pub skills: Vec<Value>,
    pub mcp_servers: Vec<McpServer>,
}

/// An MCP server that is enabled for an agent.
pub(crate) struct McpServer {
    pub id: String,
    pub mcp_id: String,
    /// By subscriber.
    pub connections: HashMap<String, Connection>,
}

/// A subscriber's authorisation of an MCP server.
pub(crate) struct Connection {
    pub id: String,
    /// The secret part of its link.
    pub token: String,
    pub connected_at: Option<String>,
    /// What went wrong, and when.
    pub error: Option<(String, String)>,
}

impl Managed {
    pub fn mcp_server(&mut self, mcp_id: &str) -> Option<&mut McpServer> {
        self.mcp_servers.iter_mut().find(|server| server.mcp_id == mcp_id)
    }

    pub fn enable(&mut self, ledger: &mut Ledger, mcp_id: &str) {
        if self.mcp_server(mcp_id).is_none() {
            let (id, mcp_id) = (ledger.next_row_id(), mcp_id.to_owned());
            self.mcp_servers.push(McpServer { id, mcp_id, connections: HashMap::new() });
        }
    }
}

impl McpServer {
    /// The subscriber's connection, which starts out waiting for them.
    pub fn connection(&mut self, ledger: &mut Ledger, subscriber_id: &str) -> &Connection {
        self.connections.entry(subscriber_id.to_owned()).or_insert_with(|| Connection {
            id: ledger.next_row_id(),
            token: uuid::Uuid::new_v4().simple().to_string(),
            connected_at: None,
            error: None,
        })
    }
}

impl Connection {
    pub fn authorize_url(&self, api_url: &str) -> String {
        format!("{api_url}/_oauth/{}", self.token)
    }
}
