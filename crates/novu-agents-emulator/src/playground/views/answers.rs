//! What has become of the cards that ask the user something.

use std::collections::HashMap;
use std::time::Instant;

use crate::snapshot::{ActivityKind, HumanRequest};
use crate::world::{Thread, controls, label_of};

/// The newest request whose buttons the channel cannot show, and their labels.
pub(in crate::playground) fn typed_choices(thread: &Thread) -> Option<(&HumanRequest, Vec<&str>)> {
    let now = Instant::now();
    let mut open = thread.interactions.iter().filter(|open| open.expires > now && !open.is_tool_approval);
    let request =
        &open.next_back().filter(|open| open.request.kind != "ask" && !thread.channel.buttons)?.request;
    let card = thread.stored(request.message_id.as_ref()?)?.card.as_ref()?;
    Some((request, controls(card).into_iter().filter_map(|button| button["label"].as_str()).collect()))
}

pub(super) fn decision(approved: bool, automatic: bool) -> &'static str {
    match (approved, automatic) {
        (true, _) => "Approved",
        (false, false) => "Denied",
        (false, true) => "Denied automatically, because the user wrote again",
    }
}

/// The card of a human request, and its answer in the words that the user saw.
pub(super) fn answer<'a>(
    thread: &'a Thread,
    response: &'a ActivityKind,
) -> Option<(Option<&'a str>, &'a str)> {
    let ActivityKind::HumanResponse { interaction_id, status, text, option_id, .. } = response else {
        return None;
    };
    let message_id = thread.request_cards.get(interaction_id).map(String::as_str);
    let label = || {
        let (card, end) = (thread.stored(message_id?)?.card.as_ref()?, format!(":{}", option_id.as_ref()?));
        let id = controls(card)
            .into_iter()
            .filter_map(|button| button["id"].as_str())
            .find(|id| id.ends_with(&end))?;
        label_of(card, id, None)
    };
    Some((message_id, text.as_deref().or_else(label).or(option_id.as_deref()).unwrap_or(status)))
}

/// By message: how its approval was decided, or its question answered.
pub(super) fn outcomes(thread: &Thread) -> HashMap<&str, String> {
    let (mut outcomes, mut undecided) = (HashMap::new(), HashMap::<&str, Vec<&str>>::new());
    for activity in &thread.conversation.history {
        match &activity.kind {
            ActivityKind::Message { message_id, card: Some(card), .. } => {
                let ids = controls(card).into_iter().filter_map(|button| button["id"].as_str());
                for approval_id in ids.filter_map(|id| id.strip_prefix("tool-approval:approve:")) {
                    undecided.entry(approval_id).or_default().push(message_id);
                }
            }
            ActivityKind::ToolApprovalDecision { approval_id, approved, automatic, .. } => {
                let cards = undecided.remove(approval_id.as_str()).unwrap_or_default();
                outcomes
                    .extend(cards.into_iter().map(|card| (card, decision(*approved, *automatic).to_owned())));
            }
            other => {
                if let Some((Some(card), answer)) = answer(thread, other) {
                    outcomes.insert(card, format!("Answered: {answer}"));
                }
            }
        }
    }
    let now = Instant::now();
    for expired in thread.interactions.iter().filter(|open| open.expires <= now) {
        outcomes.extend(expired.request.message_id.as_deref().map(|card| (card, "Expired".to_owned())));
    }
    outcomes
}
