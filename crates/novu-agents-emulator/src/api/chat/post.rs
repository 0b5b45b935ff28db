//! `POST /v1/web-chat/conversations`: a message, a click or an approval.

use serde_json::{Map, Value, json};

use super::lookup::{not_found, own_thread};
use crate::api_error::{ApiError, ApiResult};
use crate::chat::{Feed, Session, hash};
use crate::fault::Fault;
use crate::json::{LooseJson, without_nulls};
use crate::state::State;
use crate::text::is_space;
use crate::user::{self, ChatInput};
use crate::world::{NewConversation, WEB_CHAT_PROVIDER, World};

const BODY_BYTES: usize = 100 * 1024;
const METADATA_KEYS: usize = 20;
const METADATA_KEY_LENGTH: usize = 64;
const METADATA_STRING_LENGTH: usize = 512;
const APPROVAL_PREFIXES: [&str; 3] = ["tool-approval:", "mcp-approval:", "direct-approval:"];

struct Post<'a> {
    agent_id: &'a str,
    conversation: Option<&'a str>,
    /// What a repeat is known by.
    key: Option<&'a str>,
    input: ChatInput<'a>,
}

pub(super) fn handle(
    state: &mut State,
    session: &Session,
    body: &Value,
    fault: Option<Fault>,
    secret_key: &str,
) -> ApiResult {
    let (is_3_19, world) = (state.world.switches.is_3_19(), &mut state.world);
    let own_id = is_3_19.then(|| format!("msg_{:012x}", world.ledger.next_number()));
    let Post { agent_id, conversation, key, input } = parse(body, own_id.as_deref())?;
    check_agent(world, agent_id)?;
    if world.switches.agent_hmac && !is_3_19 && body["agentHash"] != hash::of(secret_key, agent_id) {
        return Err(refuse("Please provide a valid agentHash"));
    }
    let thread = conversation.map(|identifier| own_thread(world, &session.viewer, identifier)).transpose()?;
    if thread.is_some_and(|thread| thread.conversation.agent_id != agent_id) {
        return Err(not_found());
    }
    if let Some(receipt) = key.and_then(|key| world.chat.receipts.get(key)) {
        return Ok(receipt.clone());
    }
    if fault == Some(Fault::PlanLimit) {
        let message = "The plan's limit of active conversations is reached";
        return Err(ApiError::exactly(402, json!({"reason": "conversations", "message": message})));
    }

    let profile = world.chat.profiles[&session.viewer.subscriber_id].clone();
    let id = thread.map(|thread| thread.conversation.id.clone()).unwrap_or_else(|| {
        let new = NewConversation::on("web_chat").agent_id(agent_id).subscriber(profile.clone());
        world.open_conversation(new.context(session.context.clone()))
    });
    let thread = world.threads.get_mut(&id).ok_or_else(ApiError::internal)?;
    thread.subscriber = profile;
    let identifier = thread.identifier();
    let message_id = user::act_in_chat(state, &id, input);
    if is_3_19 && conversation.is_none() {
        state.world.threads[&id].feed.iter().for_each(Feed::hide_once);
    }
    let receipt = json!({"data": without_nulls(json!({"identifier": identifier, "messageId": message_id}))});
    if let Some(key) = key {
        state.world.chat.receipts.insert(key.to_owned(), receipt.clone());
    }
    Ok(receipt)
}

/// Release 3.19 gives a message `own_id`, and reads no id, key or metadata of the client's.
fn parse<'a>(body: &'a Value, own_id: Option<&'a str>) -> Result<Post<'a>, ApiError> {
    let is_3_19 = own_id.is_some();
    if body.to_string().len() > BODY_BYTES {
        return Err(ApiError::new(413, "request entity too large"));
    }
    let agent_id = body["agentId"].non_blank().ok_or_else(|| refuse("agentId is required"))?;
    let conversation = id(body, "conversationIdentifier", "conv_")?.or(id(body, "id", "conv_")?);
    let (key, input) = match (&body["text"], &body["actionId"]) {
        (Value::String(text), Value::Null) => {
            let text = Some(text.trim_matches(is_space)).filter(|text| !text.is_empty());
            let text = text.ok_or_else(|| refuse("text must not be blank"))?;
            if is_3_19 {
                (None, ChatInput::Message { text, id: own_id, metadata: None })
            } else {
                let id = id(body, "messageId", "msg_")?;
                (id, ChatInput::Message { text, id, metadata: kept_metadata(&body["metadata"])? })
            }
        }
        (Value::Null, Value::String(action_id)) if !action_id.is_empty() => {
            let source = body["sourceMessageId"].non_blank();
            if source.is_none() && is_3_19 {
                return Err(refuse("sourceMessageId is required with actionId"));
            }
            conversation.ok_or_else(|| refuse("conversationIdentifier is required with an action"))?;
            if source.is_none() && !APPROVAL_PREFIXES.iter().any(|prefix| action_id.starts_with(prefix)) {
                return Err(refuse("sourceMessageId is required with an action that is no approval"));
            }
            if body["value"].given().is_some_and(|value| !value.is_string()) {
                return Err(refuse("value must be a string"));
            }
            let input = ChatInput::Action { action_id, value: body["value"].as_str(), source };
            (if is_3_19 { None } else { id(body, "idempotencyKey", "idem_")? }, input)
        }
        _ => return Err(refuse("Provide exactly one of text and actionId, as a string")),
    };
    Ok(Post { agent_id, conversation, key, input })
}

/// Novu keeps the first few short, flat members, and drops the others without a word.
fn kept_metadata(metadata: &Value) -> Result<Option<Value>, ApiError> {
    let Some(metadata) = metadata.given() else { return Ok(None) };
    let members = metadata.as_object().ok_or_else(|| refuse("metadata must be an object"))?;
    let fits = |text: &str, length| text.encode_utf16().count() <= length;
    let kept = members.iter().filter(|(key, value)| {
        let is_flat = !value.is_array() && !value.is_object();
        let is_short = value.as_str().is_none_or(|text| fits(text, METADATA_STRING_LENGTH));
        is_flat && is_short && fits(key, METADATA_KEY_LENGTH) && *key != "__proto__"
    });
    let kept: Map<_, _> = kept.take(METADATA_KEYS).map(|(key, value)| (key.clone(), value.clone())).collect();
    Ok((!kept.is_empty()).then_some(kept.into()))
}

/// An optional member that is `prefix` and twelve digits of base 36.
fn id<'a>(body: &'a Value, name: &str, prefix: &str) -> Result<Option<&'a str>, ApiError> {
    let are_digits = |digits: &str| {
        digits.len() == 12 && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z'))
    };
    let check = |value: &'a Value| {
        let id = value.as_str().filter(|id| id.strip_prefix(prefix).is_some_and(are_digits));
        id.ok_or_else(|| refuse(&format!("{name} must be {prefix} and 12 digits or lower-case letters")))
    };
    body[name].given().map(check).transpose()
}

fn check_agent(world: &World, agent_id: &str) -> Result<(), ApiError> {
    let agent = world.agents.get(agent_id).filter(|agent| world.switches.agent_active && agent.is_active());
    let mut links = agent.into_iter().flat_map(|agent| &agent.links);
    let is_linked =
        links.any(|link| world.integrations[&link.integration_id].provider_id == WEB_CHAT_PROVIDER);
    is_linked.then_some(()).ok_or_else(|| refuse("The agent is unknown, inactive or not linked to web chat"))
}

/// This route's own refusals have no `statusCode`.
fn refuse(message: &str) -> ApiError {
    ApiError::exactly(400, json!({"message": message}))
}
