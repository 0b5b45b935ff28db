//! What a run makes on the server, and removes at its end.

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use novu_agents::{AgentRecord, BridgeUpdate, ErrorKind, NewAgent};
use serde_json::json;
use uuid::Uuid;

use super::Novu;
use crate::facts::Skipped;

/// The API paths to delete. Each is noted before it is made, since a lost response may have made it.
pub(super) struct Scratch(Mutex<Option<Vec<String>>>);

impl Scratch {
    pub fn new() -> Self {
        Self(Mutex::new(Some(Vec::new())))
    }

    fn note(&self, path: String) -> Result<()> {
        let mut paths = self.0.lock().expect("no holder panics");
        paths.as_mut().context(Skipped("the run was interrupted"))?.push(path);
        Ok(())
    }
}

pub(crate) fn random_name() -> String {
    format!("contract-{}", &Uuid::new_v4().simple().to_string()[..12])
}

impl Novu {
    /// Makes the scratch agent, links it to web chat, and points it at our bridge.
    pub async fn set_up(&self) -> Result<()> {
        let agents = self.client.agents();
        self.create_agent(&self.agent_id).await?;
        agents.link_provider(&self.agent_id, "novu-web-chat").await?;
        let bridge = BridgeUpdate::new().with_bridge_url(&self.endpoint.url);
        agents.set_bridge(&self.agent_id, bridge).await.context(
            "Novu refused the bridge. Start it with NOVU_SAFE_OUTBOUND_ALLOW=127.0.0.1, or open a tunnel and \
             set NOVU_CONTRACT_BRIDGE_URL and NOVU_CONTRACT_BRIDGE_PORT",
        )?;
        let first_message = async { self.conversation().await?.say("Hello").await?.end().await };
        first_message.await.context(
            "web chat does not work. A self-hosted Novu needs IS_AGENT_WEB_CHAT_ENABLED=true and must reach \
             the bridge, and NOVU_SOCKET_URL must name its socket server",
        )
    }

    /// Removes all that the run made, and names what it could not.
    pub async fn clean_up(&self) -> Result<()> {
        let paths = self.scratch.0.lock().expect("no holder panics").take().unwrap_or_default();
        let mut left = String::new();
        for path in paths {
            match self.client.raw_request("DELETE", &path, None).await {
                Err(error) if error.kind() != ErrorKind::NotFound => left += &format!("\n  {path}: {error}"),
                _ => {}
            }
        }
        ensure!(left.is_empty(), "these are still on the server; delete them in Novu's dashboard:{left}");
        Ok(())
    }

    /// Has the end of the run delete this agent, if it then exists.
    pub(crate) fn note_agent(&self, identifier: &str) -> Result<()> {
        self.scratch.note(format!("/v1/agents/{identifier}"))
    }

    pub(crate) async fn create_agent(&self, identifier: &str) -> Result<AgentRecord> {
        self.note_agent(identifier)?;
        let agent = self.client.agents().create(NewAgent::new("Contract test", identifier)).await?;
        if agent.identifier != identifier {
            self.note_agent(&agent.identifier)?;
        }
        Ok(agent)
    }

    /// The id of a subscriber, whom signing in will create.
    pub(crate) fn new_subscriber(&self) -> Result<String> {
        let id = random_name();
        self.scratch.note(format!("/v2/subscribers/{id}"))?;
        Ok(id)
    }

    /// The id of a workflow that writes only to its subscriber's inbox.
    pub(crate) async fn create_workflow(&self) -> Result<String> {
        let id = random_name();
        if !self.settings.is_emulator {
            self.scratch.note(format!("/v2/workflows/{id}"))?;
            let step = json!({ "name": "Note", "type": "in_app", "controlValues": { "body": "A note" } });
            let workflow = json!({ "name": id, "workflowId": id, "active": true, "steps": [step] });
            self.client.raw_request("POST", "/v2/workflows", Some(workflow)).await?;
        }
        Ok(id)
    }
}
