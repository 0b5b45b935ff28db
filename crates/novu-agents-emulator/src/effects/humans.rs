//! Requests to people. Novu answers 200 to every failure here but the plan's limit.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use novu_agents_protocol::limits::{HUMAN_EXTRA_ACTIONS, HUMAN_OPTIONS, HUMAN_RECIPIENTS, HUMAN_TTL_SECONDS};
use serde_json::{Value, json};

use super::{Content, Effects};
use crate::api_error::ApiError;
use crate::json::{LooseJson, without_nulls};
use crate::snapshot::HumanRequest;
use crate::text::is_space;
use crate::world::Interaction;

const DEFAULT_TTL_SECONDS: i64 = 86_400;

pub(crate) fn is_human_kind(kind: &Value) -> bool {
    matches!(kind.as_str(), Some("ask" | "approve" | "choose" | "tell"))
}

/// The distinct subscribers in a `to`, or `None` where Novu does not accept it.
pub(crate) fn recipients(to: &Value) -> Option<Vec<String>> {
    let listed = to.as_array().map_or(std::slice::from_ref(to), Vec::as_slice);
    let ids =
        listed.iter().map(|id| Some(id.as_str()?.trim_matches(is_space))).collect::<Option<Vec<_>>>()?;
    let mut seen = HashSet::new();
    let ids: Vec<_> =
        ids.into_iter().filter(|id| !id.is_empty() && seen.insert(*id)).map(str::to_owned).collect();
    HUMAN_RECIPIENTS.contains(&ids.len()).then_some(ids)
}

/// What the agent, Novu and the card's buttons each call a request.
pub(super) struct RequestIds<'a> {
    pub request_id: &'a str,
    pub interaction_id: String,
    pub action_key: &'a str,
}

impl Effects<'_> {
    pub(super) fn ask_human(&mut self, signal: &Value) -> Result<(), ApiError> {
        let request_id = signal["requestId"].non_blank().unwrap_or_default();
        let kind = signal["kind"].as_str().unwrap_or_default();
        if self.switches.is_3_19() {
            return self.drop_interaction(request_id, "release 3.19 has no human requests").map(drop);
        }
        if !self.switches.human_interactions {
            return self.drop_interaction(request_id, "human interactions are switched off").map(drop);
        }
        if request_id.is_empty() || !is_human_kind(&signal["kind"]) {
            return self.drop_interaction(request_id, "its kind or requestId is malformed").map(drop);
        }
        let interaction_id = format!("hi_{}", self.ledger.next_number());
        let action_key = signal["actionIdentifier"].non_empty().unwrap_or(&interaction_id);
        let names = RequestIds { request_id, interaction_id: interaction_id.clone(), action_key };
        match human_card(kind, &signal["card"], action_key) {
            Ok(card) => self.open_interaction(names, kind, signal, Some(Content::card(card))).map(drop),
            Err(reason) => self.drop_interaction(request_id, reason).map(drop),
        }
    }

    /// Posts `content`, returns its id, and waits for an answer. `options` holds `to`, `from` and
    /// `ttlSeconds`.
    pub(super) fn open_interaction(
        &mut self,
        RequestIds { request_id, interaction_id, action_key }: RequestIds,
        kind: &str,
        options: &Value,
        content: Option<Content>,
    ) -> Result<Option<String>, ApiError> {
        let subscriber = || Some(vec![self.thread.conversation.subscriber_id.clone()]);
        let Some(to) = options["to"].given().map_or_else(subscriber, recipients) else {
            return self.drop_interaction(request_id, "it needs 1 to 50 recipients");
        };
        let awaits_answer = kind != "tell";
        if awaits_answer && !to.iter().all(|subscriber| self.ledger.has_room_for_request(subscriber)) {
            return self.drop_interaction(request_id, "a recipient has 25 open requests already");
        }
        let message_id = match content.map(|content| self.post(content.into())).transpose() {
            Ok(message_id) => message_id,
            Err(error) if error.is_plan_limit() => return Err(error),
            Err(_) => return self.drop_interaction(request_id, "its card could not be posted"),
        };
        let ttl_seconds = options["ttlSeconds"].as_i64().unwrap_or(DEFAULT_TTL_SECONDS);
        let ttl_seconds = ttl_seconds.clamp(0, *HUMAN_TTL_SECONDS.end()).unsigned_abs();
        let request = HumanRequest {
            request_id: request_id.to_owned(),
            kind: kind.to_owned(),
            to,
            from: options["from"].string(),
            ttl_seconds,
            message_id: message_id.clone(),
        };
        // A tool approval has a row of its own.
        if let Some(id) = &message_id
            && options["type"] == "human"
        {
            let card = &options["card"];
            let interaction = json!({
                "interactionIdentifier": interaction_id, "kind": kind, "title": card["title"], "requestId": request_id,
                "subtitle": card["subtitle"], "body": card["body"],
            });
            self.thread.request_cards.insert(interaction_id.clone(), id.clone());
            self.thread.mark_as_request(id, without_nulls(interaction));
        }
        self.thread.conversation.human_requests.push(request.clone());
        if awaits_answer {
            let expires = Instant::now() + Duration::from_secs(ttl_seconds);
            request.to.iter().for_each(|subscriber| self.ledger.add_pending_request(subscriber, expires));
            let (title, action_key) =
                (options["card"]["title"].string().unwrap_or_default(), action_key.to_owned());
            self.thread.interactions.push(Interaction {
                id: interaction_id,
                action_key,
                title,
                request,
                expires,
                is_tool_approval: options["type"] != "human",
            });
        }
        Ok(message_id)
    }

    fn drop_interaction(&mut self, request_id: &str, reason: &str) -> Result<Option<String>, ApiError> {
        self.thread.note_dropped(format!("human request {request_id:?}: {reason}"));
        Ok(None)
    }
}

/// The card that the person sees: the agent's own, or one built from its title and labels.
fn human_card(kind: &str, card: &Value, action_id: &str) -> Result<Value, &'static str> {
    let title = card["title"].non_blank().ok_or("its card has no title")?;
    if card["type"] == "card" {
        check_choice_count(kind, count_choice_buttons(card))?;
        return Ok(card.clone());
    }
    let (mut buttons, choices) = match kind {
        "approve" => (approve_and_deny(card, action_id), &card["extraActions"]),
        "choose" => (Vec::new(), &card["options"]),
        _ => (Vec::new(), &Value::Null),
    };
    check_choice_count(kind, choices.items().len())?;
    for (index, choice) in choices.items().iter().enumerate() {
        let (id, label) = match (choice.non_blank(), choice["id"].non_blank(), choice["label"].non_blank()) {
            (Some(label), ..) => (format!("opt_{}", index + 1), label),
            (_, Some("approve" | "deny"), _) if kind == "approve" => {
                return Err("an extra action has a reserved id");
            }
            (_, Some(id), Some(label)) => (id.to_owned(), label),
            _ => return Err("a choice has a blank id or label"),
        };
        buttons.push(json!({"type": "button", "id": format!("human:{action_id}:opt:{id}"), "label": label}));
    }
    Ok(build_card(title, card["subtitle"].non_blank(), card["body"].non_blank(), buttons))
}

fn check_choice_count(kind: &str, count: usize) -> Result<(), &'static str> {
    match kind {
        "approve" if count > HUMAN_EXTRA_ACTIONS => Err("it has more than 4 extra actions"),
        "choose" if !HUMAN_OPTIONS.contains(&count) => Err("it needs 2 to 10 options"),
        _ => Ok(()),
    }
}

fn count_choice_buttons(element: &Value) -> usize {
    let is_verdict =
        element["id"].as_str().is_some_and(|id| id.ends_with(":approve") || id.ends_with(":deny"));
    let own = usize::from(element["type"] == "button" && !is_verdict);
    own + element["children"].items().iter().map(count_choice_buttons).sum::<usize>()
}

fn approve_and_deny(labels: &Value, action_id: &str) -> Vec<Value> {
    let button = |verdict: &str, default: &str| {
        let label = labels[format!("{verdict}Label")].non_blank().unwrap_or(default);
        json!({"type": "button", "id": format!("human:{action_id}:{verdict}"), "label": label})
    };
    vec![button("approve", "Approve"), button("deny", "Deny")]
}

pub(super) fn build_card(
    title: &str,
    subtitle: Option<&str>,
    body: Option<&str>,
    buttons: Vec<Value>,
) -> Value {
    let text = body.map(|content| json!({"type": "text", "content": content}));
    let actions = (!buttons.is_empty()).then(|| json!({"type": "actions", "children": buttons}));
    let mut card = json!({"type": "card", "title": title});
    if let Some(subtitle) = subtitle {
        card["subtitle"] = subtitle.into();
    }
    card["children"] = text.into_iter().chain(actions).collect();
    card
}
