//! The user's messages that no event has shown yet. Release 3.19.0 stores each under an id of its own,
//! so until a receipt names that id, only its text and its place show that it has arrived.

use std::collections::HashMap;

use super::Transcript;
use super::messages::Position;
use super::types::*;
use crate::text::is_space;

#[derive(Default)]
pub(super) struct Outbox {
    messages: HashMap<String, Outgoing>,
    count: u64,
    /// The id that Novu gave to a message in place of ours.
    renamed: HashMap<String, String>,
}

struct Outgoing {
    position: Position,
    /// The highest sequence when it was written.
    written_after: u64,
    message: ChatMessage,
    /// It may have arrived, under an id that is not known.
    is_in_doubt: bool,
    /// The stored message that it is taken for, and which shows in its place.
    twin: Option<String>,
}

impl Outbox {
    pub fn shown(&self, id: &str) -> Option<(Position, ChatMessage)> {
        let outgoing = self.messages.get(id).filter(|outgoing| outgoing.twin.is_none())?;
        Some((outgoing.position, outgoing.message.clone()))
    }

    pub fn remove(&mut self, id: &str) {
        self.messages.remove(id);
    }

    /// Takes in a stored message of the user's, and returns the ids of those here that look different for it.
    pub fn note_stored(&mut self, sequence: u64, stored_id: &str, parts: &[ChatPart]) -> Vec<String> {
        let known = self.messages.get(stored_id).map(|outgoing| outgoing.position.1);
        let Some(count) = known.or_else(|| self.pair(sequence, stored_id, parts)) else { return Vec::new() };
        // What was written after it stays after it.
        let moved = self.messages.values_mut().filter(|outgoing| outgoing.position.1 >= count);
        let moved = moved.map(|outgoing| {
            outgoing.position.0 = outgoing.position.0.max(sequence);
            outgoing.message.id.clone()
        });
        moved.collect()
    }

    /// Takes a stored message for the first like it that is in doubt, and returns that one's count.
    fn pair(&mut self, sequence: u64, stored_id: &str, parts: &[ChatPart]) -> Option<u64> {
        let is_alike = |outgoing: &&mut Outgoing| {
            outgoing.is_in_doubt
                && outgoing.twin.is_none()
                && outgoing.written_after < sequence
                && text_of(&outgoing.message.parts) == text_of(parts)
        };
        let outgoing =
            self.messages.values_mut().filter(is_alike).min_by_key(|outgoing| outgoing.position)?;
        outgoing.twin = Some(stored_id.into());
        Some(outgoing.position.1)
    }
}

/// Trimmed, as Novu stores it.
fn text_of(parts: &[ChatPart]) -> Option<&str> {
    match parts {
        [ChatPart::Text(part)] => Some(part.text.trim_matches(is_space)),
        _ => None,
    }
}

impl Transcript {
    /// Shows a message of the user's as `sending`, after everything that is there.
    pub fn add_outgoing(&mut self, id: &str, text: &str, created_at: String) {
        self.outbox.count += 1;
        let parts = vec![ChatPart::Text(ChatTextPart { text: text.into(), state: ChatPartState::DONE })];
        let status = ChatMessageStatus::SENDING;
        let message = ChatMessage { id: id.into(), role: ChatRole::USER, parts, created_at, status };
        let position = (self.log.latest(), self.outbox.count);
        self.outbox.messages.insert(
            id.into(),
            Outgoing { position, written_after: position.0, message, is_in_doubt: false, twin: None },
        );
        self.log.mark_changed(id);
    }

    /// Takes back a message that can never be sent.
    pub fn withdraw_outgoing(&mut self, id: &str) {
        self.outbox.remove(id);
        self.log.mark_changed(id);
    }

    /// Sets the status of a message that no event has shown. One that was sent stays so.
    pub fn mark_outgoing(&mut self, id: &str, status: ChatMessageStatus) {
        self.update_outgoing(id, |outgoing| {
            if outgoing.message.status != ChatMessageStatus::SENT {
                outgoing.message.status = status;
            }
        });
    }

    /// Marks a message as failed that Novu accepted and has not stored.
    pub fn mark_dropped(&mut self, id: &str) {
        self.update_outgoing(id, |outgoing| {
            (outgoing.message.status, outgoing.is_in_doubt) = (ChatMessageStatus::FAILED, true);
        });
    }

    /// Says whether a message may have arrived at a server that may not know it by its id.
    pub fn set_in_doubt(&mut self, id: &str, is_in_doubt: bool) {
        self.update_outgoing(id, |outgoing| {
            outgoing.is_in_doubt = is_in_doubt;
            outgoing.twin.take_if(|_| !is_in_doubt);
        });
    }

    /// The messages that are in doubt, and that nothing stored is taken for.
    pub fn in_doubt(&self) -> Vec<ChatMessage> {
        let all = self.outbox.messages.values();
        let in_doubt = all.filter(|outgoing| outgoing.is_in_doubt && outgoing.twin.is_none());
        in_doubt.map(|outgoing| outgoing.message.clone()).collect()
    }

    /// Marks a message as sent, under the id that Novu stored it by.
    pub fn confirm_outgoing(&mut self, id: &str, stored_id: &str) {
        let Some(Outgoing { position, written_after, message, twin, .. }) = self.outbox.messages.remove(id)
        else {
            return;
        };
        // The receipt outranks a guess, so another message that was taken for this one gets its guess.
        let mut others = self.outbox.messages.values_mut();
        if let Some(other) = others.find(|other| other.twin.as_deref() == Some(stored_id)) {
            other.twin = twin;
            self.log.mark_changed(&other.message.id);
        }
        let message = ChatMessage { id: stored_id.into(), status: ChatMessageStatus::SENT, ..message };
        let confirmed = Outgoing { position, written_after, message, is_in_doubt: false, twin: None };
        self.outbox.messages.insert(stored_id.into(), confirmed);
        if id != stored_id {
            self.outbox.renamed.insert(id.into(), stored_id.into());
        }
        self.log.mark_changed(id);
        self.log.mark_changed(stored_id);
    }

    /// The id that a message has now, which differs once Novu has stored it under its own.
    pub fn current_id(&self, id: &str) -> String {
        let mut id = id;
        // A chain is one link longer for each time that Novu dropped the message.
        for _ in 0..self.outbox.renamed.len() {
            let Some(next) = self.outbox.renamed.get(id) else { break };
            id = next;
        }
        self.outbox.messages.get(id).and_then(|outgoing| outgoing.twin.as_deref()).unwrap_or(id).into()
    }

    /// The sequence under which an event has shown a message.
    pub fn stored_at(&self, id: &str) -> Option<u64> {
        self.log.changes(&self.current_id(id)).next().map(|(envelope, _)| envelope.sequence)
    }

    fn update_outgoing(&mut self, id: &str, update: impl FnOnce(&mut Outgoing)) {
        if let Some(outgoing) = self.outbox.messages.get_mut(id) {
            update(outgoing);
            self.log.mark_changed(id);
        }
    }
}

/// Whether a stored message may be this one of the user's.
pub(super) fn may_be(message: &ChatMessage, stored_id: &str, parts: &[ChatPart]) -> bool {
    message.id == stored_id || text_of(&message.parts) == text_of(parts)
}
