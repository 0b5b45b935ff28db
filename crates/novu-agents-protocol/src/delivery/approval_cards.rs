//! Approval cards in a history, and the outcome that replaces one.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::BridgePayload;
use crate::effect::{Draft, Effect};
use crate::types::HistoryEntry;

/// How an approval ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Approved,
    Denied,
    Expired,
    /// The user wrote again before deciding.
    Void,
}

impl Verdict {
    /// With human interactions on, Novu says how the request ended, whichever button was pressed.
    pub(super) fn by_novu(payload: &BridgePayload) -> Option<Self> {
        let response = payload.human_response.as_ref()?;
        match response.status.as_str() {
            _ if response.expired => Some(Self::Expired),
            "expired" => Some(Self::Expired),
            "canceled" => Some(Self::Void),
            "denied" => Some(Self::Denied),
            "approved" => Some(Self::Approved),
            _ => None,
        }
    }

    /// Histories hold these texts, and an outcome is known again by them, so they must not change.
    fn text(self) -> &'static str {
        match self {
            Self::Approved => "This request was approved.",
            Self::Denied => "This request was denied.",
            Self::Expired => "This request has expired.",
            Self::Void => "This request was withdrawn, because the conversation moved on.",
        }
    }
}

/// Whether a button approves, and the approval that it is for.
pub(super) fn read_button(action_id: &str) -> Option<(bool, &str)> {
    match action_id.strip_prefix("tool-approval:")?.split_once(':')? {
        ("approve", id) => Some((true, id)),
        ("deny", id) => Some((false, id)),
        _ => None,
    }
}

pub(super) fn card(entry: &HistoryEntry) -> &Value {
    entry.rich_content.as_ref().map_or(&Value::Null, |content| &content["card"])
}

pub(super) fn children(element: &Value) -> &[Value] {
    element["children"].as_array().map_or(&[], Vec::as_slice)
}

/// The approval whose buttons this entry shows.
pub(crate) fn approval_id(entry: &HistoryEntry) -> Option<&str> {
    fn within(element: &Value) -> Option<&str> {
        let own = element["id"].as_str().and_then(read_button);
        own.map(|(_, id)| id).or_else(|| children(element).iter().find_map(within))
    }
    within(card(entry))
}

pub(crate) fn is_outcome(entry: &HistoryEntry) -> bool {
    let verdicts = [Verdict::Approved, Verdict::Denied, Verdict::Expired, Verdict::Void];
    let last = children(card(entry)).last();
    last.is_some_and(|last| verdicts.iter().any(|verdict| last["content"] == verdict.text()))
}

pub(super) fn same_heading(one: &HistoryEntry, other: &HistoryEntry) -> bool {
    ["title", "subtitle"].iter().all(|member| card(one)[member] == card(other)[member])
}

/// The edit that leaves what a card said, and puts the outcome in place of its buttons.
pub(super) fn outcome_edit(message_id: &str, shown: &Value, verdict: Verdict) -> Effect {
    let outcome = json!({ "type": "text", "content": verdict.text() });
    let kept = children(shown)
        .iter()
        .filter(|element| element.get("children").is_none() || element["type"] == "fields");
    let whole = json!({
        "type": "card",
        "title": shown["title"],
        "subtitle": shown["subtitle"],
        "children": Value::from_iter(kept.chain([&outcome]).cloned()),
    });
    // Novu's own card may hold something that we would not send.
    let message = Draft::check(whole, Value::Null, None)
        .or_else(|_| Draft::check(json!({ "type": "card", "children": [outcome] }), Value::Null, None))
        .expect("a card with one text is valid");
    Effect::Edit { id: message_id.into(), message }
}
