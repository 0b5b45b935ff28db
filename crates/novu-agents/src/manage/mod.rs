//! Managing agents, conversations and skills.

mod agents;
mod connectors;
mod conversations;
mod dashboard;
mod integrations;
mod paged;
#[rustfmt::skip]
#[path = "../generated/repeat.rs"]
mod repeat;

use novu_agents_protocol::replay::{Repeat, RetrySafety};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use agents::Agents;
pub use connectors::ConnectorOptions;
pub use conversations::Conversations;
pub use dashboard::Skills;
pub use paged::Paged;

use crate::transport::{RouteGroup, RouteResult};
use crate::{CallOptions, Client, ErrorKind, NovuError, Outcome, Result, routes};

impl Client {
    /// Creates, changes and links agents, managed ones included.
    pub fn agents(&self) -> Agents {
        Agents(self.clone())
    }

    /// Reads, changes and deletes conversations.
    pub fn conversations(&self) -> Conversations {
        Conversations(self.clone())
    }

    /// Uploads skills for managed agents.
    pub fn skills(&self) -> Skills {
        Skills(self.clone())
    }

    /// Calls a management route, and returns the response's whole JSON.
    async fn manage<Call: Future<Output = RouteResult>>(
        &self,
        options: impl Into<CallOptions>,
        repeat: Repeat,
        route: impl Fn(routes::Client) -> Call,
    ) -> Result<Value> {
        let json =
            self.transport.send(RetrySafety::single(repeat), &self.timed(options.into()), route).await?;
        if repeat == Repeat::Read && json.get("data").is_none() {
            return Err(no_data());
        }
        Ok(json)
    }
}

impl From<RouteGroup> for CallOptions {
    fn from(group: RouteGroup) -> Self {
        Self { group, needs_token: group == RouteGroup::Dashboard, ..Self::default() }
    }
}

/// Every member of a response has a default, so a write that succeeded cannot fail here.
fn record<T: DeserializeOwned + Default>(mut json: Value) -> T {
    drop_twin_ids(&mut json);
    if let Some(reference) = conversations::reference(&json) {
        json["conversationRef"] = reference;
    }
    Some(json).filter(Value::is_object).and_then(|json| serde_json::from_value(json).ok()).unwrap_or_default()
}

/// A database row may come with `id` beside `_id`. Both name one field, and a field that comes twice
/// would lose the whole record. Free-form JSON, such as metadata, is not touched.
fn drop_twin_ids(json: &mut Value) {
    let Value::Object(row) = json else { return };
    for wire_name in ["_id", "_environmentId", "_organizationId", "_conversationId", "_integrationId"] {
        if row.contains_key(wire_name) {
            row.remove(&wire_name[1..]);
        }
    }
    row.get_mut("integration").into_iter().for_each(drop_twin_ids);
    row.get_mut("channels").and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_twin_ids);
}

fn take(mut json: Value, member: &str) -> Value {
    json.get_mut(member).map(Value::take).unwrap_or_default()
}

fn data<T: DeserializeOwned + Default>(json: Value) -> T {
    record(take(json, "data"))
}

/// For a call that is made only for its answer, where an empty record would be a wrong one.
fn answer<T: DeserializeOwned + Default>(json: Value) -> Result<T> {
    if json["data"].is_object() { Ok(data(json)) } else { Err(no_data()) }
}

fn no_data() -> NovuError {
    NovuError::new(ErrorKind::Api, "The response has no `data`, so it is not Novu's. Check the API URL.")
}

fn rows<T: DeserializeOwned + Default>(list: Value) -> Vec<T> {
    let rows = if let Value::Array(rows) = list { rows } else { Vec::new() };
    rows.into_iter().filter(Value::is_object).map(record).collect()
}

/// A delete that was resent finds nothing if its first attempt worked.
fn deleted(result: Result<Value>) -> Result<()> {
    match result {
        Err(error) if (error.kind(), error.outcome()) != (ErrorKind::NotFound, Outcome::Unknown) => {
            Err(error)
        }
        _ => Ok(()),
    }
}
