//! What an agent can do to a conversation. Both routes end here.

mod approvals;
mod files;
mod humans;
mod messages;
mod runs;
mod signals;

pub(crate) use files::may_be_public;
pub(crate) use humans::{is_human_kind, recipients};
pub(crate) use messages::{Content, Post};

use crate::api_error::ApiError;
use crate::fault::Fault;
use crate::snapshot::{ActivityKind, Status};
use crate::text::{is_blank, is_object_id};
use crate::world::{Agent, Ledger, Switches, Thread, TurnEvent, TurnRef, Typing, World};

/// One request's hold on its conversation.
pub(crate) struct Effects<'a> {
    pub thread: &'a mut Thread,
    pub ledger: &'a mut Ledger,
    /// The turn of the ingest event at hand.
    pub turn_id: Option<String>,
    pub switches: Switches,
    /// The emoji for the first message of a resolved conversation.
    resolve_reaction: Option<&'a str>,
    /// Taken by the first post that it applies to.
    fault: Option<Fault>,
}

impl<'a> Effects<'a> {
    pub fn on(world: &'a mut World, conversation_id: &str, fault: Option<Fault>) -> Result<Self, ApiError> {
        // Novu's database throws on anything that it cannot cast to an id.
        if !is_object_id(conversation_id) {
            return Err(ApiError::internal());
        }
        let thread = world.threads.get_mut(&conversation_id.to_ascii_lowercase());
        let thread = thread.ok_or_else(|| ApiError::new(404, "Conversation not found"))?;
        let agent = world.agents.get(&thread.conversation.agent_id);
        let agent_active = world.switches.agent_active && agent.is_some_and(Agent::is_active);
        let chosen = agent.and_then(|agent| agent.settings["behavior"].get("reactionOnResolved"));
        let resolve_reaction = chosen.map_or(Some("check"), serde_json::Value::as_str);
        let human_interactions = world.switches.human_interactions && !world.switches.is_3_19();
        let switches = Switches { agent_active, human_interactions, ..world.switches };
        Ok(Self { thread, resolve_reaction, ledger: &mut world.ledger, turn_id: None, switches, fault })
    }

    pub fn check_agent_active(&self) -> Result<(), ApiError> {
        if self.switches.agent_active { Ok(()) } else { Err(ApiError::new(422, "Agent is inactive")) }
    }

    pub fn start_typing(&mut self, status: Option<&str>) {
        let status = status.unwrap_or("Thinking...");
        let shown = match self.thread.channel.typing {
            _ if is_blank(status) => None,
            Typing::Text => Some(status.to_owned()),
            Typing::Indicator => Some(String::new()),
            Typing::Unsupported => None,
        };
        self.thread.set_typing(shown);
    }

    pub fn stop_typing(&mut self) {
        self.thread.set_typing(None);
    }

    fn turn(&self) -> TurnRef {
        TurnRef { conversation_id: self.thread.conversation.id.clone(), turn_id: self.turn_id.clone() }
    }

    pub fn end_turn(&mut self, outcome: &str) {
        self.ledger.turn_events.push(TurnEvent::TurnEnded { turn: self.turn(), outcome: outcome.to_owned() });
    }

    pub fn resolve(&mut self, summary: Option<String>) {
        let was = std::mem::replace(&mut self.thread.conversation.status, Status::Resolved);
        self.ledger.turn_events.push(TurnEvent::Resolved { turn: self.turn(), was });
        self.ledger.status_changes += 1;
        self.thread.is_counted = false;
        self.thread.record(ActivityKind::Resolve { summary });
        if let Some(id) = self.thread.first_user_message.clone()
            && let Some(emoji) = self.resolve_reaction
            && self.thread.channel.reactions
            && self.thread.shown(&id).is_some()
        {
            self.react(&id, emoji, true);
        }
    }
}
