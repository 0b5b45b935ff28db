//! Integrations: channels, and the connectors of managed agents.

use serde_json::{Value, json};

use super::environments::{SECOND_ID, second_world};
use super::{Call, data, owned, slug, with_random_suffix};
use crate::api_error::{ApiError, ApiResult};
use crate::json::LooseJson;
use crate::world::{Integration, World};

const CHANNELS: [&str; 6] = ["in_app", "email", "sms", "chat", "push", "tool"];

/// A token sees those of every environment.
pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    let mut rows = Vec::new();
    if call.has_token && world.switches.second_environment {
        for integration in second_world(world).integrations.values() {
            let mut row = to_json(integration);
            row["_environmentId"] = SECOND_ID.into();
            rows.push(row);
        }
    }
    rows.extend(world.integrations.values().map(to_json));
    data(rows.into())
}

pub(super) fn create(world: &mut World, call: &Call) -> ApiResult {
    let (body, is_connector) = (call.body, call.body["kind"] == "agent");
    call.check(|problems, body| {
        problems.ids(body, if is_connector { &["providerId"] } else { &["providerId", "channel"] });
        problems.one_of(&body.member("channel"), &CHANNELS);
        problems.one_of(&body.member("kind"), &["delivery", "agent"]);
        problems.optional_strings(body, &["name", "identifier"]);
        problems.optional_boolean(&body.member("active"));
        problems.optional_object(&body.member("credentials"), |_, _| {});
    })?;
    let provider_id = call.text("providerId");
    let name = body["name"].non_empty().unwrap_or(provider_id);
    let identifier = match body["identifier"].non_empty() {
        Some(identifier) if world.integration_named(identifier).is_some() => {
            return Err(ApiError::new(409, "Integration with identifier already exists"));
        }
        Some(identifier) => identifier.to_owned(),
        None => with_random_suffix(&slug(name)),
    };
    let id =
        world.add_integration(&identifier, provider_id, body["channel"].as_str().filter(|_| !is_connector));
    let integration = world.integrations.get_mut(&id).ok_or_else(ApiError::internal)?;
    integration.name = name.to_owned();
    integration.active = body["active"] == true;
    integration.credentials = body["credentials"].given().cloned().unwrap_or_else(|| json!({}));
    data(to_json(integration))
}

fn to_json(integration: &Integration) -> Value {
    owned(json!({
        "_id": integration.meta.id,
        "name": integration.name,
        "identifier": integration.identifier,
        "providerId": integration.provider_id,
        "kind": if integration.channel.is_some() { "delivery" } else { "agent" },
        "channel": integration.channel,
        "credentials": integration.credentials,
        "configurations": {},
        "active": integration.active,
        "deleted": false,
        "primary": false,
        "createdAt": integration.meta.created_at,
        "updatedAt": integration.meta.updated_at,
    }))
}
