//! The controls for agents, users and deliveries.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Emulator, done, parse};
use crate::caller::{DEFAULT_WAIT, Target};
use crate::{ControlError, Delivery, DeliveryRecord, Step, WaitError, managed, user};

fn target(url: Option<String>) -> Result<Option<Target>, ControlError> {
    url.map(|url| Target::url(&url).map_err(ControlError::invalid)).transpose()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewAgent {
    identifier: String,
    bridge_url: Option<String>,
}

pub(super) async fn add_agent(State(shared): Emulator, body: Bytes) -> Answer {
    let NewAgent { identifier, bridge_url } = parse(&body)?;
    shared.lock().world.add_agent(&identifier, target(bridge_url)?)?;
    Ok(done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bridge {
    url: Option<String>,
}

pub(super) async fn set_bridge(State(shared): Emulator, Path(id): Path<String>, body: Bytes) -> Answer {
    let Bridge { url } = parse(&body)?;
    shared.lock().world.set_bridge(&id, target(url)?)?;
    Ok(done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    steps: Vec<Step>,
}

pub(super) async fn queue_script(State(shared): Emulator, Path(id): Path<String>, body: Bytes) -> Answer {
    let Script { steps } = parse(&body)?;
    managed::queue_script(&mut shared.lock().world, &id, steps)?;
    Ok(done())
}

pub(super) async fn act(
    State(shared): Emulator,
    Path(id): Path<String>,
    body: Bytes,
) -> Answer<DeliveryRecord> {
    let action = parse(&body)?;
    let state = &mut shared.lock();
    let id = user::act(state, &id, action)?;
    Ok(Json(state.caller.log.get(id).ok_or(WaitError::Forgotten)?))
}

pub(super) async fn deliveries(State(shared): Emulator) -> Json<Value> {
    Json(json!({"deliveries": shared.lock().caller.log.list()}))
}

fn delivery_id(text: &str) -> Result<u64, ControlError> {
    let advice =
        |_| ControlError::invalid(format!("{text:?} is no delivery's id; use the number in its `id`"));
    text.parse().map_err(advice)
}

pub(super) async fn delivery(State(shared): Emulator, Path(id): Path<String>) -> Answer<DeliveryRecord> {
    Ok(Json(shared.lock().caller.log.get(delivery_id(&id)?).ok_or(WaitError::Forgotten)?))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Limit {
    timeout_ms: Option<u64>,
}

pub(super) async fn wait(
    State(shared): Emulator,
    Path(id): Path<String>,
    query: Result<Query<Limit>, QueryRejection>,
) -> Answer<DeliveryRecord> {
    let limit = query.map_err(ControlError::invalid)?.timeout_ms.map_or(DEFAULT_WAIT, Duration::from_millis);
    Ok(Json(Delivery::new(shared, delivery_id(&id)?).wait_up_to(limit).await?))
}
