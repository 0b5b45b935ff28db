//! `POST /v1/agents/events/ingest`: the checks on a whole batch.

use serde_json::{Value, json};

use super::events;
use super::fields::{Field, Problems};
use crate::api_error::ApiError;
use crate::effects::Effects;
use crate::fault::Fault;
use crate::json::LooseJson;
use crate::world::World;

pub(super) fn handle(world: &mut World, body: &Value, fault: Option<Fault>) -> Result<Value, ApiError> {
    let envelopes = envelopes(body)?;
    let conversation_id = shared_member(envelopes, "conversationId", "conversation")?;
    let agent_id = shared_member(envelopes, "agentId", "agent")?;
    let agent_exists = world.agents.contains_key(agent_id);
    let mut effects = Effects::on(world, conversation_id, fault)?;
    if envelopes[0]["turnId"].as_str().is_some_and(|turn_id| effects.ledger.is_stopped(turn_id)) {
        envelopes.iter().for_each(|envelope| events::follow_turn(&mut effects, envelope));
        return Ok(json!({"data": {"abortTurn": true}}));
    }
    if !agent_exists {
        return Err(ApiError::new(400, "Agent not found"));
    }
    if effects.thread.conversation.agent_id != agent_id {
        return Err(ApiError::new(400, "Agent does not match this conversation"));
    }
    // The first error ends the batch, and does not say which event caused it.
    envelopes.iter().try_for_each(|envelope| events::apply(&mut effects, envelope))?;
    Ok(json!({}))
}

/// Applies the events before the first post or edit, and returns the rest. None when there is neither.
///
/// Novu stores a message's id before it posts, so a copy that arrives meanwhile counts as a repeat.
pub(super) fn apply_until_post(world: &mut World, body: &Value) -> Result<Option<Value>, ApiError> {
    let envelopes = envelopes(body)?;
    let conversation_id = shared_member(envelopes, "conversationId", "conversation")?;
    shared_member(envelopes, "agentId", "agent")?;
    for (index, envelope) in envelopes.iter().enumerate() {
        let event = &envelope["event"];
        let posts = match event["type"].as_str() {
            Some("message") => message_id(event).is_none_or(|id| world.ledger.claim(id, conversation_id)),
            Some("tool-approval-request") => event["deliverCard"] == true,
            Some("channel.edit" | "run-error") => true,
            _ => false,
        };
        if posts {
            let rest = json!({"events": envelopes[index..]});
            if index > 0 {
                handle(world, &json!({"events": envelopes[..index]}), None)
                    .inspect_err(|_| resume(world, &rest))?;
            }
            return Ok(Some(rest));
        }
    }
    Ok(None)
}

/// Frees the id that `apply_until_post` took, for the post itself to take.
pub(super) fn resume(world: &mut World, rest: &Value) {
    if let Some(id) = message_id(&rest["events"][0]["event"]) {
        world.ledger.unclaim(id);
    }
}

fn message_id(event: &Value) -> Option<&str> {
    event["messageId"].non_empty().filter(|_| event["type"] == "message")
}

/// At least one envelope, each well formed.
fn envelopes(body: &Value) -> Result<&[Value], ApiError> {
    let (mut problems, events) = (Problems::default(), Field::new("events", &body["events"]));
    let envelopes = events.value.items();
    problems.require(&events, !envelopes.is_empty(), "must contain at least 1 elements");
    problems.optional_objects(&events, |_, _| {});
    problems.into_result()?;
    let malformed = envelopes.iter().enumerate().filter(|(_, envelope)| !is_well_formed(envelope));
    let indexes: Vec<_> = malformed.map(|(index, _)| index.to_string()).collect();
    if !indexes.is_empty() {
        return Err(ApiError::new(
            400,
            format!("Invalid event envelopes at indexes: {}", indexes.join(", ")),
        ));
    }
    Ok(envelopes)
}

fn is_well_formed(envelope: &Value) -> bool {
    let event = &envelope["event"];
    envelope["version"] == 1
        && envelope["sequence"].is_number()
        && ["conversationId", "agentId", "runId", "turnId", "timestamp"]
            .iter()
            .all(|name| envelope[name].is_string())
        && event["type"].is_string()
        && (event["type"] != "message" || event["role"] == "user" || event["role"] == "assistant")
}

fn shared_member<'a>(envelopes: &'a [Value], name: &str, noun: &str) -> Result<&'a str, ApiError> {
    let first = &envelopes[0][name];
    let shared = first.as_str().filter(|_| envelopes.iter().all(|envelope| envelope[name] == *first));
    shared.ok_or_else(|| ApiError::new(400, format!("All events in a batch must belong to the same {noun}")))
}
