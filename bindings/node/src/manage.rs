//! The management methods by name, and chat credentials. Arguments and results are JSON text.

use std::sync::Arc;

use napi::bindgen_prelude::Object;
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::bindings::{self, parse_json};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::call::{Cancellation, spawn};
use crate::client::Client;
use crate::error::to_js;

/// Calls a method such as `agents.setBridge`.
#[napi(catch_unwind)]
pub fn manage<'env>(
    env: &'env Env,
    client: &Client,
    method: String,
    arguments: String,
    cancellation: Option<&Cancellation>,
) -> Result<Object<'env>> {
    let (core, arguments) = (client.core.clone(), parse_json(&arguments).map_err(to_js)?);
    spawn(
        env,
        cancellation,
        async move { Ok(bindings::manage(&core, &method, arguments).await?.to_string()) },
    )
}

/// A list such as `agents.list`.
#[napi]
pub struct Pages {
    core: Arc<Mutex<Box<dyn bindings::Pages>>>,
}

#[napi]
impl Pages {
    /// Fetches nothing yet.
    #[napi(constructor, catch_unwind)]
    pub fn new(client: &Client, method: String, arguments: String) -> Result<Self> {
        let pages = bindings::list(&client.core, &method, parse_json(&arguments).map_err(to_js)?);
        Ok(Self { core: Arc::new(pages.map_err(to_js)?.into()) })
    }

    /// Resolves to an array, which is empty at the end.
    #[napi(catch_unwind)]
    pub fn next_page<'env>(
        &self,
        env: &'env Env,
        cancellation: Option<&Cancellation>,
    ) -> Result<Object<'env>> {
        let pages = Arc::clone(&self.core);
        spawn(
            env,
            cancellation,
            async move { Ok(Value::from(pages.lock().await.next_page().await?).to_string()) },
        )
    }
}

/// Sends nothing.
#[napi(catch_unwind)]
pub fn chat_credentials(client: &Client, arguments: String) -> Result<String> {
    let arguments = parse_json(&arguments).map_err(to_js)?;
    Ok(bindings::chat_credentials(&client.core, arguments).map_err(to_js)?.to_string())
}

/// Reads a `SKILL.md` now.
#[napi(catch_unwind)]
pub fn read_skill(path: String) -> Result<String> {
    Ok(bindings::read_skill(path.as_ref()).map_err(to_js)?.to_string())
}
