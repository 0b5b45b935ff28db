//! Clicks, and the human requests that they settle.

use std::time::Instant;

use serde_json::{Value, json};

use super::actor::{ActionResult, Actor};
use super::choices::{Choice, approval_buttons, choices, not_among, of_message};
use crate::dispatcher::Event;
use crate::error::ControlError;
use crate::json::without_nulls;
use crate::snapshot::ActivityKind;
use crate::world::Interaction;

impl Actor<'_> {
    pub(super) fn click(
        &mut self,
        target: &str,
        value: Option<&str>,
        message_id: Option<&str>,
    ) -> ActionResult {
        let offered =
            || choices(self.thread).filter(|choice| message_id.is_none_or(|id| choice.message_id == id));
        let stale = approval_buttons(self.thread).filter(|choice| message_id == Some(&choice.message_id));
        let found = offered().chain(stale).find(|choice| choice.fits(target, value));
        let wanted = value.map_or_else(|| target.to_owned(), |value| format!("{target}: {value}"));
        let found = found.ok_or_else(|| not_among(&wanted, offered()))?;
        let is_exact =
            |choice: &Choice| choice.message_id == found.message_id && choice.is_exactly(target, value);
        let exact = offered().find(is_exact);
        let choice = exact.unwrap_or(found);
        if let Some(value) = choice.value.clone().filter(|_| choice.option_label.is_some()) {
            self.thread
                .picks
                .entry(choice.message_id.clone())
                .or_default()
                .insert(choice.action_id.clone(), value);
        }
        self.press(&choice.action_id, choice.value, Some(choice.message_id))
    }

    pub(super) fn answer(&mut self, text: &str, request_id: Option<String>) -> ActionResult {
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
        let on_card = || of_message(self.thread, message_id.as_deref()).into_iter();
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
    ) -> ActionResult {
        let approval = action_id.strip_prefix("tool-approval:").and_then(|rest| rest.split_once(':'));
        let human_response = match approval {
            Some((verdict @ ("approve" | "deny"), id)) => self.record_click(id, verdict == "approve"),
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

    pub(super) fn open_ask(&self) -> Option<usize> {
        let subscriber = &self.thread.conversation.subscriber_id;
        self.open_interaction(|open| open.request.kind == "ask" && open.request.to.contains(subscriber))
    }

    pub(super) fn open_interaction(&self, is_wanted: impl Fn(&Interaction) -> bool) -> Option<usize> {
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

    pub(super) fn close(&mut self, position: usize) -> Interaction {
        let interaction = self.thread.interactions.remove(position);
        for subscriber in &interaction.request.to {
            self.ledger.remove_pending_request(subscriber, interaction.expires);
        }
        interaction
    }

    pub(super) fn response(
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
        let is_expired = status == "expired";
        let prefix = if interaction.is_tool_approval { "tool_approval:" } else { "" };
        without_nulls(json!({
            "requestId": format!("{prefix}{}", request.request_id),
            "interactionId": interaction.id,
            "kind": request.kind,
            "status": status,
            "expired": is_expired,
            "text": text,
            "optionId": option,
            "respondedBy": (!is_expired).then_some(name),
            "respondedBySubscriberId": (!is_expired).then_some(subscriber),
        }))
    }
}
