//! Adding agents and integrations, linking them, and finding the agent that answers.

use super::World;
use super::directory::{
    Agent, Integration, Link, PROVIDERS, RowMeta, check_agent_identifier, integration_identifier,
};
use crate::bridge::{DeliveryFailure, Target};
use crate::error::ControlError;
use crate::json::timestamp;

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
        let agent = Agent::new(RowMeta::new(&mut self.ledger), identifier, "open");
        self.agents.insert(identifier.to_owned(), Agent { bridge, ..agent });
        self.link_platform(identifier, "slack");
        self.link_platform(identifier, "web_chat");
    }

    /// Gives one agent's conversations to another, and says whether there were any.
    pub fn hand_over(&mut self, from: &str, to: &str) -> bool {
        let own = self.threads.values().filter(|thread| thread.conversation.agent_id == from);
        let own = Vec::from_iter(
            own.map(|thread| (thread.conversation.id.clone(), thread.conversation.platform.clone())),
        );
        for (id, platform) in &own {
            let integration_id = self.link_platform(to, platform);
            let Some(thread) = self.threads.get_mut(id) else { continue };
            thread.conversation.agent_id = to.to_owned();
            thread.conversation.integration_identifier =
                self.integrations[&integration_id].identifier.clone();
            (thread.agent_row_id, thread.integration_id) = (self.agents[to].meta.id.clone(), integration_id);
        }
        !own.is_empty()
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
        let integration = Integration::new(RowMeta::new(&mut self.ledger), identifier, provider_id, channel);
        let id = integration.meta.id.clone();
        self.integrations.insert(id.clone(), integration);
        id
    }

    pub fn add_link(&mut self, agent_id: &str, integration_id: &str) {
        if let Some(agent) = self.agents.get_mut(agent_id) {
            let meta = RowMeta::new(&mut self.ledger);
            agent.links.push(Link { meta, integration_id: integration_id.to_owned(), connected_at: None });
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
        let existing = self.integration_named(&identifier).map(|integration| integration.meta.id.clone());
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
    pub fn answering_agent(&self, conversation_id: &str) -> Result<&Agent, DeliveryFailure> {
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
    pub fn refuses_anonymous_user(&self, conversation_id: &str) -> bool {
        self.threads[conversation_id].subscriber.is_null()
            && self
                .answering_agent(conversation_id)
                .is_ok_and(|agent| agent.subscriber_access() == "restricted")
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
