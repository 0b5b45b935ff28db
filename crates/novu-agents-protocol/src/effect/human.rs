//! Human requests, in both of the shapes that Novu's servers have taken.

use std::collections::HashSet;

use serde_json::Value;

use super::verbs::{object, typed};
use super::{Checked, Effect, Verb};
use crate::rules::check_signal;
use crate::text::is_space;
use crate::types::{Addressees, Choice, HumanCard, HumanKind, HumanRequest, Signal};

pub(super) fn verb(kind: &HumanKind) -> Verb {
    match kind.as_str() {
        "approve" => Verb::AskApproval,
        "choose" => Verb::AskChoice,
        "tell" => Verb::Tell,
        _ => Verb::Ask,
    }
}

impl Effect {
    /// `request` has a `prompt` (text, Novu's wording or a whole card) and a `requestId`, and may have
    /// `options`, `to`, `sender` and `ttlSeconds`.
    pub fn human(kind: HumanKind, mut request: Value) -> Checked<Self> {
        let mut card = match request["prompt"].take() {
            card @ Value::Object(_) => card,
            title => object([("title", title)]),
        };
        let options = request["options"].take();
        if !options.is_null() && !options.as_array().is_some_and(Vec::is_empty) {
            card["options"] = options;
        }
        // A float that is whole passes the rules, and has to pass the typed parse as well.
        let ttl = request["ttlSeconds"].take();
        let whole_ttl =
            ttl.as_f64().filter(|seconds| seconds.fract() == 0.0).map(|seconds| (seconds as i64).into());
        let mut signal = object([
            ("type", "human".into()),
            ("kind", kind.as_str().into()),
            ("requestId", request["requestId"].take()),
            ("card", card),
            ("from", request["sender"].take()),
            ("ttlSeconds", whole_ttl.unwrap_or(ttl)),
            ("to", request["to"].take()),
        ]);
        check_signal(&mut signal)?;
        Ok(Self::Signal(Signal::Human(with_older_shape(typed(signal)))))
    }
}

fn with_older_shape(mut request: HumanRequest) -> HumanRequest {
    match &request.card {
        Some(HumanCard::Prompt(prompt)) => {
            request.prompt = Some(prompt.title.clone());
            request.options = prompt.options.iter().filter_map(label).collect();
        }
        Some(HumanCard::Card(card)) => {
            request.prompt = card.title.clone();
            // So that the card's own buttons can be `human:<request id>:…`.
            request.action_identifier = Some(request.request_id.clone());
        }
        _ => {}
    }
    request.to = request.to.map(distinct_ids);
    request
}

fn label(choice: &Choice) -> Option<String> {
    match choice {
        Choice::Label(label) => Some(label.clone()),
        Choice::Identified(choice) => Some(choice.label.clone()),
        Choice::Unknown(_) => None,
    }
}

/// The reply route tidies the ids in this way. Ingest does not.
fn distinct_ids(to: Addressees) -> Addressees {
    let ids = match to {
        Addressees::One(id) => vec![id],
        Addressees::Many(ids) => ids,
        unknown => return unknown,
    };
    let mut seen = HashSet::new();
    let trimmed = ids.iter().map(|id| id.trim_matches(is_space));
    Addressees::Many(trimmed.filter(|id| !id.is_empty() && seen.insert(*id)).map(String::from).collect())
}
