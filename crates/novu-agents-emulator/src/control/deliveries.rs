//! The controls for agents, users and deliveries.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::handler::{ControlResult, SharedState, done, parse};
use crate::bridge::{DeliveryRecord, Target};
use crate::delivery::{DEFAULT_WAIT, Delivery, WaitError};
use crate::error::ControlError;
use crate::world::Step;
use crate::{managed, user};

fn target(url: Option<String>) -> Result<Option<Target>, ControlError> {
    url.map(|url| Target::url(&url).map_err(ControlError::invalid)).transpose()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewAgent {
    identifier: String,
    bridge_url: Option<String>,
}

pub(super) async fn add_agent(State(shared): SharedState, body: Bytes) -> ControlResult {
    let NewAgent { identifier, bridge_url } = parse(&body)?;
    shared.lock().world.add_agent(&identifier, target(bridge_url)?)?;
    Ok(done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bridge {
    url: Option<String>,
}

pub(super) async fn set_bridge(
    State(shared): SharedState,
    Path(id): Path<String>,
    body: Bytes,
) -> ControlResult {
    let Bridge { url } = parse(&body)?;
    shared.lock().world.set_bridge(&id, target(url)?)?;
    Ok(done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    steps: Vec<Step>,
}

pub(super) async fn queue_script(
    State(shared): SharedState,
    Path(id): Path<String>,
    body: Bytes,
) -> ControlResult {
    let Script { steps } = parse(&body)?;
    managed::queue_script(&mut shared.lock().world, &id, steps)?;
    Ok(done())
}

pub(super) async fn act(
    State(shared): SharedState,
    Path(id): Path<String>,
    body: Bytes,
) -> ControlResult<DeliveryRecord> {
    let action = parse(&body)?;
    let state = &mut shared.lock();
    let id = user::act(state, &id, action)?;
    Ok(Json(state.dispatcher.log.get(id).ok_or(WaitError::Forgotten)?))
}

pub(super) async fn deliveries(State(shared): SharedState) -> Json<Value> {
    Json(json!({"deliveries": shared.lock().dispatcher.log.list()}))
}

fn delivery_id(text: &str) -> Result<u64, ControlError> {
    let advice =
        |_| ControlError::invalid(format!("{text:?} is no delivery's id; use the number in its `id`"));
    text.parse().map_err(advice)
}

pub(super) async fn delivery(
    State(shared): SharedState,
    Path(id): Path<String>,
) -> ControlResult<DeliveryRecord> {
    Ok(Json(shared.lock().dispatcher.log.get(delivery_id(&id)?).ok_or(WaitError::Forgotten)?))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Limit {
    timeout_ms: Option<u64>,
}

pub(super) async fn wait(
    State(shared): SharedState,
    Path(id): Path<String>,
    query: Result<Query<Limit>, QueryRejection>,
) -> ControlResult<DeliveryRecord> {
    let limit = query.map_err(ControlError::invalid)?.timeout_ms.map_or(DEFAULT_WAIT, Duration::from_millis);
    Ok(Json(Delivery::new(shared, delivery_id(&id)?).wait_up_to(limit).await?))
}
