use futures_util::TryStreamExt;
use novu_agents::{Client, ClientBuilder, ConnectorOptions, ManagedRuntimeSpec, NewAgent, NovuError, Paged};
use novu_agents_emulator::Emulator;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::emulator_client;
use crate::support::server::Step;

pub const ENVIRONMENT: &str = "6b3338f125008528536c3762";

/// An emulator, and a client that has only its secret key.
pub async fn start() -> (Emulator, Client) {
    let novu = Emulator::start().await.unwrap();
    let client = emulator_client(&novu).build().unwrap();
    (novu, client)
}

pub fn dashboard(novu: &Emulator) -> Client {
    emulator_client(novu).bearer_token(novu.dashboard_token()).build().unwrap()
}

/// The blank key keeps NOVU_SECRET_KEY out.
pub fn token_only(novu: &Emulator) -> ClientBuilder {
    emulator_client(novu).secret_key("").bearer_token(novu.dashboard_token())
}

pub fn paths(novu: &Emulator) -> Vec<String> {
    novu.requests().iter().map(|request| request.path.clone()).collect()
}

pub async fn demo_runtime(client: &Client) -> ManagedRuntimeSpec {
    let demo = client.agents().connector(&ConnectorOptions::new("novu-anthropic")).await.unwrap();
    ManagedRuntimeSpec::new(demo.provider_id, demo.id)
}

pub fn research(runtime: ManagedRuntimeSpec) -> NewAgent {
    NewAgent::new("Research", "research").with_managed_runtime(runtime)
}

pub async fn all<T: DeserializeOwned + Default + Unpin>(rows: Paged<T>) -> Vec<T> {
    rows.try_collect().await.unwrap()
}

pub fn data(data: Value) -> Step {
    Step::json(200, json!({ "data": data }))
}

pub fn last_body(novu: &Emulator) -> Value {
    novu.requests().last().unwrap().body.clone()
}

/// Each violation, as `rule at path`.
pub fn broken(error: NovuError) -> Vec<String> {
    error.violations().iter().map(|violation| format!("{} at {}", violation.rule, violation.path)).collect()
}
