//! Which message asks for an approval. The agent replaces the one that an answer names as its source.

use super::Transcript;
use super::event::{Change, Envelope, Event};
use super::types::{ChatApprovalPart, ChatPart, ChatRole};

/// What an answer to an approval gives as its `sourceMessageId`.
pub enum ApprovalSource {
    /// The message that asks.
    Prompt(String),
    /// No message asks, or none yet. The server needs an id all the same, and this one replaces nothing.
    Placeholder(String),
    /// No message asks, and the server needs none.
    Omitted,
}

impl Transcript {
    /// The source for the newest request with this id.
    pub fn approval_source(&self, approval_id: &str) -> ApprovalSource {
        let Some((sequence, approval)) = self.log.latest_approval(approval_id) else {
            return ApprovalSource::Omitted;
        };
        let later = self.log.after(sequence).filter_map(change_of);
        let mut later = later.take_while(|(_, change)| !is_by(change, &ChatRole::USER));
        if let Some(action_id) = &approval.approve_action_id {
            return match later.find(|(_, change)| has_button(change, action_id)) {
                Some((Some(id), _)) => ApprovalSource::Prompt(id.clone()),
                _ => ApprovalSource::Omitted,
            };
        }
        // Release 3.19.0 turns the card into text, so only its place after the request shows it.
        match later.find(|(_, change)| matches!(change, Change::Message(..) | Change::Approval(_))) {
            Some((Some(id), Change::Message(..))) => ApprovalSource::Prompt(id.clone()),
            _ => ApprovalSource::Placeholder(format!("approval-{sequence}")),
        }
    }
}

fn change_of(envelope: &Envelope) -> Option<(&Option<String>, &Change)> {
    match &envelope.event {
        Event::Change(message_id, change) => Some((message_id, change)),
        _ => None,
    }
}

fn is_by(change: &Change, role: &ChatRole) -> bool {
    matches!(change, Change::Message(author, _) if author == role)
}

fn has_button(change: &Change, action_id: &str) -> bool {
    let Change::Message(_, parts) = change else { return false };
    let member = format!(r#""id":{}"#, serde_json::json!(action_id));
    parts.iter().any(|part| {
        matches!(part, ChatPart::Card(part) if serde_json::json!(part.card).to_string().contains(&member))
    })
}

/// Release 3.19.0 names neither the actions nor a message, and marks no run's end. Such a request
/// would join the answer to an earlier question, and an edit of that answer would remove it.
pub(super) fn needs_own_message(approval: &ChatApprovalPart) -> bool {
    approval.approve_action_id.is_none() && approval.deny_action_id.is_none()
}
