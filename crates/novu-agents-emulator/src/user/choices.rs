//! What a user can click on the cards of a conversation.

use serde_json::Value;

use crate::error::ControlError;
use crate::json::LooseJson;
use crate::snapshot::ActivityKind;
use crate::world::{CardLayout, Thread, controls};

const LISTED_CHOICES: usize = 20;

/// A button, or one option of a select.
pub(super) struct Choice {
    pub message_id: String,
    pub action_id: String,
    pub label: String,
    pub value: Option<String>,
    pub option_label: Option<String>,
}

impl Choice {
    pub fn fits(&self, target: &str, value: Option<&str>) -> bool {
        let (own_value, option) = (self.value.as_deref(), self.option_label.as_deref());
        let is_named = self.action_id == target || self.label == target;
        match value {
            Some(_) => is_named && (own_value == value || option == value),
            None => option.map_or(is_named, |option| option == target),
        }
    }

    /// Whether it is named by its id and its value, which another's label cannot be mistaken for.
    pub fn is_exactly(&self, target: &str, value: Option<&str>) -> bool {
        self.action_id == target && self.value.as_deref() == value
    }

    fn describe(&self) -> String {
        let Self { action_id, label, .. } = self;
        match &self.option_label {
            Some(option) => format!("{option:?} (an option of {action_id})"),
            None => format!("{label:?} ({action_id})"),
        }
    }
}

/// The newest card's come first.
pub(super) fn choices(thread: &Thread) -> impl Iterator<Item = Choice> {
    let cards = thread.newest_first();
    let cards = cards.filter_map(|message| Some((&message.id, message.card.as_ref()?)));
    cards.flat_map(|(message_id, card)| of_card(thread, message_id, card))
}

/// The approve and deny buttons that any card has ever had, newest first. A user's screen may still
/// show them after an edit or a deletion.
pub(super) fn approval_buttons(thread: &Thread) -> impl Iterator<Item = Choice> {
    let cards = thread.conversation.history.iter().rev().filter_map(|activity| match &activity.kind {
        ActivityKind::Message { message_id, card, .. } | ActivityKind::Edit { message_id, card, .. } => {
            Some((message_id, card.as_ref()?))
        }
        _ => None,
    });
    let choices = cards.flat_map(|(message_id, card)| of_card(thread, message_id, card));
    choices.filter(|choice| choice.action_id.starts_with("tool-approval:"))
}

/// All of one message's, also those that its channel cannot show.
pub(super) fn of_message(thread: &Thread, message_id: Option<&str>) -> Vec<Choice> {
    let message = thread.newest_first().find(|message| Some(message.id.as_str()) == message_id);
    let Some((message_id, card)) = message_id.zip(message.and_then(|message| message.card.as_ref())) else {
        return Vec::new();
    };
    let enabled = controls(card).into_iter().filter(|element| element["disabled"] != true);
    enabled.flat_map(|element| of_element(message_id, element)).collect()
}

fn of_card(thread: &Thread, message_id: &str, card: &Value) -> Vec<Choice> {
    let mut elements = Vec::new();
    collect_shown(card, &mut CardLayout::new(thread), &mut elements);
    let enabled = elements.into_iter().filter(|element| element["disabled"] != true);
    enabled.flat_map(|element| of_element(message_id, element)).collect()
}

/// The refusal for a `target` that is not among `choices`.
pub(super) fn not_among(target: &str, choices: impl Iterator<Item = Choice>) -> ControlError {
    let listed: Vec<_> = choices.take(LISTED_CHOICES).map(|choice| choice.describe()).collect();
    let advice = match listed.as_slice() {
        [] => "no card shows a button or select on this channel".to_owned(),
        _ => format!("the user can click {}", listed.join(", ")),
    };
    ControlError::impossible(format!("there is no {target:?} to click; {advice}"))
}

fn collect_shown<'a>(parent: &'a Value, layout: &mut CardLayout, shown: &mut Vec<&'a Value>) {
    for child in parent["children"].items() {
        if layout.place(child["type"].as_str().unwrap_or_default(), parent["type"] == "actions").is_ok() {
            shown.push(child);
            collect_shown(child, layout, shown);
        }
    }
}

/// A link button gives none: Novu does not hear of its clicks.
fn of_element(message_id: &str, element: &Value) -> Vec<Choice> {
    let choice = |value: &Value, option_label| Choice {
        message_id: message_id.to_owned(),
        action_id: element["id"].string().unwrap_or_default(),
        label: element["label"].string().unwrap_or_default(),
        value: value.string(),
        option_label,
    };
    match element["type"].as_str() {
        Some("button") => vec![choice(&element["value"], None)],
        Some("select" | "radio_select") => {
            let options = element["options"].items().iter();
            options.map(|option| choice(&option["value"], option["label"].string())).collect()
        }
        _ => Vec::new(),
    }
}
