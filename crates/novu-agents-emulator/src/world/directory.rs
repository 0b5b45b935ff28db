//! The agents of an environment, its integrations, and the links between them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde_json::{Value, json};

use super::{Ledger, World};
use crate::caller::Target;
use crate::json::timestamp;
use crate::managed::Managed;
use crate::{ControlError, DeliveryFailure, Step};

pub(crate) const WEB_CHAT_PROVIDER: &str = "novu-web-chat";
pub(crate) const EMAIL_PROVIDER: &str = "novu-email-agent";
pub(crate) const DEMO_PROVIDER: &str = "novu-anthropic";

/// The platforms whose provider has another name.
const PROVIDERS: [(&str, &str); 4] = [
    ("teams", "msteams"),
    ("whatsapp", "whatsapp-business"),
    ("email", EMAIL_PROVIDER),
    ("web_chat", WEB_CHAT_PROVIDER),
];

/// What every row of Novu's database has.
#[derive(Clone)]
pub(crate) struct Stamp {
    pub id: String,
    pub created_at: String,
    pub updated_at: String,
}

impl Stamp {
    pub fn new(ledger: &mut Ledger) -> Self {
        let now = timestamp();
        Self { id: ledger.next_row_id(), created_at: now.clone(), updated_at: now }
    }

    pub fn touch(&mut self) {
        self.updated_at = timestamp();
    }
}

pub(crate) struct Agent {
    pub stamp: Stamp,
    /// What an update can change, as the API writes it: `name`, `active`, `behavior` and so on.
    pub settings: Value,
    pub links: Vec<Link>,
    /// The bridge that a test gave it, in place of its `bridgeUrl`.
    pub bridge: Option<Target>,
    pub managed: Option<Managed>,
    /// The turns that a managed agent has yet to play.
    pub scripts: VecDeque<Vec<Step>>,
}

impl Agent {
    pub fn new(stamp: Stamp, name: &str, subscriber_access: &str) -> Self {
        let behavior = json!({"subscriberAccess": subscriber_access, "replyPolicy": "smart"});
        let settings = json!({"name": name, "active": true, "behavior": behavior});
        Self { stamp, settings, links: Vec::new(), bridge: None, managed: None, scripts: VecDeque::new() }
    }

    pub fn is_active(&self) -> bool {
        self.settings["active"] == true
    }

    pub fn subscriber_access(&self) -> &Value {
        &self.settings["behavior"]["subscriberAccess"]
    }

    pub fn link_to(&self, integration_id: &str) -> Option<&Link> {
        self.links.iter().find(|link| link.integration_id == integration_id)
    }

    pub fn target(&self) -> Result<Target, DeliveryFailure> {
        let at = |url: &str| Target::url(url).map_err(|reason| DeliveryFailure::Blocked { reason });
        let settings = &self.settings;
        match (
            settings["devBridgeUrl"].as_str().filter(|_| settings["devBridgeActive"] == true),
            &self.bridge,
        ) {
            (Some(url), _) => at(url),
            (None, Some(target)) => Ok(target.clone()),
            (None, None) => settings["bridgeUrl"].as_str().map_or(Err(DeliveryFailure::NoBridge), at),
        }
    }
}

pub(crate) struct Link {
    pub stamp: Stamp,
    pub integration_id: String,
    pub connected_at: Option<String>,
}

pub(crate) struct Integration {
    pub stamp: Stamp,
    pub identifier: String,
    pub name: String,
    pub provider_id: String,
    /// None for a connector, whose kind is `agent`.
    pub channel: Option<String>,
    pub active: bool,
    pub credentials: Value,
    /// At a connector's provider: the id and the newest version of each skill, by title.
    pub skills: HashMap<String, (String, u64)>,
}

impl Integration {
    pub fn new(stamp: Stamp, identifier: &str, provider_id: &str, channel: Option<&str>) -> Self {
        Self {
            stamp,
            identifier: identifier.to_owned(),
            name: identifier.to_owned(),
            provider_id: provider_id.to_owned(),
            channel: channel.map(str::to_owned),
            active: true,
            credentials: json!({}),
            skills: HashMap::new(),
        }
    }

    pub fn platform(&self) -> &str {
        let known = PROVIDERS.iter().find(|(_, provider)| *provider == self.provider_id);
        known.map_or(&self.provider_id, |(platform, _)| platform)
    }
}

/// By database id, and so from oldest to newest.
pub(crate) type Integrations = BTreeMap<String, Integration>;

/// Letters and digits, in groups joined by one `-`, `_` or `.`.
pub(crate) fn is_agent_identifier(text: &str) -> bool {
    let is_group = |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split(['-', '_', '.']).all(is_group)
}

pub(crate) fn check_agent_identifier(text: &str) -> Result<(), ControlError> {
    let advice = || format!("{text:?} cannot name an agent; use letters and digits, joined by -, _ or .");
    is_agent_identifier(text).then_some(()).ok_or_else(|| ControlError::invalid(advice()))
}

pub(crate) fn integration_identifier(agent_id: &str, platform: &str) -> String {
    format!("{}-{agent_id}", platform.replace('_', "-"))
}

impl World {
    pub fn add_agent(&mut self, identifier: &str, bridge: Option<Target>) -> Result<(), ControlError> {
        check_agent_identifier(identifier)?;
        if self.agents.contains_key(identifier) {
            return Err(ControlError::impossible(format!(
                "the emulator has an agent {identifier:?} already"
            )));
        }
        self.seed_agent(identifier, bridge);
        Ok(())
    }

    pub(super) fn seed_agent(&mut self, identifier: &str, bridge: Option<Target>) {
        let agent = Agent::new(Stamp::new(&mut self.ledger), identifier, "open");
        self.agents.insert(identifier.to_owned(), Agent { bridge, ..agent });
        self.link_platform(identifier, "slack");
        self.link_platform(identifier, "web_chat");
    }

    pub fn set_bridge(&mut self, agent_id: &str, bridge: Option<Target>) -> Result<(), ControlError> {
        self.agents.get_mut(agent_id).ok_or_else(|| ControlError::unknown_agent(agent_id))?.bridge = bridge;
        Ok(())
    }

    pub fn integration_named(&self, identifier: &str) -> Option<&Integration> {
        self.integrations.values().find(|integration| integration.identifier == identifier)
    }

    /// Returns its database id.
    pub fn add_integration(&mut self, identifier: &str, provider_id: &str, channel: Option<&str>) -> String {
        let integration = Integration::new(Stamp::new(&mut self.ledger), identifier, provider_id, channel);
        let id = integration.stamp.id.clone();
        self.integrations.insert(id.clone(), integration);
        id
    }

    pub fn add_link(&mut self, agent_id: &str, integration_id: &str) {
        if let Some(agent) = self.agents.get_mut(agent_id) {
            let stamp = Stamp::new(&mut self.ledger);
            agent.links.push(Link { stamp, integration_id: integration_id.to_owned(), connected_at: None });
        }
    }

    /// The database id of the agent's integration for `platform`, made and linked if need be.
    pub fn link_platform(&mut self, agent_id: &str, platform: &str) -> String {
        let mut links = self.agents.get(agent_id).into_iter().flat_map(|agent| &agent.links);
        if let Some(link) = links.find(|link| self.integrations[&link.integration_id].platform() == platform)
        {
            return link.integration_id.clone();
        }
        let identifier = integration_identifier(agent_id, platform);
        let existing = self.integration_named(&identifier).map(|integration| integration.stamp.id.clone());
        let id = existing.unwrap_or_else(|| {
            let provider =
                PROVIDERS.iter().find(|(name, _)| *name == platform).map_or(platform, |(_, id)| id);
            self.add_integration(
                &identifier,
                provider,
                Some(if platform == "email" { "email" } else { "chat" }),
            )
        });
        self.add_link(agent_id, &id);
        id
    }

    /// The agent that answers in a conversation, or why Novu tells it nothing.
    pub fn listener(&self, conversation_id: &str) -> Result<&Agent, DeliveryFailure> {
        let blocked = |reason: &str| DeliveryFailure::Blocked { reason: reason.to_owned() };
        let thread = &self.threads[conversation_id];
        let agent = self.agents.get(&thread.conversation.agent_id);
        let agent = agent.ok_or_else(|| blocked("the conversation's agent has been deleted"))?;
        if !self.switches.agent_active || !agent.is_active() {
            return Err(DeliveryFailure::AgentInactive);
        }
        if agent.link_to(&thread.integration_id).is_none() {
            return Err(blocked("the agent is no longer linked to this conversation's integration"));
        }
        Ok(agent)
    }

    /// Whether the user is linked to no subscriber, and the agent is restricted to those who are.
    pub fn turns_away(&self, conversation_id: &str) -> bool {
        self.threads[conversation_id].subscriber.is_null()
            && self.listener(conversation_id).is_ok_and(|agent| agent.subscriber_access() == "restricted")
    }

    /// The first message that comes through a link marks it as connected.
    pub fn note_inbound(&mut self, conversation_id: &str) {
        let thread = &self.threads[conversation_id];
        let mut links =
            self.agents.get_mut(&thread.conversation.agent_id).into_iter().flat_map(|agent| &mut agent.links);
        if let Some(link) = links.find(|link| link.integration_id == thread.integration_id) {
            link.connected_at.get_or_insert_with(timestamp);
        }
    }
}
