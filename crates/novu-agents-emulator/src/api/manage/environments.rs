//! The organisation's environments, and the one that a dashboard token names.

use http::HeaderMap;
use http::header::AUTHORIZATION;
use serde_json::{Value, json};

use super::{Call, ENVIRONMENT_ID, ORGANIZATION_ID, data};
use crate::api_error::{ApiError, ApiResult};
use crate::world::{DEMO_PROVIDER, Integration, RowMeta, World, seed};

pub(super) const SECOND_ID: &str = "6710f3a00000000000000004";
const SECOND_CREATED_AT: &str = "2024-10-17T11:23:12.000Z";

/// The credential of a request that has been admitted.
pub(super) enum Credential {
    Key,
    Token { environment_id: Option<String> },
}

impl Credential {
    pub fn of(headers: &HeaderMap) -> Self {
        if !headers.get(AUTHORIZATION).is_some_and(|value| value.as_bytes().starts_with(b"Bearer ")) {
            return Self::Key;
        }
        let id = headers.get("novu-environment-id").filter(|id| !id.is_empty());
        Self::Token { environment_id: id.map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned()) }
    }

    /// A key has its own environment, whatever the header says.
    pub fn environment_id(&self, world: &World) -> Result<Option<&'static str>, ApiError> {
        let Self::Token { environment_id } = self else { return Ok(Some(ENVIRONMENT_ID)) };
        let Some(wanted) = environment_id else { return Ok(None) };
        ids(world)
            .find(|id| id == wanted)
            .map(Some)
            .ok_or_else(|| ApiError::new(401, "Cannot find environment"))
    }
}

pub(super) fn missing_id() -> ApiError {
    ApiError::invalid_command("environmentId", vec!["environmentId should not be empty".into()], &"".into())
}

fn ids(world: &World) -> impl Iterator<Item = &'static str> {
    std::iter::once(ENVIRONMENT_ID).chain(world.switches.second_environment.then_some(SECOND_ID))
}

/// The second environment never changes: it has these integrations, and no agent or conversation.
pub(super) fn second_world(first: &World) -> World {
    let mut world = World::default();
    world.switches = first.switches;
    let rows = [(DEMO_PROVIDER, None), ("anthropic", None), ("slack", Some("chat"))];
    for (number, (provider_id, channel)) in rows.into_iter().enumerate() {
        let id = format!("6710f3a0000000000000010{number}");
        let meta = RowMeta {
            id: id.clone(),
            created_at: SECOND_CREATED_AT.into(),
            updated_at: SECOND_CREATED_AT.into(),
        };
        world
            .integrations
            .insert(id, Integration::new(meta, &format!("second-{provider_id}"), provider_id, channel));
    }
    world
}

pub(super) fn list(world: &mut World, _: &Call) -> ApiResult {
    data(ids(world).map(|id| to_json(world, id)).collect())
}

pub(super) fn current(world: &mut World, call: &Call) -> ApiResult {
    data(to_json(world, call.environment_id.ok_or_else(missing_id)?))
}

fn to_json(world: &World, id: &str) -> Value {
    let is_first = id == ENVIRONMENT_ID;
    let is_production = world.switches.production == is_first;
    json!({
        "_id": id,
        "_organizationId": ORGANIZATION_ID,
        "name": if is_production { "Production" } else { "Development" },
        "type": if is_production { "prod" } else { "dev" },
        "identifier": if is_first { seed::APPLICATION_IDENTIFIER } else { "second-app" },
    })
}
