//! What Novu stores for one environment. Every look-up is by key, so that no request gets slower
//! as the store grows.

mod channel;
mod ledger;
mod thread;

use std::collections::{HashMap, HashSet};
use std::fmt;

pub(crate) use channel::{Edits, Files, LongText, Typing};
pub(crate) use ledger::Ledger;
use serde::Serialize;
pub(crate) use thread::Thread;

use crate::{Conversation, Message, Sender, Status};

/// What every emulator starts with.
pub(crate) mod seed {
    pub const APPLICATION_IDENTIFIER: &str = "emulator-app";
    pub const AGENT_ID: &str = "helpdesk";
    pub const SLACK_INTEGRATION: &str = "slack-helpdesk";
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

impl fmt::Display for UnknownConversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the emulator has no conversation {:?}; use the seeded one or open one", self.0)
    }
}

impl std::error::Error for UnknownConversation {}

#[derive(Default)]
pub(crate) struct Agent {
    /// The identifiers of the integrations that it is linked to.
    pub integrations: HashSet<String>,
}

#[derive(Default)]
pub(crate) struct World {
    pub switches: Switches,
    pub agents: HashMap<String, Agent>,
    pub threads: HashMap<String, Thread>,
    pub ledger: Ledger,
}

impl World {
    pub fn seeded(switches: Switches) -> Self {
        let mut world = Self { switches, ..Self::default() };
        world.link(seed::AGENT_ID, "web_chat");
        world.open(seed::CONVERSATION_ID, seed::AGENT_ID, "slack");
        world
    }

    /// Returns the identifier of the agent's integration for `platform`.
    fn link(&mut self, agent_id: &str, platform: &str) -> String {
        let identifier = format!("{}-{agent_id}", platform.replace('_', "-"));
        self.agents.entry(agent_id.to_owned()).or_default().integrations.insert(identifier.clone());
        identifier
    }

    fn open(&mut self, id: &str, agent_id: &str, platform: &str) {
        let number = self.threads.len() + 1;
        let conversation = Conversation {
            id: id.to_owned(),
            agent_id: agent_id.to_owned(),
            integration_identifier: self.link(agent_id, platform),
            platform: platform.to_owned(),
            platform_thread_id: channel::thread_id(platform, number),
            subscriber_id: format!("subscriber-{number}"),
            ..Conversation::default()
        };
        self.threads.insert(id.to_owned(), Thread::new(conversation));
    }

    pub fn open_conversation(&mut self, platform: &str) -> String {
        let id = format!("6710f3a3{:016x}", self.ledger.next_number());
        self.open(&id, seed::AGENT_ID, platform);
        id
    }

    pub fn user_says(&mut self, id: &str, text: &str) -> Result<String, UnknownConversation> {
        let thread = self.threads.get_mut(id).ok_or_else(|| UnknownConversation(id.to_owned()))?;
        let message = Message {
            id: thread.message_id(self.ledger.next_number()),
            sender: Sender::User,
            markdown: Some(text.to_owned()),
            ..Message::default()
        };
        let message_id = message.id.clone();
        if thread.conversation.platform == "web_chat" {
            // These ids share a namespace with the ones that an agent chooses.
            self.ledger.claim(&message_id, id);
        }
        thread.conversation.status = Status::Active;
        thread.record_message(&message);
        thread.show(message);
        Ok(message_id)
    }

    pub fn stop_turn(&mut self, turn_id: &str) -> bool {
        self.ledger.stop_turn(turn_id)
    }

    pub fn snapshot(&self, id: &str) -> Result<Conversation, UnknownConversation> {
        self.threads.get(id).map(Thread::snapshot).ok_or_else(|| UnknownConversation(id.to_owned()))
    }
}
