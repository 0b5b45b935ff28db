//! Finding the controls of a card, whether or not a channel shows them.

use serde_json::Value;

use crate::json::LooseJson;

/// The elements that have an action's id, in order.
pub(crate) fn controls(card: &Value) -> Vec<&Value> {
    let mut found = Vec::new();
    for child in card["children"].items() {
        found.extend(child["id"].is_string().then_some(child));
        found.extend(controls(child));
    }
    found
}

/// What the user read on the button or option that gives this id and value.
pub(crate) fn label_of<'a>(card: &'a Value, action_id: &str, value: Option<&str>) -> Option<&'a str> {
    let named = controls(card).into_iter().filter(|control| control["id"] == action_id);
    let mut choices = named.flat_map(|control| {
        control["options"].as_array().map_or(std::slice::from_ref(control), Vec::as_slice)
    });
    choices.find(|choice| choice["value"].as_str() == value)?["label"].as_str()
}
