//! `POST /v1/agents/{agentId}/reply`. There is no transaction: when a step fails, the earlier
//! ones stay done.

use serde_json::{Value, json};

use super::reply_fields;
use crate::api_error::ApiError;
use crate::effects::{Content, Effects};
use crate::fault::Fault;
use crate::json::LooseJson;
use crate::snapshot::ActivityKind;
use crate::world::World;

const ACTIONS: [&str; 10] = [
    "reply",
    "edit",
    "resolve",
    "signals",
    "toolResults",
    "toolApprovalRequest",
    "addReactions",
    "deleteMessages",
    "typing",
    "error",
];
/// Only these make Novu look at the integration and at whether the agent is active.
const NEED_A_CHANNEL: [&str; 6] = ["reply", "edit", "error", "resolve", "signals", "toolApprovalRequest"];
const BEFORE_THE_POST: [&str; 2] = ["typing", "toolResults"];
const APOLOGY: &str = "Something went wrong while processing your message. Please try again in a moment.";

pub(super) fn handle(
    world: &mut World,
    agent_id: &str,
    body: &Value,
    fault: Option<Fault>,
) -> Result<Value, ApiError> {
    let actions = checked_actions(world, body)?;
    let integration = text(&body["integrationIdentifier"]);
    let known = world.integration_named(integration);
    let is_known = known.is_some();
    let is_linked = world
        .agents
        .get(agent_id)
        .map(|agent| known.is_some_and(|known| agent.link_to(&known.meta.id).is_some()));
    let mut effects = Effects::on(world, text(&body["conversationId"]), fault)?;
    let is_linked = is_linked.ok_or_else(|| ApiError::new(404, "Agent not found"))?;
    if effects.thread.conversation.agent_id != agent_id {
        return Err(ApiError::new(403, "Agent identifier does not match this conversation"));
    }

    match &body["typing"] {
        Value::Null => {}
        Value::String(_) => {
            effects.stop_typing();
            let has_failed = std::mem::take(&mut effects.thread.has_reported_error);
            effects.end_turn(if has_failed { "error" } else { "completed" });
        }
        typing => effects.start_typing(typing["status"].as_str()),
    }
    if actions.iter().any(|action| NEED_A_CHANNEL.contains(action)) {
        effects.check_agent_active()?;
        if is_known && !is_linked {
            return Err(ApiError::new(
                422,
                format!("Integration {integration} is not linked to agent {agent_id}"),
            ));
        }
        if !is_known {
            return Err(ApiError::new(
                404,
                format!("Integration {integration} not found for agent {agent_id}"),
            ));
        }
    }
    let message_id = if actions.contains(&"error") {
        effects.thread.has_reported_error = true;
        Some(effects.post_notice(APOLOGY)?)
    } else if let Some(edit) = body["edit"].given() {
        let (id, content) = (text(&edit["messageId"]), &edit["content"]);
        effects.edit(id, Content::from_wire(content, content["files"].items()))?;
        Some(id.to_owned())
    } else {
        post_with_effects(&mut effects, body)?
    };
    let thread_id = &effects.thread.conversation.platform_thread_id;
    Ok(json!({"data": message_id.map(|id| json!({"messageId": id, "platformThreadId": thread_id}))}))
}

/// Applies what comes before the post or edit, and returns the rest. None when there is neither.
pub(super) fn apply_until_post(
    world: &mut World,
    agent_id: &str,
    body: &Value,
) -> Result<Option<Value>, ApiError> {
    let actions = checked_actions(world, body)?;
    if !actions.iter().any(|action| matches!(*action, "reply" | "edit" | "error")) {
        return Ok(None);
    }
    let (mut early, mut rest) = (body.clone(), body.clone());
    for action in &actions {
        let other_half = if BEFORE_THE_POST.contains(action) { &mut rest } else { &mut early };
        other_half[action] = Value::Null;
    }
    if actions.iter().any(|action| BEFORE_THE_POST.contains(action)) {
        handle(world, agent_id, &early, None)?;
    }
    Ok(Some(rest))
}

fn checked_actions(world: &World, body: &Value) -> Result<Vec<&'static str>, ApiError> {
    reply_fields::check(body, world.switches.release)?;
    let actions: Vec<_> = ACTIONS.into_iter().filter(|action| is_present(&body[action])).collect();
    check_combination(&actions)?;
    Ok(actions)
}

/// A string that the field rules have vouched for.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_present(action: &Value) -> bool {
    match action {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

fn check_combination(actions: &[&str]) -> Result<(), ApiError> {
    let has = |action| actions.contains(&action);
    let message = if has("error") && actions.len() > 1 {
        "error cannot be combined with any other action"
    } else if has("reply") && has("edit") {
        "Only one of reply or edit can be provided"
    } else if has("edit") && actions.iter().any(|action| !matches!(*action, "edit" | "typing")) {
        "edit cannot be combined with any action other than typing"
    } else if actions.is_empty() {
        "At least one of reply, edit, resolve, signals, toolResults, toolApprovalRequest, addReactions, \
         deleteMessages, plan, typing or error must be provided"
    } else {
        return Ok(());
    };
    Err(ApiError::new(400, message))
}

/// A message with its effects, in Novu's order.
fn post_with_effects(effects: &mut Effects, body: &Value) -> Result<Option<String>, ApiError> {
    for result in body["toolResults"].items() {
        effects.thread.record(ActivityKind::ToolResult {
            tool_call_id: text(&result["toolCallId"]).to_owned(),
            tool_name: result["toolName"].string(),
            output: result["output"].clone(),
            preview: result["preview"].string(),
        });
    }
    let reply = &body["reply"];
    let message_id = match body["toolApprovalRequest"].given() {
        Some(request) => effects.request_approval(request, reply)?,
        None if reply.is_null() => None,
        None if reply["toolApprovalCard"].is_null() => {
            Some(effects.post(Content::from_wire(reply, reply["files"].items()).into())?)
        }
        None => return Err(ApiError::new(400, "toolApprovalCard requires a toolApprovalRequest")),
    };
    effects.signals(body["signals"].items())?;
    for reaction in body["addReactions"].items() {
        effects.react(text(&reaction["messageId"]), text(&reaction["emojiName"]), true);
    }
    for message in body["deleteMessages"].items() {
        effects.delete(text(&message["messageId"]));
    }
    if let Some(resolve) = body["resolve"].given() {
        effects.resolve(resolve["summary"].string());
    }
    Ok(message_id)
}
