//! What Novu stores for one environment. Every look-up is by key, so that no request gets slower
//! as the store grows.

mod channel;
mod ledger;
mod opening;
mod thread;

use std::collections::{HashMap, HashSet};
use std::fmt;

pub(crate) use channel::{Edits, Files, LongText, Typing};
pub(crate) use ledger::{Happening, Ledger, TurnRef};
pub use opening::NewConversation;
use serde::Serialize;
use serde_json::{Value, json};
pub(crate) use thread::{Approval, Interaction, Stored, Thread, plain_text};

use crate::caller::Target;
use crate::json::Loose;
use crate::{ControlError, Conversation, DeliveryFailure};

/// What every emulator starts with.
pub(crate) mod seed {
    pub const APPLICATION_IDENTIFIER: &str = "emulator-app";
    pub const AGENT_ID: &str = "helpdesk";
    pub const CONVERSATION_ID: &str = "6710f3a2c4b5d6e7f8091a2b";
}

/// The settings in which one Novu differs from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Switches {
    /// Whether `Idempotency-Key` is honoured and echoed.
    pub idempotency: bool,
    /// Whether human requests are delivered, and tool approvals handled as such requests.
    pub human_interactions: bool,
    /// Whether the ingest route exists.
    pub ingest: bool,
    /// Whether the agent may post.
    pub agent_active: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { idempotency: false, human_interactions: false, ingest: true, agent_active: true }
    }
}

/// No conversation has the id that was asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownConversation(String);

impl UnknownConversation {
    pub(crate) fn new(id: &str) -> Self {
        Self(id.to_owned())
    }
}

impl fmt::Display for UnknownConversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the emulator has no conversation {:?}; use the seeded one or open one", self.0)
    }
}

impl std::error::Error for UnknownConversation {}

/// What the builder chose, to which a reset returns.
#[derive(Clone)]
pub(crate) struct Seed {
    pub switches: Switches,
    pub agent_id: String,
    pub bridge: Option<Target>,
}

#[derive(Default)]
pub(crate) struct Agent {
    /// The identifiers of the integrations that it is linked to.
    pub integrations: HashSet<String>,
    pub bridge: Option<Target>,
}

#[derive(Default)]
pub(crate) struct World {
    pub switches: Switches,
    pub agents: HashMap<String, Agent>,
    pub threads: HashMap<String, Thread>,
    pub ledger: Ledger,
    seeded_agent_id: String,
}

/// Letters and digits, in groups joined by one `-`, `_` or `.`.
pub(crate) fn is_agent_identifier(text: &str) -> bool {
    text.split(['-', '_', '.'])
        .all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

pub(crate) fn check_agent_identifier(text: &str) -> Result<(), ControlError> {
    let advice = || format!("{text:?} cannot name an agent; use letters and digits, joined by -, _ or .");
    is_agent_identifier(text).then_some(()).ok_or_else(|| ControlError::invalid(advice()))
}

pub(crate) fn integration_identifier(agent_id: &str, platform: &str) -> String {
    format!("{}-{agent_id}", platform.replace('_', "-"))
}

impl World {
    pub fn seeded(seed: &Seed) -> Self {
        let mut world =
            Self { switches: seed.switches, seeded_agent_id: seed.agent_id.clone(), ..Self::default() };
        world.seed_agent(&seed.agent_id, seed.bridge.clone());
        world.open(seed::CONVERSATION_ID, NewConversation::on("slack"));
        world
    }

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

    fn seed_agent(&mut self, identifier: &str, bridge: Option<Target>) {
        self.agents.insert(identifier.to_owned(), Agent { bridge, ..Agent::default() });
        self.link(identifier, "slack");
        self.link(identifier, "web_chat");
    }

    pub fn set_bridge(&mut self, agent_id: &str, bridge: Option<Target>) -> Result<(), ControlError> {
        self.agents.get_mut(agent_id).ok_or_else(|| ControlError::unknown_agent(agent_id))?.bridge = bridge;
        Ok(())
    }

    pub fn bridge_of(&self, agent_id: &str) -> Result<Target, DeliveryFailure> {
        if !self.switches.agent_active {
            return Err(DeliveryFailure::AgentInactive);
        }
        self.agents.get(agent_id).and_then(|agent| agent.bridge.clone()).ok_or(DeliveryFailure::NoBridge)
    }

    /// Returns the identifier of the agent's integration for `platform`.
    fn link(&mut self, agent_id: &str, platform: &str) -> String {
        let identifier = integration_identifier(agent_id, platform);
        self.agents.entry(agent_id.to_owned()).or_default().integrations.insert(identifier.clone());
        identifier
    }

    fn open(&mut self, id: &str, new: NewConversation) {
        let number = self.threads.len() + 1;
        let agent_id = new.agent_id.unwrap_or_else(|| self.seeded_agent_id.clone());
        let subscriber = new.subscriber.unwrap_or_else(|| {
            json!({"subscriberId": format!("subscriber-{number}"), "firstName": "Alex", "lastName": "Rivera"})
        });
        let conversation = Conversation {
            id: id.to_owned(),
            integration_identifier: self.link(&agent_id, &new.platform),
            agent_id,
            platform_thread_id: channel::thread_id(&new.platform, number),
            platform: new.platform,
            subscriber_id: subscriber["subscriberId"].string().unwrap_or_default(),
            metadata: new.metadata,
            ..Conversation::default()
        };
        let subscriber = if new.anonymous { Value::Null } else { subscriber };
        self.threads.insert(id.to_owned(), Thread::new(conversation, subscriber, json!(new.context)));
    }

    /// Opens one that needs no checking, and returns its id.
    pub fn open_conversation(&mut self, new: NewConversation) -> String {
        let id = format!("6710f3a3{:016x}", self.ledger.next_number());
        self.open(&id, new);
        id
    }

    pub fn check_and_open(&mut self, new: NewConversation) -> Result<String, ControlError> {
        if let Some(agent_id) = new.agent_id.as_ref().filter(|id| !self.agents.contains_key(*id)) {
            return Err(ControlError::unknown_agent(agent_id));
        }
        if new.subscriber.as_ref().is_some_and(|subscriber| subscriber["subscriberId"].non_blank().is_none())
        {
            return Err(ControlError::invalid("a subscriber must be an object with a subscriberId"));
        }
        if new.context.as_ref().is_some_and(|context| !context.is_object()) {
            return Err(ControlError::invalid("a context must be an object"));
        }
        Ok(self.open_conversation(new))
    }

    pub fn user_says(&mut self, id: &str, text: &str) -> Result<String, UnknownConversation> {
        let thread = self.threads.get_mut(id).ok_or_else(|| UnknownConversation::new(id))?;
        Ok(thread.user_writes(&mut self.ledger, text, Vec::new(), Vec::new()))
    }

    pub fn stop_turn(&mut self, turn_id: &str) -> bool {
        self.ledger.stop_turn(turn_id)
    }

    pub fn snapshot(&self, id: &str) -> Result<Conversation, UnknownConversation> {
        self.threads.get(id).map(Thread::snapshot).ok_or_else(|| UnknownConversation(id.to_owned()))
    }
}
