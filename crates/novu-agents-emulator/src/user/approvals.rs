//! Deciding tool approvals. Novu does not keep count: it records and delivers every click.

use std::collections::HashSet;

use serde_json::Value;

use super::actor::{ActionResult, Actor};
use super::choices::approval_buttons;
use crate::error::ControlError;
use crate::snapshot::{ActivityKind, Message, Sender};
use crate::world::{Approval, HISTORY_ENTRIES, RawRow};

impl Actor<'_> {
    /// Works on every channel, also where the approval has no card, or no longer has one.
    pub(super) fn decide(&mut self, approval_id: Option<String>, verdict: &str) -> ActionResult {
        let approvals = || self.thread.approvals.iter();
        let approval = approvals()
            .rfind(|approval| approval_id.as_ref().map_or(approval.is_pending, |id| *id == approval.id));
        let approval = approval.ok_or_else(|| {
            let ids = |is_pending: bool| -> Vec<_> {
                approvals().filter(|approval| approval.is_pending == is_pending).map(|approval| &approval.id).collect()
            };
            ControlError::impossible(format!(
                "there is no such tool call to {verdict}; pending are {:?}, and an approvalId may also name one of {:?}",
                ids(true),
                ids(false)
            ))
        })?;
        if approval.is_pending && !self.thread.channel.buttons {
            let (id, text) = (approval.id.clone(), if verdict == "approve" { "yes" } else { "no" });
            self.thread.user_writes(self.ledger, None, text, Vec::new(), Vec::new());
            return self.acknowledge(&id, verdict);
        }
        let action_id = format!("tool-approval:{verdict}:{}", approval.id);
        // An agent may post a card of its own after the request.
        let card = approval.message_id.clone().or_else(|| {
            let mut buttons = approval_buttons(self.thread);
            buttons.find(|button| button.action_id == action_id).map(|button| button.message_id)
        });
        self.press(&action_id, None, card)
    }

    /// Where there are no buttons, a yes or a no answers the oldest pending approval.
    pub(super) fn decide_by_text(&mut self, text: &str) -> Option<ActionResult> {
        if self.thread.channel.buttons {
            return None;
        }
        let verdict = match text.trim().trim_end_matches(['.', '!']).to_lowercase().as_str() {
            "yes" => "approve",
            "no" => "deny",
            _ => return None,
        };
        let id = self.thread.approvals.iter().find(|approval| approval.is_pending)?.id.clone();
        Some(self.acknowledge(&id, verdict))
    }

    /// The agent gets such an answer as a click with no card, after Novu has confirmed it to the user.
    fn acknowledge(&mut self, approval_id: &str, verdict: &str) -> ActionResult {
        let event = self.press(&format!("tool-approval:{verdict}:{approval_id}"), None, None);
        let id = self.thread.message_id(self.ledger.next_number());
        let text = if verdict == "approve" { "Approved." } else { "Denied." };
        let message = Message { id, markdown: Some(text.to_owned()), ..Message::default() };
        self.thread.record_message(&message);
        self.thread.show(message);
        event
    }

    /// Returns the human response, where the approval has one.
    pub(super) fn record_click(&mut self, approval_id: &str, approved: bool) -> Value {
        let mut interactions = self.thread.interactions.iter();
        if let Some(expired) = interactions.rfind(|interaction| interaction.action_key == approval_id)
            && self.open_interaction(|open| open.action_key == approval_id).is_none()
        {
            let response = self.response(expired, "expired", None, None);
            self.thread.close_approval(approval_id);
            return response;
        }
        self.record_decision(approval_id, approved, false)
    }

    fn record_decision(&mut self, approval_id: &str, approved: bool, automatic: bool) -> Value {
        let name =
            self.thread.close_approval(approval_id).map(|approval| approval.name.clone()).unwrap_or_default();
        self.thread.record(ActivityKind::ToolApprovalDecision {
            approval_id: approval_id.to_owned(),
            name,
            approved,
            automatic,
        });
        let Some(position) = self.open_interaction(|open| open.action_key == approval_id) else {
            return Value::Null;
        };
        let interaction = self.close(position);
        let (status, option) = if approved { ("approved", "approve") } else { ("denied", "deny") };
        self.response(&interaction, status, None, Some(option))
    }

    /// A new message denies each request that has neither a denial nor a result, so an approved one
    /// too. Only an undecided one loses its card, and only a card that Novu knows to be its.
    pub(super) fn deny_open_approvals(&mut self) {
        for (Approval { id, message_id, .. }, was_approved) in self.open_approvals() {
            self.record_decision(&id, false, true);
            if let Some(card) = message_id.filter(|_| !was_approved && self.thread.channel.deletes)
                && self.thread.remove(&card, Sender::Agent)
            {
                self.thread.record(ActivityKind::Delete { message_id: card });
            }
        }
    }

    /// Novu goes by ids and not by order, so an earlier decision also covers an id that is used again.
    fn open_approvals(&self) -> Vec<(Approval, bool)> {
        let (mut approved, mut denied, mut finished) = (HashSet::new(), HashSet::new(), HashSet::new());
        let mut requests = Vec::new();
        let start = self.first_visible_position();
        for (position, activity) in self.thread.conversation.history.iter().enumerate().skip(start) {
            match &activity.kind {
                ActivityKind::ToolApprovalRequest { tool_call_id, .. } => {
                    requests.push((position, tool_call_id))
                }
                ActivityKind::ToolApprovalDecision { approval_id, approved: true, .. } => {
                    _ = approved.insert(approval_id)
                }
                ActivityKind::ToolApprovalDecision { approval_id, .. } => _ = denied.insert(approval_id),
                ActivityKind::ToolResult { tool_call_id, .. } => _ = finished.insert(tool_call_id),
                _ => {}
            }
        }
        let approvals = &self.thread.approvals;
        let mut open: Vec<_> = requests
            .into_iter()
            .filter(|(_, tool_call_id)| !finished.contains(tool_call_id))
            .filter_map(|(position, _)| {
                approvals.binary_search_by_key(&position, |approval| approval.position).ok()
            })
            .map(|index| &approvals[index])
            .filter(|approval| !denied.contains(&approval.id))
            .map(|approval| (approval.clone(), approved.contains(&approval.id)))
            .collect();
        open.sort_by_key(|(_, was_approved)| *was_approved);
        open
    }

    /// Release 3.19 looks for requests in its newest rows, and the later server among the newest requests.
    fn first_visible_position(&self) -> usize {
        let position = if self.switches.is_3_19() {
            self.thread.raw_rows.iter().find_map(|row| match row {
                RawRow::Activity { position, .. } => Some(*position),
                RawRow::Signal { .. } => None,
            })
        } else {
            self.thread
                .approvals
                .iter()
                .rev()
                .take(HISTORY_ENTRIES)
                .next_back()
                .map(|approval| approval.position)
        };
        position.unwrap_or(self.thread.conversation.history.len())
    }
}
