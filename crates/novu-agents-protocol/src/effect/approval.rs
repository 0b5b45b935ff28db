//! What the user sees when a tool call needs approval.

use serde_json::Value;

use super::verbs::checked;
use super::{Checked, Draft};
use crate::generated::shapes;
use crate::text::{excerpt, is_web_url};
use crate::types::{ButtonStyle, Card, CardButton, Content, ToolApprovalCard, ToolCall};

pub(super) const TITLE: &str = "Tool approval required";

/// The message to post for `call`, or `None` where Novu is to post its default card.
///
/// `card` is null, Novu's wording for its own card, markdown, or a whole card. Only the reply route
/// takes the wording, so for ingest it is made into an ordinary card with the same buttons.
pub fn approval_card(call: &ToolCall, card: Value, is_reply_route: bool) -> Checked<Option<Draft>> {
    let is_content = |member: &str| card.get(member).is_some();
    let wording = match card {
        Value::Null => return Ok(None),
        Value::Object(_)
            if card["type"] != "card" && !["markdown", "card", "children"].into_iter().any(is_content) =>
        {
            checked(&shapes::TOOL_APPROVAL_CARD, card)?
        }
        content => return Draft::check(content, Value::Null, None).map(Some),
    };
    let content =
        if is_reply_route { Content::ToolApprovalCard(wording) } else { ordinary_card(call, wording).into() };
    Ok(Some(Draft { content, files: Vec::new() }))
}

fn ordinary_card(call: &ToolCall, wording: ToolApprovalCard) -> Card {
    let summary = || match &call.input {
        Some(input) => format!("{} {}", call.name, excerpt(&input.to_string(), 300)),
        None => call.name.clone(),
    };
    let mut card = Card::titled(wording.title.as_deref().unwrap_or(TITLE))
        .with_subtitle(wording.subtitle.unwrap_or_else(summary));
    match wording.icon {
        Some(url) if is_web_url(&url) => card.image_url = Some(url),
        Some(_) => tracing::warn!(
            "a turn cannot show an icon from Novu's catalogue on an approval card; give its URL"
        ),
        None => {}
    }
    wording.body.into_iter().fold(card, Card::text).actions(buttons(
        call,
        wording.approve_label,
        wording.deny_label,
    ))
}

/// Novu knows an approval's buttons by their ids.
pub(super) fn buttons(call: &ToolCall, approve: Option<String>, deny: Option<String>) -> [CardButton; 2] {
    let button = |decision, label| CardButton::new(format!("tool-approval:{decision}:{}", call.id), label);
    [
        button("approve", approve.unwrap_or("Approve".into())).with_style(ButtonStyle::PRIMARY),
        button("deny", deny.unwrap_or("Deny".into())),
    ]
}
