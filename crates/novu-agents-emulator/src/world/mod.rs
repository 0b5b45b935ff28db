//! What Novu stores for one environment. Conversations and messages are found by key, so that no
//! request gets slower as they pile up.

mod agents;
mod card_controls;
mod card_layout;
mod channel;
mod directory;
mod ledger;
mod managed;
mod new_conversation;
mod raw_rows;
mod script;
mod switches;
mod thread;

use std::collections::HashMap;
use std::time::Instant;

pub(crate) use card_controls::{controls, label_of};
pub(crate) use card_layout::CardLayout;
pub(crate) use channel::{Edits, Files, LongText, Typing};
pub(crate) use directory::{
    Agent, DEMO_PROVIDER, EMAIL_PROVIDER, Integration, Integrations, Link, RowMeta, WEB_CHAT_PROVIDER,
    check_agent_identifier, integration_identifier, is_agent_identifier,
};
pub(crate) use ledger::{Ledger, TurnEvent, TurnRef};
pub(crate) use managed::{Managed, McpServer};
pub use new_conversation::NewConversation;
pub(crate) use raw_rows::{HISTORY_ENTRIES, RawRow, RawRows};
pub(crate) use script::Paused;
pub use script::Step;
use serde_json::{Value, json};
pub(crate) use switches::Overrides;
pub use switches::Switches;
pub(crate) use thread::{Approval, Interaction, Stored, Thread};

use crate::bridge::Target;
use crate::chat::WebChat;
use crate::error::{ControlError, UnknownConversation};
use crate::json::LooseJson;
use crate::snapshot::Conversation;

/// How the id of each conversation but the seeded one begins.
const ID_PREFIX: &str = "6710f3a3";

/// What every emulator starts with.
pub(crate) mod seed {
    pub const APPLICATION_IDENTIFIER: &str = "emulator-app";
    pub const AGENT_ID: &str = "helpdesk";
    pub const CONVERSATION_ID: &str = "6710f3a2c4b5d6e7f8091a2b";
}

/// What the builder chose, to which a reset returns.
pub(crate) struct Seed {
    pub switches: Switches,
    pub overrides: Overrides,
    pub agent_id: String,
    pub agent: SeededAgent,
    pub bridge: Option<Target>,
}

/// Where the seeded agent's identifier came from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SeededAgent {
    Named,
    Discovered,
    MadeUp,
}

#[derive(Default)]
pub(crate) struct World {
    pub switches: Switches,
    pub overrides: Overrides,
    /// By identifier.
    pub agents: HashMap<String, Agent>,
    pub integrations: Integrations,
    pub threads: HashMap<String, Thread>,
    /// From oldest to newest, which is also their order as text unless a test chose some.
    pub thread_ids: Vec<String>,
    /// The latest filtered count of conversations, and what it holds for.
    pub last_count: (String, usize),
    pub ledger: Ledger,
    pub chat: WebChat,
    seeded_agent_id: String,
    /// How many conversations there have been, deleted ones included.
    opened: usize,
}

impl World {
    pub fn seeded(seed: &Seed) -> Self {
        let mut world = Self {
            switches: seed.overrides.apply(seed.switches),
            overrides: seed.overrides,
            seeded_agent_id: seed.agent_id.clone(),
            ..Self::default()
        };
        world.add_integration(DEMO_PROVIDER, DEMO_PROVIDER, None);
        world.seed_agent(&seed.agent_id, seed.bridge.clone());
        world.open(seed::CONVERSATION_ID, NewConversation::on("slack"));
        world
    }

    pub fn switch(&mut self, switches: Switches, overrides: Overrides) {
        self.overrides = Overrides {
            ingest: overrides.ingest.or(self.overrides.ingest),
            community_edition: overrides.community_edition.or(self.overrides.community_edition),
        };
        self.switches = self.overrides.apply(switches);
    }

    /// The conversation with this [`Thread::identifier`], which holds the end of its id.
    pub fn thread_named(&self, identifier: &str) -> Option<&Thread> {
        let id = format!("{ID_PREFIX}0000{}", identifier.strip_prefix("conv_")?);
        // The seeded one, and any with a chosen id, start in another way.
        self.threads
            .get(&id)
            .or_else(|| self.threads.values().find(|thread| thread.identifier() == identifier))
    }

    /// False once its agent is deleted, even if another has taken the identifier.
    pub fn has_agent_of(&self, thread: &Thread) -> bool {
        self.agents
            .get(&thread.conversation.agent_id)
            .is_some_and(|agent| agent.meta.id == thread.agent_row_id)
    }

    fn open(&mut self, id: &str, new: NewConversation) {
        self.opened += 1;
        let number = self.opened;
        let agent_id = new.agent_id.unwrap_or_else(|| self.seeded_agent_id.clone());
        let subscriber = new.subscriber.unwrap_or_else(|| {
            json!({"subscriberId": format!("subscriber-{number}"), "firstName": "Alex", "lastName": "Rivera"})
        });
        let integration_id = self.link_platform(&agent_id, &new.platform);
        let agent_row_id = self.agents.get(&agent_id).map(|agent| agent.meta.id.clone()).unwrap_or_default();
        let conversation = Conversation {
            id: id.to_owned(),
            integration_identifier: self.integrations[&integration_id].identifier.clone(),
            agent_id,
            platform_thread_id: channel::thread_id(&new.platform, number),
            platform: new.platform,
            subscriber_id: subscriber["subscriberId"].string().unwrap_or_default(),
            metadata: new.metadata,
            ..Conversation::default()
        };
        let subscriber = if new.anonymous { Value::Null } else { subscriber };
        let mut thread = Thread::new(conversation, subscriber, json!(new.context));
        (thread.agent_row_id, thread.integration_id) = (agent_row_id, integration_id);
        if thread.conversation.platform == "web_chat" && !new.anonymous {
            thread.feed = Some(self.chat.open_feed(
                &thread.conversation,
                thread.identifier(),
                &thread.context,
                self.switches.release,
            ));
        }
        self.threads.insert(id.to_owned(), thread);
        self.thread_ids.push(id.to_owned());
    }

    /// Opens one that needs no checking, and returns its id.
    pub fn open_conversation(&mut self, mut new: NewConversation) -> String {
        let id = new.id.take().unwrap_or_else(|| format!("{ID_PREFIX}{:016x}", self.ledger.next_number()));
        self.open(&id, new);
        id
    }

    pub fn check_and_open(&mut self, new: NewConversation) -> Result<String, ControlError> {
        let agent_id = new.agent_id.as_ref().unwrap_or(&self.seeded_agent_id);
        if !self.agents.contains_key(agent_id) {
            return Err(ControlError::unknown_agent(agent_id));
        }
        if new.subscriber.as_ref().is_some_and(|subscriber| subscriber["subscriberId"].non_blank().is_none())
        {
            return Err(ControlError::invalid("a subscriber must be an object with a subscriberId"));
        }
        if new.context.as_ref().is_some_and(|context| !context.is_object()) {
            return Err(ControlError::invalid("a context must be an object"));
        }
        let is_id =
            |id: &String| id.len() == 24 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if new.id.as_ref().is_some_and(|id| !is_id(id) || self.threads.contains_key(id)) {
            return Err(ControlError::invalid(
                "a conversation's id must be 24 hexadecimal digits in lower case, which no other has",
            ));
        }
        Ok(self.open_conversation(new))
    }

    pub fn delete_conversation(&mut self, id: &str) {
        self.threads.remove(id);
        self.thread_ids.retain(|other| other != id);
        self.chat.forget_conversation(id);
        self.ledger.status_changes += 1;
    }

    pub fn user_says(&mut self, id: &str, text: &str) -> Result<String, UnknownConversation> {
        let thread = self.threads.get_mut(id).ok_or_else(|| UnknownConversation::new(id))?;
        let message_id = thread.user_writes(&mut self.ledger, None, text, Vec::new(), Vec::new());
        self.note_inbound(id);
        Ok(message_id)
    }

    pub fn stop_turn(&mut self, turn_id: &str) -> bool {
        !self.switches.is_3_19() && self.ledger.stop_turn(turn_id)
    }

    pub fn expire_human_requests(&mut self, id: &str) -> Result<(), UnknownConversation> {
        let thread = self.threads.get_mut(id).ok_or_else(|| UnknownConversation::new(id))?;
        for interaction in &mut thread.interactions {
            for subscriber in &interaction.request.to {
                self.ledger.remove_pending_request(subscriber, interaction.expires);
            }
            interaction.expires = Instant::now();
        }
        Ok(())
    }

    pub fn snapshot(&self, id: &str) -> Result<Conversation, UnknownConversation> {
        self.threads.get(id).map(Thread::snapshot).ok_or_else(|| UnknownConversation::new(id))
    }
}
