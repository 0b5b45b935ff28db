//! One conversation: Novu's record of it, and the messages on its platform.

use std::collections::HashMap;

use super::channel::{self, Channel};
use crate::json::timestamp;
use crate::{Activity, ActivityKind, Conversation, Message, Sender};

pub(crate) struct Thread {
    /// All but the messages, which `snapshot` fills in.
    pub conversation: Conversation,
    pub channel: Channel,
    /// Whether the plan has counted it since it was last resolved.
    pub is_counted: bool,
    pub first_user_message: Option<String>,
    /// Where each tool call is among the steps of the current plan card.
    pub plan_steps: HashMap<String, usize>,
    /// A deleted message leaves a gap, so that `positions` stays true.
    messages: Vec<Option<Message>>,
    positions: HashMap<String, usize>,
    /// The platform id for each id in the history, the client's or the platform's own.
    recorded_ids: HashMap<String, String>,
}

impl Thread {
    pub fn new(conversation: Conversation) -> Self {
        Self {
            channel: Channel::of(&conversation.platform),
            conversation,
            is_counted: false,
            first_user_message: None,
            plan_steps: HashMap::new(),
            messages: Vec::new(),
            positions: HashMap::new(),
            recorded_ids: HashMap::new(),
        }
    }

    pub fn snapshot(&self) -> Conversation {
        Conversation {
            messages: self.messages.iter().flatten().cloned().collect(),
            ..self.conversation.clone()
        }
    }

    pub fn message_id(&self, number: u64) -> String {
        channel::message_id(&self.conversation.platform, &self.conversation.platform_thread_id, number)
    }

    /// Puts a message on the platform. That does not put it in the history.
    pub fn show(&mut self, message: Message) {
        if message.sender == Sender::User {
            self.first_user_message.get_or_insert_with(|| message.id.clone());
        }
        self.positions.insert(message.id.clone(), self.messages.len());
        self.messages.push(Some(message));
    }

    pub fn shown(&mut self, id: &str) -> Option<&mut Message> {
        self.messages[*self.positions.get(id)?].as_mut()
    }

    /// Takes one of the agent's messages off the platform, and says whether there was one.
    pub fn remove(&mut self, id: &str) -> bool {
        let Some(&position) = self.positions.get(id) else { return false };
        self.messages[position].take_if(|message| message.sender == Sender::Agent).is_some()
    }

    pub fn record(&mut self, kind: ActivityKind) {
        self.conversation.history.push(Activity { created_at: timestamp(), kind });
    }

    pub fn record_message(&mut self, message: &Message) {
        self.recorded_ids.entry(message.id.clone()).or_insert_with(|| message.id.clone());
        if let Some(client_id) = &message.client_id {
            self.recorded_ids.insert(client_id.clone(), message.id.clone());
        }
        self.record(ActivityKind::Message {
            message_id: message.id.clone(),
            sender: message.sender,
            markdown: message.markdown.clone(),
            card: message.card.clone(),
        });
    }

    pub fn platform_id(&self, id: &str) -> Option<&str> {
        self.recorded_ids.get(id).map(String::as_str)
    }

    /// Notes something that the caller will not hear about.
    pub fn note_dropped(&mut self, reason: impl Into<String>) {
        self.conversation.dropped.push(reason.into());
    }
}
