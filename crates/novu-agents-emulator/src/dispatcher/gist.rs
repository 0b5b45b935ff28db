//! What the user did, in a few words for the playground.

use serde_json::Value;

use crate::world::{Thread, label_of};

pub(super) fn of(payload: &Value, thread: &Thread) -> String {
    let (action, reaction, message) = (&payload["action"], &payload["reaction"], &payload["message"]);
    if let Some(id) = action["id"].as_str() {
        let card = action["sourceMessageId"].as_str().and_then(|id| thread.stored(id)?.card.as_ref());
        let value = action["value"].as_str();
        let gave = value.map_or_else(|| id.to_owned(), |value| format!("{id} = {value}"));
        return match card.and_then(|card| label_of(card, id, value)) {
            Some(label) => format!("Clicked “{label}” ({gave})"),
            None => gave,
        };
    }
    if let Some(emoji) = reaction["emoji"]["name"].as_str() {
        return format!("{} {emoji}", if reaction["added"] == true { "Added" } else { "Removed" });
    }
    let text = message["text"].as_str().filter(|text| !text.is_empty());
    let text = text.or(message["attachments"][0]["name"].as_str());
    text.map(|text| format!("“{}”", String::from_iter(text.chars().take(1000)))).unwrap_or_default()
}
