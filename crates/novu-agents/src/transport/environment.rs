//! Which environment a dashboard token acts in. A secret key has its own; a token must be told.

use std::sync::OnceLock;
use std::time::Duration;

use novu_agents_protocol::replay::{Repeat, RetrySafety};
use novu_agents_protocol::text::{excerpt, is_database_id};
use serde_json::Value;
use tokio::sync::Mutex;

use super::{CallOptions, RouteGroup, Transport};
use crate::{ErrorKind, NovuError, Result};

const LISTED: usize = 20;
/// How long a call waits for another's lookup, which a fork or a stream that nobody polls may have stalled.
const LOOKUP_WAIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Lookup {
    found: OnceLock<String>,
    under_way: Mutex<()>,
}

impl Transport {
    /// The client's option, or else what Novu says. A lookup that fails is made again by the next call.
    pub async fn environment_id(&self, options: &CallOptions) -> Result<&str> {
        let Lookup { found, under_way } = &self.environment;
        if let Some(id) = self.settings.environment_id.as_ref().or(found.get()) {
            return Ok(id);
        }
        let _ours = tokio::time::timeout(LOOKUP_WAIT, under_way.lock()).await;
        if let Some(id) = found.get() {
            return Ok(id);
        }
        let id = self.find_environment(options).await?;
        Ok(found.get_or_init(|| id))
    }

    async fn find_environment(&self, options: &CallOptions) -> Result<String> {
        let has_key = self.settings.secret_key.is_some();
        let options = CallOptions { timeout: options.timeout, ..RouteGroup::Agents.into() };
        let lookup = |routes: crate::routes::Client| async move {
            if has_key { routes.get_environment().await } else { routes.list_environments().await }
        };
        let read = RetrySafety::single(Repeat::Read);
        let json = self.attempts(read, &options, None, lookup).await;
        let json = json.map_err(|mut error| {
            error.0.message.insert_str(0, "Cannot look up the environment for the bearer token. ");
            error
        })?;
        let rows = json["data"].as_array().map_or(std::slice::from_ref(&json["data"]), Vec::as_slice);
        match Vec::from_iter(rows.iter().filter_map(id_and_name))[..] {
            [(id, _)] => Ok(id.into()),
            [] => Err(NovuError::new(
                ErrorKind::Api,
                "The response names no environment. Check the API URL, or set NOVU_ENVIRONMENT_ID.",
            )),
            ref several => Err(choose_one(several)),
        }
    }
}

fn id_and_name(environment: &Value) -> Option<(&str, &str)> {
    let id = environment["_id"].as_str().filter(|id| is_database_id(id))?;
    Some((id, environment["name"].as_str().unwrap_or("no name")))
}

fn choose_one(environments: &[(&str, &str)]) -> NovuError {
    let shown = environments.iter().take(LISTED).map(|(id, name)| format!("{id} ({})", excerpt(name, 60)));
    NovuError::config(format!(
        "The bearer token sees {} environments: {}. Set NOVU_ENVIRONMENT_ID to one of these ids, or pass \
         the client that environment id or its secret key.",
        environments.len(),
        Vec::from_iter(shown).join(", "),
    ))
}
