//! One conversation: Novu's record of it, and the messages on its platform.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use serde_json::{Value, json};

use super::channel::{self, Channel};
use super::{Ledger, Paused, RawRows};
use crate::chat::Feed;
use crate::json::{LooseJson, timestamp};
use crate::plain_text::plain_text;
use crate::snapshot::{
    Activity, ActivityKind, Attachment, Conversation, HumanRequest, Message, Sender, Status,
};
use crate::uploads::Upload;

const PREVIEW_CHARS: usize = 200;

/// Novu's record of a message, with edits applied.
pub(crate) struct Stored {
    pub sender: Sender,
    pub markdown: Option<String>,
    pub card: Option<Value>,
    /// The agent's files as it sent them, inline data included.
    pub files: Vec<Value>,
    /// The user's files.
    pub uploads: Vec<Upload>,
    pub created_at: String,
    pub is_deleted: bool,
    /// Whether Novu posted it without the agent's name.
    pub is_unsigned: bool,
    /// The human request that it shows, or null.
    pub interaction: Value,
}

impl Stored {
    pub fn text(&self) -> &str {
        plain_text(&self.markdown, &self.card)
    }
}

/// A request to approve a tool call.
#[derive(Clone)]
pub(crate) struct Approval {
    pub id: String,
    pub name: String,
    /// Its place in the history.
    pub position: usize,
    /// The card that was posted in the same command. Novu knows of no other.
    pub message_id: Option<String>,
    pub is_pending: bool,
}

/// A human request that waits for its answer.
pub(crate) struct Interaction {
    pub id: String,
    /// What its buttons' ids name it by.
    pub action_key: String,
    pub title: String,
    pub request: HumanRequest,
    pub expires: Instant,
    pub is_tool_approval: bool,
}

#[derive(Default)]
pub(crate) struct Thread {
    /// All but the messages, which `snapshot` fills in.
    pub conversation: Conversation,
    pub channel: Channel,
    pub created_at: String,
    /// What an operator has set in place of its first message.
    pub title: Option<String>,
    /// As a bridge gets it, so null for a user who is linked to none.
    pub subscriber: Value,
    pub context: Value,
    /// Decided ones too, oldest first.
    pub approvals: Vec<Approval>,
    pub interactions: Vec<Interaction>,
    pub paused: Option<Paused>,
    /// Only on web chat.
    pub feed: Option<Feed>,
    /// The database ids of its agent and its integration.
    pub agent_row_id: String,
    pub integration_id: String,
    /// The positions in the history of what an operator sees.
    pub timeline: Vec<usize>,
    pub raw_rows: RawRows,
    pub first_message: Option<String>,
    pub last_message: Option<String>,
    /// Whether the plan has counted it since it was last resolved.
    pub is_counted: bool,
    /// Whether the reply route has had an `error` since its last typing stop.
    pub has_reported_error: bool,
    pub first_user_message: Option<String>,
    /// Where each tool call is among the steps of the current plan card.
    pub plan_steps: HashMap<String, usize>,
    /// By message, and then by the select's id: the value that the user last picked.
    pub picks: HashMap<String, BTreeMap<String, String>>,
    /// By the id of a human request's interaction: the message that shows it.
    pub request_cards: HashMap<String, String>,
    /// A deleted message leaves a gap, so that `positions` stays true.
    messages: Vec<Option<Message>>,
    positions: HashMap<String, usize>,
    /// The platform id for each id in the history, the client's or the platform's own.
    recorded_ids: HashMap<String, String>,
    stored: HashMap<String, Stored>,
}

impl Thread {
    pub fn new(conversation: Conversation, subscriber: Value, context: Value) -> Self {
        Self {
            channel: Channel::of(&conversation.platform),
            conversation,
            created_at: timestamp(),
            subscriber,
            context,
            ..Self::default()
        }
    }

    pub fn snapshot(&self) -> Conversation {
        Conversation {
            messages: self.messages.iter().flatten().cloned().collect(),
            ..self.conversation.clone()
        }
    }

    /// The public name, which is not the database id.
    pub fn identifier(&self) -> String {
        format!("conv_{}", &self.conversation.id[12..])
    }

    pub fn message_count(&self) -> usize {
        self.stored.len()
    }

    pub fn last_activity_at(&self) -> &str {
        self.conversation.history.last().map_or(&self.created_at, |activity| &activity.created_at)
    }

    pub fn user_name(&self) -> String {
        let names: Vec<_> =
            ["firstName", "lastName"].iter().filter_map(|name| self.subscriber[name].non_blank()).collect();
        if names.is_empty() { self.conversation.subscriber_id.clone() } else { names.join(" ") }
    }

    /// Adds the user's message, which reopens the conversation, and returns its id.
    pub fn user_writes(
        &mut self,
        ledger: &mut Ledger,
        chosen_id: Option<&str>,
        text: &str,
        files: Vec<Attachment>,
        uploads: Vec<Upload>,
    ) -> String {
        let id = chosen_id.map_or_else(|| self.message_id(ledger.next_number()), str::to_owned);
        if self.conversation.platform == "web_chat" {
            // These ids share a namespace with the ones that an agent chooses.
            ledger.claim(&id, &self.conversation.id);
        }
        let message = Message {
            id: id.clone(),
            sender: Sender::User,
            markdown: Some(text.to_owned()),
            ..Message::default()
        };
        if std::mem::replace(&mut self.conversation.status, Status::Active) != Status::Active {
            ledger.status_changes += 1;
        }
        self.record_message(&message);
        if let Some(stored) = self.stored.get_mut(&id) {
            stored.uploads = uploads;
        }
        self.show(Message { files, ..message });
        id
    }

    pub fn stored(&self, id: &str) -> Option<&Stored> {
        self.stored.get(id)
    }

    pub fn stored_mut(&mut self, id: &str) -> Option<&mut Stored> {
        self.stored.get_mut(id)
    }

    /// The start of a message's text, for a list of conversations.
    pub fn preview(&self, id: &Option<String>) -> Option<String> {
        Some(self.stored(id.as_ref()?)?.text().chars().take(PREVIEW_CHARS).collect())
    }

    pub fn mark_as_request(&mut self, id: &str, interaction: Value) {
        if let Some(stored) = self.stored.get_mut(id) {
            stored.interaction = interaction;
        }
    }

    /// The newest request with this id, which is no longer pending afterwards.
    pub fn close_approval(&mut self, id: &str) -> Option<&Approval> {
        let approval = self.approvals.iter_mut().rfind(|approval| approval.id == id)?;
        approval.is_pending = false;
        Some(approval)
    }

    /// The messages on the platform.
    pub fn newest_first(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().rev().flatten()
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

    /// Takes one of the sender's messages off the platform, and says whether there was one.
    pub fn remove(&mut self, id: &str, sender: Sender) -> bool {
        let Some(&position) = self.positions.get(id) else { return false };
        self.messages[position].take_if(|message| message.sender == sender).is_some()
    }

    pub fn record(&mut self, kind: ActivityKind) {
        match &kind {
            ActivityKind::Edit { message_id, markdown, card } => {
                self.picks.remove(message_id);
                if let Some(stored) = self.stored.get_mut(message_id) {
                    (stored.markdown, stored.card) = (markdown.clone(), card.clone());
                }
            }
            ActivityKind::Delete { message_id } => {
                if let Some(stored) = self.stored.get_mut(message_id) {
                    stored.is_deleted = true;
                }
            }
            _ => {}
        }
        if !matches!(
            kind,
            ActivityKind::ToolResult { .. }
                | ActivityKind::RunStart { .. }
                | ActivityKind::RunFinish { .. }
                | ActivityKind::RunError { .. }
        ) {
            self.timeline.push(self.conversation.history.len());
        }
        self.raw_rows.add_activity(self.conversation.history.len(), &kind);
        let activity = Activity { created_at: timestamp(), kind };
        if let Some(feed) = &mut self.feed {
            feed.record(self.conversation.history.len(), &activity);
        }
        self.conversation.history.push(activity);
    }

    /// Tells a web chat's sockets of something that the history will not hold.
    pub fn send_live(&mut self, event: Value) {
        if let Some(feed) = &mut self.feed {
            feed.send(event);
        }
    }

    pub fn set_typing(&mut self, status: Option<String>) {
        if status.is_some() || self.conversation.typing.is_some() {
            let state = if status.is_some() { "on" } else { "off" };
            self.send_live(json!({"type": "channel.typing", "state": state, "status": status}));
        }
        self.conversation.typing = status;
    }

    pub fn record_message(&mut self, message: &Message) {
        self.recorded_ids.entry(message.id.clone()).or_insert_with(|| message.id.clone());
        if let Some(client_id) = &message.client_id {
            self.recorded_ids.insert(client_id.clone(), message.id.clone());
        }
        let stored = Stored {
            sender: message.sender,
            markdown: message.markdown.clone(),
            card: message.card.clone(),
            files: Vec::new(),
            uploads: Vec::new(),
            created_at: timestamp(),
            is_deleted: false,
            is_unsigned: false,
            interaction: Value::Null,
        };
        self.stored.insert(message.id.clone(), stored);
        self.first_message.get_or_insert_with(|| message.id.clone());
        self.last_message = Some(message.id.clone());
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
