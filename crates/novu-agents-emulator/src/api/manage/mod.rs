//! The routes that manage agents, integrations, skills and conversations.

mod agents;
mod connectors;
mod conversations;
mod emoji;
mod environments;
mod integrations;
mod links;
mod mcp;
mod routes;
mod runtime;
mod skills;
mod timeline;
mod usage;

pub(super) use routes::Endpoint;
use serde_json::{Value, json};

use super::fields::{Field, Problems};
use super::query::Query;
use crate::api_error::{ApiError, ApiResult};
use crate::fault::Fault;
use crate::json::without_nulls;
use crate::world::{Agent, World};

const ENVIRONMENT_ID: &str = "6710f3a00000000000000001";
const ORGANIZATION_ID: &str = "6710f3a00000000000000002";
const USER_ID: &str = "6710f3a00000000000000003";

/// What a handler gets, beside the world.
struct Call<'a> {
    /// The path's variable parts, in order.
    parameters: &'a [String],
    query: &'a Query,
    body: &'a Value,
    fault: Option<Fault>,
    api_url: &'a str,
    secret_key: &'a str,
    has_token: bool,
    /// None for a token that names no environment, on the few routes that allow it.
    environment_id: Option<&'static str>,
}

impl Call<'_> {
    fn agent_id(&self) -> &str {
        &self.parameters[0]
    }

    fn agent<'w>(&self, world: &'w World) -> Result<&'w Agent, ApiError> {
        world.agents.get(self.agent_id()).ok_or_else(|| self.no_agent())
    }

    fn agent_mut<'w>(&self, world: &'w mut World) -> Result<&'w mut Agent, ApiError> {
        world.agents.get_mut(self.agent_id()).ok_or_else(|| self.no_agent())
    }

    fn no_agent(&self) -> ApiError {
        ApiError::new(404, format!("Agent with identifier {:?} was not found.", self.agent_id()))
    }

    fn query(&self, name: &str) -> Option<&str> {
        self.query.get(name)
    }

    /// A string of the body that the field rules have vouched for.
    fn text(&self, name: &str) -> &str {
        self.body[name].as_str().unwrap_or_default()
    }

    fn check(&self, rules: impl FnOnce(&mut Problems, &Field)) -> Result<(), ApiError> {
        let mut problems = Problems::default();
        problems.object(&Field::new("", self.body), rules);
        problems.into_result()
    }

    /// Where Novu would call the AI provider.
    fn reach_provider(&self, provider_id: &str) -> Result<(), ApiError> {
        match self.fault {
            Some(Fault::ProviderFailure { status }) => Err(ApiError::provider(status, provider_id)),
            _ => Ok(()),
        }
    }
}

fn data(resource: Value) -> ApiResult {
    Ok(json!({"data": resource}))
}

/// A row as the API writes it: with its environment, and without what is unset.
fn owned(row: Value) -> Value {
    let mut row = without_nulls(row);
    (row["_environmentId"], row["_organizationId"]) = (ENVIRONMENT_ID.into(), ORGANIZATION_ID.into());
    row
}

fn refuse_in_production(world: &World, what: &str) -> Result<(), ApiError> {
    let refusal = || ApiError::new(403, format!("{what} in a production environment"));
    if world.switches.production { Err(refusal()) } else { Ok(()) }
}

/// For an identifier that is taken.
fn with_random_suffix(identifier: &str) -> String {
    format!("{identifier}-{:08x}", fastrand::u32(..))
}

/// The lower-case words of `text`, joined by hyphens.
fn slug(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// JavaScript's `length`.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn cut(text: &str, characters: usize) -> String {
    text.chars().take(characters).collect()
}
