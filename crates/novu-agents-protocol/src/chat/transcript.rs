//! One conversation: its events, the messages that this device is sending, and the snapshot of both.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::event::{Change, Envelope, Event};
use super::fold::fold;
use super::history::Coverage;
use super::log::Log;
use super::messages::Position;
use super::outgoing::Outbox;
use super::types::*;

/// What a set of events adds up to, in whatever order and however often each of them comes.
///
/// Taking in an event costs the logarithm of their number. A snapshot rebuilds only the messages
/// that changed since the last one, and shares the rest with it.
#[derive(Default)]
pub struct Transcript {
    agent_id: String,
    conversation_id: Option<String>,
    pub(super) log: Log,
    pub(super) coverage: Coverage,
    run: Latest<Run>,
    typing: Latest<Option<ChatTyping>>,
    status: Latest<Option<ChatStatus>>,
    pub(super) outbox: Outbox,
    messages: ChatMessages,
    positions: HashMap<String, Position>,
    pending: BTreeMap<Position, Vec<ChatPart>>,
}

#[derive(Default)]
struct Run {
    is_running: bool,
    error: Option<ChatFailure>,
}

/// The value that the highest sequence gave.
#[derive(Default)]
struct Latest<T> {
    sequence: u64,
    value: T,
}

impl<T> Latest<T> {
    fn set(&mut self, sequence: u64, value: T) {
        if sequence >= self.sequence {
            *self = Self { sequence, value };
        }
    }
}

impl Transcript {
    /// An empty one. A conversation that has not begun has no id.
    pub fn new(agent_id: &str, conversation_id: Option<&str>) -> Self {
        Self {
            agent_id: agent_id.into(),
            conversation_id: conversation_id.map(String::from),
            ..Self::default()
        }
    }

    /// The `conv_…` identifier.
    pub fn conversation_id(&self) -> Option<&str> {
        self.conversation_id.as_deref()
    }

    /// Names the conversation that this device has just begun, so all of its history is wanted.
    pub fn begin(&mut self, conversation_id: &str) {
        self.conversation_id = Some(conversation_id.into());
        self.coverage.has_start = true;
    }

    /// Takes in an envelope from the socket, and says whether it was new and of this conversation.
    pub fn apply_live(&mut self, envelope: &Value) -> bool {
        let Some(envelope) = Envelope::read(envelope) else { return false };
        self.conversation_id.is_some()
            && envelope.conversation_identifier == self.conversation_id
            && self.apply(envelope)
    }

    pub(super) fn apply(&mut self, envelope: Envelope) -> bool {
        if envelope.agent_id != self.agent_id || self.log.contains(envelope.sequence) {
            return false;
        }
        let sequence = envelope.sequence;
        match &envelope.event {
            Event::RunStart => self.run.set(sequence, Run { is_running: true, error: None }),
            Event::RunEnd(error) => self.run.set(sequence, Run { is_running: false, error: error.clone() }),
            Event::Typing(typing) => self.typing.set(sequence, typing.clone()),
            Event::Resolve => self.status.set(sequence, Some(ChatStatus::RESOLVED)),
            Event::Change(message_id, change) => match &**change {
                Change::Message(role, parts) if *role == ChatRole::USER => {
                    let id = message_id.as_deref().unwrap_or_default();
                    self.status.set(sequence, None);
                    for ours in self.outbox.note_stored(sequence, id, parts) {
                        self.log.mark_changed(&ours);
                    }
                }
                Change::Message(..) | Change::TextStart | Change::Approval(_) | Change::McpConnection(_) => {
                    self.typing.set(sequence, None);
                }
                _ => {}
            },
            _ => {}
        }
        self.log.insert(envelope);
        while self.log.contains(self.coverage.complete_to + 1) {
            self.coverage.complete_to += 1;
        }
        true
    }

    /// The highest sequence so far.
    pub fn latest_sequence(&self) -> u64 {
        self.log.latest()
    }

    /// Sets the status that the conversation had at `sequence`. Novu sends no event for a resolve.
    pub fn set_status(&mut self, sequence: u64, status: ChatStatus) {
        self.status.set(sequence, Some(status));
    }

    /// For when the socket is lost: the event that ends the typing is not stored, so it may never come.
    pub fn forget_typing(&mut self) {
        self.typing.value = None;
    }

    /// A message as the next snapshot will have it.
    pub fn message(&mut self, id: &str) -> Option<&ChatMessage> {
        self.rebuild_changed();
        self.messages.0.get(self.positions.get(id)?)
    }

    /// The conversation as it stands. Its connection is left for the caller to fill in.
    pub fn snapshot(&mut self) -> ChatSnapshot {
        self.rebuild_changed();
        ChatSnapshot {
            messages: self.messages.clone(),
            pending_actions: self.pending.values().flatten().cloned().collect(),
            is_running: self.run.value.is_running,
            typing: self.typing.value.clone(),
            status: self.status.value.clone().unwrap_or(ChatStatus::ACTIVE),
            error: self.run.value.error.clone(),
            has_more: self.older_cursor().is_some(),
            conversation_id: self.conversation_id.clone(),
            connection: ChatConnection::CONNECTING,
            connection_error: None,
        }
    }

    fn rebuild_changed(&mut self) {
        let changed = self.log.take_changed();
        // All go before any returns, since one may take another's position.
        for position in changed.iter().filter_map(|id| self.positions.remove(id)) {
            self.messages.0.remove_mut(&position);
            self.pending.remove(&position);
        }
        for id in changed {
            let stored = fold(&self.log, &id).map(|(sequence, message)| ((sequence, 0), message));
            if stored.is_some() || self.log.is_deleted(&id) {
                self.outbox.remove(&id);
            }
            let Some((position, message)) = stored.or_else(|| self.outbox.shown(&id)) else {
                continue;
            };
            let pending = Vec::from_iter(message.parts.iter().filter(|part| is_pending(part)).cloned());
            if !pending.is_empty() {
                self.pending.insert(position, pending);
            }
            self.messages.0.insert_mut(position, message);
            self.positions.insert(id, position);
        }
    }
}

fn is_pending(part: &ChatPart) -> bool {
    match part {
        ChatPart::Approval(ChatApprovalPart { state, .. })
        | ChatPart::McpConnection(ChatMcpConnectionPart { state, .. }) => *state == ChatPartState::PENDING,
        _ => false,
    }
}
