//! An approval card that shows a call's whole input.
//!
//! Novu's own shows only the first value, and a model chooses the order. A user could then approve a payment
//! having seen its memo, and neither its payee nor its amount.

use serde_json::Value;

use super::approval::{TITLE, buttons};
use crate::types::{Card, Platform, ToolCall};

/// Novu cuts its one value after this many.
const SUMMARY_CHARS: usize = 80;
/// WhatsApp cuts a card's body after 1,024.
const BODY_CHARS: usize = 900;
const MOST_LINES: usize = 20;
/// Web chat is given the whole input with the request, and the other channels have no buttons.
const PLATFORMS: [Platform; 5] =
    [Platform::SLACK, Platform::TEAMS, Platform::TELEGRAM, Platform::WHATSAPP, Platform::EMAIL];

/// `None` where Novu's own card serves.
pub fn input_card(call: &ToolCall, platform: Option<&Platform>) -> Option<Card> {
    let input = call.input.as_ref()?.as_object()?;
    let is_cut = |value: &Value| value.to_string().chars().count() > SUMMARY_CHARS;
    if !PLATFORMS.contains(platform?) || (input.len() <= 1 && !input.values().any(is_cut)) {
        return None;
    }
    let mut values = Vec::new();
    for (name, value) in input {
        add_values(name, value, &mut values);
    }
    // Each line has its own share, so that a long value cannot push another out of sight.
    let share = BODY_CHARS / values.len().min(MOST_LINES);
    let mut card = Card::titled(TITLE).with_subtitle(&call.name);
    for (name, value) in values.iter().take(MOST_LINES) {
        let name = shortened(name, share / 2);
        card = card.text(shortened(&format!("{name}: {value}"), share));
    }
    if values.len() > MOST_LINES {
        card = card.text(format!("…and {} more, not shown", values.len() - MOST_LINES));
    }
    Some(card.actions(buttons(call, None, None)))
}

/// Adds each value that is not an object, under a name such as `payee.iban`.
fn add_values<'a>(name: &str, value: &'a Value, values: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Object(members) if !members.is_empty() => {
            // A long name would otherwise be copied for each member.
            let name = shortened(name, SUMMARY_CHARS);
            for (member, value) in members {
                add_values(&format!("{name}.{member}"), value, values);
            }
        }
        _ => values.push((name.into(), value)),
    }
}

/// Spells out only what could break or reorder a line. `excerpt` would also spell out many scripts' vowel signs.
fn shortened(text: &str, most_chars: usize) -> String {
    let mut characters = text.chars().flat_map(|character| {
        let misleads =
            character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if misleads { character.escape_default().collect() } else { vec![character] }
    });
    let mut shown = String::from_iter(characters.by_ref().take(most_chars));
    shown.extend(characters.next().map(|_| '…'));
    shown
}
