//! The emulator's controls over HTTP, for tests in other languages.

mod chat;
mod deliveries;
mod handler;
pub(crate) mod in_process;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use handler::{ControlResult, SharedState, done, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::ControlError;
use crate::fault::Faults;
use crate::release::Release;
use crate::snapshot::Conversation;
use crate::state::Shared;
use crate::world::{NewConversation, Overrides, Switches};

/// Room for several attachments of the largest size, in base64.
pub(crate) const BODY_BYTES: usize = 128 * 1024 * 1024;
const CONVERSATIONS_AT_ONCE: usize = 100_000;

pub(crate) fn routes(shared: Arc<Shared>) -> Router<Arc<Shared>> {
    Router::new()
        .route("/conversations", post(open_conversation))
        .route("/conversations/many", post(open_conversations))
        .route("/conversations/{id}", get(conversation))
        .route("/conversations/{id}/messages", post(user_says))
        .route("/conversations/{id}/actions", post(deliveries::act))
        .route("/conversations/{id}/expire-human-requests", post(expire_human_requests))
        .route("/agents", post(deliveries::add_agent))
        .route("/agents/{id}/bridge", put(deliveries::set_bridge))
        .route("/agents/{id}/scripts", post(deliveries::queue_script))
        .route("/dashboard-token", get(dashboard_token))
        .route("/deliveries", get(deliveries::deliveries))
        .route("/deliveries/{id}", get(deliveries::delivery))
        .route("/deliveries/{id}/wait", get(deliveries::wait))
        .route("/turns/{id}/stop", post(stop_turn))
        .route("/requests", get(requests))
        .route("/faults", post(inject).delete(clear_faults))
        .route("/faults/random", post(inject_random))
        .route("/faults/release", post(release))
        .route("/switches", get(switches).patch(switch))
        .route("/reset", post(reset))
        .merge(chat::routes())
        .fallback(unknown_control)
        .method_not_allowed_fallback(unknown_control)
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn_with_state(shared, authenticate))
}

async fn authenticate(State(shared): SharedState, request: Request, next: Next) -> Response {
    if shared.is_authorised(request.headers()) {
        return next.run(request).await;
    }
    let advice = "send the emulator's secret key as `Authorization: ApiKey <key>`";
    ControlError::new(401, advice).into_response()
}

async fn unknown_control(request: Request) -> ControlError {
    let (method, path) = (request.method(), request.uri().path());
    ControlError::new(
        404,
        format!("there is no control {method} {path}; docs/reference/emulator.md lists them"),
    )
}

async fn open_conversation(State(shared): SharedState, body: Bytes) -> ControlResult<Conversation> {
    let new = parse(&body)?;
    let world = &mut shared.lock().world;
    let id = world.check_and_open(new)?;
    Ok(Json(world.snapshot(&id)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Many {
    count: usize,
    conversation: NewConversation,
}

async fn open_conversations(State(shared): SharedState, body: Bytes) -> ControlResult {
    let Many { count, conversation } = parse(&body)?;
    if count > CONVERSATIONS_AT_ONCE {
        return Err(ControlError::invalid(format!(
            "open at most {CONVERSATIONS_AT_ONCE} conversations at once"
        )));
    }
    let world = &mut shared.lock().world;
    let ids = (0..count).map(|_| world.check_and_open(conversation.clone()));
    Ok(Json(json!({"ids": ids.collect::<Result<Vec<_>, _>>()?})))
}

async fn dashboard_token(State(shared): SharedState) -> Json<Value> {
    Json(json!({"token": shared.dashboard_token}))
}

async fn conversation(State(shared): SharedState, Path(id): Path<String>) -> ControlResult<Conversation> {
    Ok(Json(shared.lock().world.snapshot(&id)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserMessage {
    text: String,
}

async fn user_says(State(shared): SharedState, Path(id): Path<String>, body: Bytes) -> ControlResult {
    let UserMessage { text } = parse(&body)?;
    Ok(Json(json!({"messageId": shared.lock().world.user_says(&id, &text)?})))
}

async fn expire_human_requests(State(shared): SharedState, Path(id): Path<String>) -> ControlResult {
    shared.lock().world.expire_human_requests(&id)?;
    Ok(done())
}

async fn stop_turn(State(shared): SharedState, Path(id): Path<String>) -> Json<Value> {
    Json(json!({"stopped": shared.lock().world.stop_turn(&id)}))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Wait {
    wait_for: Option<usize>,
    timeout_ms: Option<u64>,
}

async fn requests(State(shared): SharedState, query: Result<Query<Wait>, QueryRejection>) -> ControlResult {
    let Query(wait) = query.map_err(ControlError::invalid)?;
    let (wanted, timeout_ms) = (wait.wait_for.unwrap_or(0), wait.timeout_ms.unwrap_or(30_000));
    let waited =
        tokio::time::timeout(Duration::from_millis(timeout_ms), shared.wait_for_requests(wanted)).await;
    let log = &shared.lock().log;
    if waited.is_err() {
        let message = format!("{} of {wanted} requests had arrived after {timeout_ms} ms", log.count());
        return Err(ControlError::new(408, message));
    }
    Ok(Json(json!({"count": log.count(), "requests": log.list()})))
}

async fn inject(State(shared): SharedState, body: Bytes) -> ControlResult {
    shared.lock().faults.queue(parse(&body)?).map_err(ControlError::invalid)?;
    Ok(done())
}

async fn inject_random(State(shared): SharedState, body: Bytes) -> ControlResult {
    shared.lock().faults.randomise(parse(&body)?).map_err(ControlError::invalid)?;
    Ok(done())
}

async fn clear_faults(State(shared): SharedState) -> Json<Value> {
    shared.lock().faults = Faults::default();
    done()
}

async fn release(State(shared): SharedState) -> Json<Value> {
    shared.release();
    done()
}

async fn switches(State(shared): SharedState) -> Json<Switches> {
    Json(shared.lock().world.switches)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SwitchChanges {
    idempotency: Option<bool>,
    human_interactions: Option<bool>,
    ingest: Option<bool>,
    agent_active: Option<bool>,
    community_edition: Option<bool>,
    production: Option<bool>,
    loopback_bridges: Option<bool>,
    subscriber_hmac: Option<bool>,
    agent_hmac: Option<bool>,
    release: Option<Release>,
    second_environment: Option<bool>,
}

async fn switch(State(shared): SharedState, body: Bytes) -> ControlResult<Switches> {
    let changes: SwitchChanges = parse(&body)?;
    let world = &mut shared.lock().world;
    let switches = world.switches;
    let changed = Switches {
        idempotency: changes.idempotency.unwrap_or(switches.idempotency),
        human_interactions: changes.human_interactions.unwrap_or(switches.human_interactions),
        agent_active: changes.agent_active.unwrap_or(switches.agent_active),
        production: changes.production.unwrap_or(switches.production),
        loopback_bridges: changes.loopback_bridges.unwrap_or(switches.loopback_bridges),
        subscriber_hmac: changes.subscriber_hmac.unwrap_or(switches.subscriber_hmac),
        agent_hmac: changes.agent_hmac.unwrap_or(switches.agent_hmac),
        release: changes.release.unwrap_or(switches.release),
        second_environment: changes.second_environment.unwrap_or(switches.second_environment),
        ..switches
    };
    world.switch(changed, Overrides { ingest: changes.ingest, community_edition: changes.community_edition });
    Ok(Json(world.switches))
}

async fn reset(State(shared): SharedState) -> Json<Value> {
    shared.reset();
    done()
}
