//! Creating, reading, changing and deleting agents.

use serde_json::{Value, json};

use super::runtime::{self, Detail};
use super::{Call, USER_ID, data, emoji, length, owned, refuse_in_production, slug, with_random_suffix};
use crate::api::fields::{Field, Problems};
use crate::api::paging::Paging;
use crate::api_error::{ApiError, ApiResult};
use crate::bridge::Target;
use crate::effects::may_be_public;
use crate::fault::Fault;
use crate::json::{LooseJson, without_nulls};
use crate::text::is_web_url;
use crate::world::{Agent, RowMeta, World, is_agent_identifier};

const NAME_CHARS: usize = 60;
const IDENTIFIER_CHARS: usize = 60;
const URL_FIELDS: [&str; 2] = ["bridgeUrl", "devBridgeUrl"];
const BRIDGE_FIELDS: [&str; 3] = ["bridgeUrl", "devBridgeUrl", "devBridgeActive"];
const OTHER_FIELDS: [&str; 4] = ["name", "description", "active", "behavior"];
const BEHAVIOR_FIELDS: [&str; 5] =
    ["acknowledgeOnReceived", "reactionOnResolved", "subscriberAccess", "replyPolicy", "accessRule"];

/// Release 3.19.0 knows only the first three, and ignores the others.
fn behavior_fields(world: &World) -> &'static [&'static str] {
    if world.switches.is_3_19() { &BEHAVIOR_FIELDS[..3] } else { &BEHAVIOR_FIELDS }
}

pub(super) fn create(world: &mut World, call: &Call) -> ApiResult {
    let (body, is_managed) = (call.body, call.body["runtime"] == "managed");
    let adopted = body["managedRuntime"]["externalAgentId"].non_empty().filter(|_| is_managed);
    call.check(|problems, body| {
        if adopted.is_none() {
            problems.ids(body, &["name", "identifier"]);
        }
        let is_slug = |identifier: &Value| identifier.as_str().is_some_and(is_agent_identifier);
        problems.optional(
            &body.member("identifier"),
            is_slug,
            "must be letters and digits, joined by -, _ or .",
        );
        if length(call.text("identifier")) > IDENTIFIER_CHARS {
            problems.messages.push("Identifier must be 60 characters or fewer.".into());
        }
        common_rules(problems, body);
        problems.one_of(&body.member("runtime"), &["self-hosted", "managed"]);
        if is_managed {
            problems.object(&body.member("managedRuntime"), runtime::creation_rules);
        }
    })?;
    if call.fault == Some(Fault::PlanLimit) {
        return Err(ApiError::plan_limit_of("agents", world.agents.len()));
    }
    let managed = is_managed.then(|| runtime::provision(world, call)).transpose()?;
    // The name of an adopted agent comes from its provider, where the emulator knows only its id.
    let name = adopted.unwrap_or(call.text("name"));
    let mut identifier =
        adopted.map_or_else(|| call.text("identifier").to_owned(), |id| slug(&format!("adopted {id}")));
    if world.agents.contains_key(&identifier) {
        identifier = with_random_suffix(&identifier);
    }
    let mut agent =
        Agent::new(RowMeta::new(&mut world.ledger), name, if is_managed { "open" } else { "restricted" });
    agent.settings["description"] = body["description"].clone();
    agent.settings["active"] = (body["active"] != false).into();
    let agent = Agent { managed, ..agent };
    let created = to_json(world, &identifier, &agent, Detail::Written);
    world.agents.insert(identifier, agent);
    data(created)
}

pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    let (paging, wanted) =
        (Paging::of(call.query)?, call.query("identifier").unwrap_or_default().to_lowercase());
    let agents = world.agents.iter().filter(|(identifier, _)| identifier.to_lowercase().contains(&wanted));
    let rows = agents.map(|(identifier, agent)| (&agent.meta, (identifier, agent))).collect();
    Ok(paging.page_of_slice(rows, |(identifier, agent)| {
        let mut linked: Vec<_> = agent.links.iter().map(|link| &world.integrations[&link.integration_id]).collect();
        linked.sort_by_key(|integration| &integration.name);
        let summaries = linked.into_iter().map(|integration| {
            without_nulls(json!({
                "integrationId": integration.meta.id, "providerId": integration.provider_id, "name": integration.name,
                "identifier": integration.identifier, "channel": integration.channel, "active": integration.active,
            }))
        });
        let mut row = to_json(world, identifier, agent, Detail::Listed);
        row["integrations"] = summaries.collect();
        row
    }))
}

pub(super) fn get(world: &mut World, call: &Call) -> ApiResult {
    data(to_json(world, call.agent_id(), call.agent(world)?, Detail::Full))
}

pub(super) fn update(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        common_rules(problems, body);
        bridge_rules(problems, body);
        problems.optional_object(&body.member("behavior"), |problems, behavior| {
            behavior_rules(problems, behavior, world)
        });
    })?;
    change(world, call, &[&OTHER_FIELDS[..], &BRIDGE_FIELDS].concat())
}

pub(super) fn set_bridge(world: &mut World, call: &Call) -> ApiResult {
    call.check(bridge_rules)?;
    change(world, call, &BRIDGE_FIELDS)
}

pub(super) fn delete(world: &mut World, call: &Call) -> ApiResult {
    world.agents.remove(call.agent_id()).map(|_| Value::Null).ok_or_else(|| call.no_agent())
}

fn change(world: &mut World, call: &Call, fields: &[&str]) -> ApiResult {
    let may_be_cleared = |name: &str| name == "description" || URL_FIELDS.contains(&name);
    let given = fields.iter().filter_map(|name| Some((*name, call.body.get(name)?)));
    let known = behavior_fields(world);
    let is_change = |(name, value): &(&str, &Value)| match *name {
        "behavior" => known.iter().any(|key| value.get(key).is_some()),
        _ => !value.is_null() || may_be_cleared(name),
    };
    let changes: Vec<_> = given.filter(is_change).collect();
    if changes.is_empty() {
        return Err(ApiError::new(400, "At least one field must be provided."));
    }
    if changes.iter().any(|(name, _)| !matches!(*name, "active" | "bridgeUrl")) {
        refuse_in_production(world, "Only active and bridgeUrl can be changed")?;
    }
    let is_allowed =
        |url: &str| may_be_public(url) || (world.switches.loopback_bridges && Target::url(url).is_ok());
    if let Some(name) =
        URL_FIELDS.iter().find(|name| call.body[name].as_str().is_some_and(|url| !is_allowed(url)))
    {
        return Err(ApiError::new(
            400,
            format!("{name}: Requests to private or reserved IP addresses are not allowed."),
        ));
    }
    let agent = call.agent_mut(world)?;
    for (name, value) in changes {
        if name == "behavior" {
            let given = known.iter().filter_map(|key| Some((*key, value.get(key)?)));
            for (key, value) in given.filter(|(key, value)| !value.is_null() || *key == "reactionOnResolved")
            {
                agent.settings[name][key] = value.clone();
            }
        } else {
            agent.settings[name] = value.clone();
        }
        if name == "bridgeUrl" {
            agent.bridge = None;
        }
    }
    agent.meta.touch();
    data(to_json(world, call.agent_id(), call.agent(world)?, Detail::Written))
}

fn common_rules(problems: &mut Problems, body: &Field) {
    let is_name = |name: &Value| name.non_empty().is_some_and(|name| length(name) <= NAME_CHARS);
    problems.optional(&body.member("name"), is_name, "must be a string of 1 to 60 characters");
    problems.optional_strings(body, &["description"]);
    problems.optional_boolean(&body.member("active"));
}

fn bridge_rules(problems: &mut Problems, body: &Field) {
    for name in URL_FIELDS {
        problems.optional(
            &body.member(name),
            |url| url.as_str().is_some_and(is_web_url),
            "must be a URL address",
        );
    }
    problems.optional_boolean(&body.member("devBridgeActive"));
}

fn behavior_rules(problems: &mut Problems, behavior: &Field, world: &World) {
    problems.optional_boolean(&behavior.member("acknowledgeOnReceived"));
    let is_emoji = |value: &Value| emoji::names().any(|name| value == name);
    problems.optional(&behavior.member("reactionOnResolved"), is_emoji, "must be a known emoji name");
    if world.switches.is_3_19() {
        return problems.one_of(&behavior.member("subscriberAccess"), &["open", "restricted"]);
    }
    problems.one_of(&behavior.member("subscriberAccess"), &["open", "restricted", "rule"]);
    problems.one_of(&behavior.member("replyPolicy"), &["mention_only", "auto_reply", "smart"]);
    problems.optional_object(&behavior.member("accessRule"), |_, _| {});
}

fn to_json(world: &World, identifier: &str, agent: &Agent, detail: Detail) -> Value {
    let mut row = json!({
        "_id": agent.meta.id,
        "identifier": identifier,
        "runtime": if agent.managed.is_some() { "managed" } else { "self-hosted" },
        "visibility": "public",
        "managedRuntime": agent.managed.as_ref().map(|managed| runtime::to_json(world, managed, detail)),
        "createdBy": USER_ID,
        "createdAt": agent.meta.created_at,
        "updatedAt": agent.meta.updated_at,
    });
    for name in OTHER_FIELDS.iter().chain(&BRIDGE_FIELDS) {
        row[name] = agent.settings[name].clone();
    }
    row["devBridgeActive"] = (agent.settings["devBridgeActive"] == true).into();
    if let Some(bridge) = agent.bridge.as_ref().filter(|bridge| !bridge.is_function()) {
        row["bridgeUrl"] = bridge.url.as_str().into();
    }
    if let Some(behavior) = row["behavior"].as_object_mut() {
        behavior.retain(|key, _| behavior_fields(world).contains(&key.as_str()));
    }
    owned(row)
}
