//! Clicks, and the tool approvals and human requests that they settle.

use std::time::Instant;

use serde_json::{Value, json};

use super::choices::{choices, not_among};
use super::{Acted, Actor};
use crate::caller::Event;
use crate::json::without_nulls;
use crate::world::{Approval, Interaction};
use crate::{ActivityKind, ControlError, Sender};

impl Actor<'_> {
    pub(super) fn click(&mut self, target: &str, value: Option<&str>, message_id: Option<&str>) -> Acted {
        let offered =
            || choices(self.thread).filter(|choice| message_id.is_none_or(|id| choice.message_id == id));
        let found = offered().find(|choice| choice.fits(target, value));
        let wanted = value.map_or_else(|| target.to_owned(), |value| format!("{target}: {value}"));
        let choice = found.ok_or_else(|| not_among(&wanted, offered()))?;
        self.press(&choice.action_id, choice.value, Some(choice.message_id))
    }

    /// Works on every channel, also where the approval has no card.
    pub(super) fn decide(&mut self, approval_id: Option<String>, verdict: &str) -> Acted {
        let mut pending = self.thread.approvals.iter().rev();
        let approval = pending.find(|approval| approval_id.as_ref().is_none_or(|id| *id == approval.id));
        let approval = approval.ok_or_else(|| {
            let ids: Vec<_> = self.thread.approvals.iter().map(|approval| &approval.id).collect();
            ControlError::impossible(format!("there is no such tool call to {verdict}; pending are {ids:?}"))
        })?;
        self.press(&format!("tool-approval:{verdict}:{}", approval.id), None, self.card_of(approval))
    }

    pub(super) fn answer(&mut self, text: &str, request_id: Option<String>) -> Acted {
        let position =
            self.open_interaction(|open| request_id.as_ref().is_none_or(|id| *id == open.request.request_id));
        let position = position.ok_or_else(|| {
            ControlError::impossible(
                "there is no such open human request; Novu drops them unless humanInteractions is on",
            )
        })?;
        let request = &self.thread.interactions[position].request;
        if request.kind == "ask" {
            return self.say(None, text, Vec::new(), Some(position));
        }
        let (message_id, key) = (request.message_id.clone(), &self.thread.interactions[position].action_key);
        let on_card =
            || choices(self.thread).filter(|choice| Some(&choice.message_id) == message_id.as_ref());
        let ids = [
            format!("human:{key}:{text}"),
            format!("human:{key}:opt:{text}"),
            format!("tool-approval:{text}:{key}"),
        ];
        let found = on_card().find(|choice| choice.label == text || ids.contains(&choice.action_id));
        let choice = found.ok_or_else(|| not_among(text, on_card()))?;
        self.press(&choice.action_id, choice.value, Some(choice.message_id))
    }

    pub(super) fn press(
        &mut self,
        action_id: &str,
        value: Option<String>,
        message_id: Option<String>,
    ) -> Acted {
        let approval = action_id.strip_prefix("tool-approval:").and_then(|rest| rest.split_once(':'));
        let human_response = match approval {
            Some((verdict @ ("approve" | "deny"), id)) => {
                self.record_decision(id, verdict == "approve", false)
            }
            _ if action_id.starts_with("human:") => self.record_choice(action_id)?,
            _ => {
                self.thread
                    .record(ActivityKind::Action { action_id: action_id.to_owned(), value: value.clone() });
                Value::Null
            }
        };
        let action = without_nulls(json!({"id": action_id, "value": value, "sourceMessageId": message_id}));
        Ok(Event::Action { action, human_response })
    }

    /// Only the first decision counts. Returns the human response, where the approval has one.
    fn record_decision(&mut self, approval_id: &str, approved: bool, automatic: bool) -> Value {
        let Some(position) = self.thread.approvals.iter().position(|approval| approval.id == approval_id)
        else {
            return Value::Null;
        };
        let Approval { id, name, .. } = self.thread.approvals.remove(position);
        self.thread.record(ActivityKind::ToolApprovalDecision { approval_id: id, name, approved, automatic });
        let Some(position) = self.open_interaction(|open| open.action_key == approval_id) else {
            return Value::Null;
        };
        let interaction = self.close(position);
        let (status, option) = if approved { ("approved", "approve") } else { ("denied", "deny") };
        self.response(&interaction, status, None, Some(option))
    }

    fn record_choice(&mut self, action_id: &str) -> Result<Value, ControlError> {
        let verdict_for = |open: &Interaction| action_id.strip_prefix(&format!("human:{}:", open.action_key));
        let position = self.open_interaction(|open| verdict_for(open).is_some()).ok_or_else(|| {
            ControlError::impossible(format!("the human request of {action_id:?} is answered or has expired"))
        })?;
        let verdict = verdict_for(&self.thread.interactions[position]).unwrap_or_default();
        let status = match verdict {
            "approve" => "approved",
            "deny" => "denied",
            _ => "answered",
        };
        Ok(self.settle(position, status, None, Some(verdict.strip_prefix("opt:").unwrap_or(verdict))))
    }

    /// A new message supersedes them: each is recorded as denied, and loses its card.
    pub(super) fn deny_pending_approvals(&mut self) {
        for approval in self.thread.approvals.clone() {
            if let Some(id) = self.card_of(&approval).filter(|_| self.thread.channel.deletes)
                && self.thread.remove(&id, Sender::Agent)
            {
                self.thread.record(ActivityKind::Delete { message_id: id });
            }
            self.record_decision(&approval.id, false, true);
        }
    }

    /// An agent may post a card of its own after the request.
    fn card_of(&self, approval: &Approval) -> Option<String> {
        approval.message_id.clone().or_else(|| {
            let action_id = format!("tool-approval:approve:{}", approval.id);
            choices(self.thread).find(|choice| choice.action_id == action_id).map(|choice| choice.message_id)
        })
    }

    pub(super) fn open_ask(&self) -> Option<usize> {
        let subscriber = &self.thread.conversation.subscriber_id;
        self.open_interaction(|open| open.request.kind == "ask" && open.request.to.contains(subscriber))
    }

    fn open_interaction(&self, is_wanted: impl Fn(&Interaction) -> bool) -> Option<usize> {
        let now = Instant::now();
        self.thread.interactions.iter().rposition(|open| open.expires > now && is_wanted(open))
    }

    /// Records the answer, and returns it as the payload's `humanResponse`.
    pub(super) fn settle(
        &mut self,
        position: usize,
        status: &str,
        text: Option<&str>,
        option: Option<&str>,
    ) -> Value {
        let interaction = self.close(position);
        let response = self.response(&interaction, status, text, option);
        self.thread.record(ActivityKind::HumanResponse {
            request_id: interaction.request.request_id,
            interaction_id: interaction.id,
            kind: interaction.request.kind,
            title: interaction.title,
            status: status.to_owned(),
            text: text.map(str::to_owned),
            option_id: option.map(str::to_owned),
        });
        response
    }

    fn close(&mut self, position: usize) -> Interaction {
        let interaction = self.thread.interactions.remove(position);
        for subscriber in &interaction.request.to {
            self.ledger.remove_pending_request(subscriber, interaction.expires);
        }
        interaction
    }

    fn response(
        &self,
        interaction: &Interaction,
        status: &str,
        text: Option<&str>,
        option: Option<&str>,
    ) -> Value {
        let (request, user) = (&interaction.request, &self.thread.conversation.subscriber_id);
        let (name, subscriber) = match request.to.first().filter(|_| !request.to.contains(user)) {
            Some(other) => (other.clone(), other),
            None => (self.thread.user_name(), user),
        };
        without_nulls(json!({
            "requestId": request.request_id,
            "interactionId": interaction.id,
            "kind": request.kind,
            "status": status,
            "expired": false,
            "text": text,
            "optionId": option,
            "respondedBy": name,
            "respondedBySubscriberId": subscriber,
        }))
    }
}
