//! Listing, reading, changing and deleting conversations.

use std::borrow::Cow;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::{Call, data, owned};
use crate::api::paging::{Paging, Rows};
use crate::api_error::{ApiError, ApiResult};
use crate::json::{iso, without_nulls};
use crate::snapshot::Status;
use crate::world::{Thread, World};

#[derive(Debug, Default, PartialEq)]
struct Filter<'a> {
    status: Option<Status>,
    agent_id: Option<&'a str>,
    subscriber_id: Option<&'a str>,
    identifier: Option<String>,
    providers: Vec<&'a str>,
    created_after: Option<String>,
}

impl<'a> Filter<'a> {
    fn of(call: &'a Call) -> Result<Self, ApiError> {
        let invalid = |rule: &str| ApiError::invalid_fields(vec![rule.to_owned()]);
        let status = call.query("status").map(|status| match status {
            "active" => Ok(Status::Active),
            "resolved" => Ok(Status::Resolved),
            _ => Err(invalid("status must be one of: active, resolved")),
        });
        let created_after = call.query("createdAfter").map(|text| {
            parse_time(text)
                .map(iso)
                .ok_or_else(|| invalid("createdAfter must be a valid ISO 8601 date string"))
        });
        let providers = call.query.0.iter().filter(|(name, _)| name == "provider" || name == "provider[]");
        Ok(Self {
            status: status.transpose()?,
            agent_id: call.query("agentId"),
            subscriber_id: call.query("subscriberId"),
            identifier: call.query("identifier").map(str::to_lowercase),
            providers: providers.map(|(_, provider)| provider.as_str()).collect(),
            created_after: created_after.transpose()?,
        })
    }

    fn keeps(&self, thread: &Thread) -> bool {
        let conversation = &thread.conversation;
        self.status.is_none_or(|status| status == conversation.status)
            && self.agent_id.is_none_or(|id| id == conversation.agent_id)
            && self.subscriber_id.is_none_or(|id| thread.subscriber["subscriberId"] == id)
            && self.identifier.as_ref().is_none_or(|part| thread.identifier().contains(part))
            && (self.providers.is_empty() || self.providers.contains(&conversation.platform.as_str()))
            && self.created_after.as_ref().is_none_or(|time| thread.created_at >= *time)
    }
}

/// A date, or a time that is in UTC unless it has an offset.
fn parse_time(text: &str) -> Option<SystemTime> {
    let Some(sign) = text.rfind(['+', '-']).filter(|sign| *sign > "2026-01-01".len()) else {
        let parse = |text: &str| humantime::parse_rfc3339_weak(text).ok();
        return parse(text).or_else(|| parse(&format!("{text}T00:00:00")));
    };
    let (hours, minutes) = text[sign + 1..].split_once(':')?;
    let minutes = u64::from(hours.parse::<u8>().ok()?) * 60 + u64::from(minutes.parse::<u8>().ok()?);
    let (local, offset) =
        (humantime::parse_rfc3339_weak(&text[..sign]).ok()?, std::time::Duration::from_mins(minutes));
    let time =
        if text[sign..].starts_with('+') { local.checked_sub(offset) } else { local.checked_add(offset) }?;
    // Only these can be written again.
    let last = humantime::parse_rfc3339("9999-12-31T23:59:59Z").ok()?;
    Some(time.clamp(SystemTime::UNIX_EPOCH, last))
}

struct Listing<'a> {
    world: &'a World,
    filter: &'a Filter<'a>,
    /// Borrowed in the order of creation, which is also that of the ids.
    ids: Cow<'a, [String]>,
}

impl Rows for Listing<'_> {
    fn len(&self) -> usize {
        self.ids.len()
    }

    fn position(&self, id: &str) -> Option<usize> {
        // The ids are in order as text, unless they are sorted otherwise or a test chose some.
        let found = self.ids.binary_search_by(|own| own.as_str().cmp(id)).ok();
        found.or_else(|| self.ids.iter().position(|own| own == id))
    }

    fn json(&self, position: usize) -> Value {
        to_json(self.world, &self.world.threads[&self.ids[position]])
    }

    fn keeps(&self, position: usize) -> bool {
        self.filter.keeps(&self.world.threads[&self.ids[position]])
    }
}

pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    let (paging, filter) = (Paging::of(call.query)?, Filter::of(call)?);
    let total = count(world, &filter);
    let mut ids = Cow::Borrowed(world.thread_ids.as_slice());
    if paging.is_by_update {
        ids.to_mut().sort_by_key(|id| world.threads[id].last_activity_at());
    }
    Ok(paging.page(&Listing { world, filter: &filter, ids }, total))
}

/// A filter's count is kept until it could change, so that its later pages need no scan.
fn count(world: &mut World, filter: &Filter) -> usize {
    if *filter == Filter::default() {
        return world.threads.len();
    }
    let key = format!("{filter:?} of {} after {}", world.threads.len(), world.ledger.status_changes);
    if world.last_count.0 != key {
        world.last_count = (key, world.threads.values().filter(|thread| filter.keeps(thread)).count());
    }
    world.last_count.1
}

pub(super) fn get(world: &mut World, call: &Call) -> ApiResult {
    data(to_json(world, find(world, call)?))
}

pub(super) fn update(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        problems.one_of(&body.member("status"), &["active", "resolved"]);
        problems.optional_strings(body, &["title"]);
        problems.optional_object(&body.member("metadata"), |_, _| {});
    })?;
    let id = find(world, call)?.conversation.id.clone();
    let thread = world.threads.get_mut(&id).ok_or_else(ApiError::internal)?;
    if let Some(status) = call.body["status"].as_str() {
        thread.conversation.status = if status == "active" { Status::Active } else { Status::Resolved };
        world.ledger.status_changes += 1;
    }
    if let Some(title) = call.body["title"].as_str() {
        thread.title = Some(title.to_owned());
    }
    if let Some(metadata) = call.body["metadata"].as_object() {
        thread.conversation.metadata.clone_from(metadata);
    }
    get(world, call)
}

pub(super) fn delete(world: &mut World, call: &Call) -> ApiResult {
    let id = find(world, call)?.conversation.id.clone();
    world.delete_conversation(&id);
    Ok(Value::Null)
}

/// Paths name a conversation by its `identifier`, never by its database id.
pub(super) fn find<'w>(world: &'w World, call: &Call) -> Result<&'w Thread, ApiError> {
    world.thread_named(&call.parameters[0]).ok_or_else(|| ApiError::new(404, "Conversation not found"))
}

pub(super) fn user_id(thread: &Thread) -> String {
    let conversation = &thread.conversation;
    if thread.subscriber.is_null() {
        return format!("{}:user-{}", conversation.platform, conversation.subscriber_id);
    }
    conversation.subscriber_id.clone()
}

fn to_json(world: &World, thread: &Thread) -> Value {
    let (conversation, subscriber) = (&thread.conversation, &thread.subscriber);
    let user = if subscriber.is_null() {
        json!({"type": "platform_user", "id": user_id(thread)})
    } else {
        let members =
            ["subscriberId", "firstName", "lastName", "avatar"].map(|name| (name, subscriber[name].clone()));
        json!({"type": "subscriber", "id": user_id(thread), "subscriber": without_nulls(Value::from_iter(members))})
    };
    let agent = world.agents.get(&conversation.agent_id).filter(|_| world.has_agent_of(thread));
    let agent =
        agent.map(|agent| json!({"name": agent.settings["name"], "identifier": conversation.agent_id}));
    owned(json!({
        "_id": conversation.id,
        "identifier": thread.identifier(),
        "_agentId": thread.agent_row_id,
        "status": conversation.status,
        "title": thread.title.clone().or_else(|| thread.preview(&thread.first_message)).unwrap_or_default(),
        "metadata": conversation.metadata,
        "participants": [user, {"type": "agent", "id": thread.agent_row_id, "agent": agent}],
        "channels": [without_nulls(json!({
            "platform": conversation.platform,
            "_integrationId": thread.integration_id,
            "platformThreadId": conversation.platform_thread_id,
            "firstPlatformMessageId": thread.first_user_message,
        }))],
        "messageCount": thread.message_count(),
        "lastMessagePreview": thread.preview(&thread.last_message),
        "createdAt": thread.created_at,
        "lastActivityAt": thread.last_activity_at(),
    }))
}
