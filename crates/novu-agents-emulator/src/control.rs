//! The emulator's controls over HTTP, for tests in other languages.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::fault::Faults;
use crate::state::Shared;
use crate::{Conversation, Switches, UnknownConversation};

type Emulator = State<Arc<Shared>>;
type Answer<T = Value> = Result<Json<T>, Refusal>;

pub(crate) fn routes(shared: Arc<Shared>) -> Router<Arc<Shared>> {
    Router::new()
        .route("/conversations", post(open_conversation))
        .route("/conversations/{id}", get(conversation))
        .route("/conversations/{id}/messages", post(user_says))
        .route("/turns/{id}/stop", post(stop_turn))
        .route("/requests", get(requests))
        .route("/faults", post(inject).delete(clear_faults))
        .route("/faults/random", post(inject_random))
        .route("/faults/release", post(release))
        .route("/switches", get(switches).patch(switch))
        .route("/reset", post(reset))
        .fallback(unknown_control)
        .method_not_allowed_fallback(unknown_control)
        .layer(middleware::from_fn_with_state(shared, authenticate))
}

struct Refusal(StatusCode, String);

impl Refusal {
    fn invalid(message: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, message.to_string())
    }
}

impl From<UnknownConversation> for Refusal {
    fn from(error: UnknownConversation) -> Self {
        Self(StatusCode::NOT_FOUND, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"message": self.1}))).into_response()
    }
}

/// Takes any content type, so that a bare `curl -d` works.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(Refusal::invalid)
}

fn done() -> Json<Value> {
    Json(json!({}))
}

async fn authenticate(State(shared): Emulator, request: Request, next: Next) -> Response {
    if shared.is_authorised(request.headers()) {
        return next.run(request).await;
    }
    let advice = "send the emulator's secret key as `Authorization: ApiKey <key>`";
    Refusal(StatusCode::UNAUTHORIZED, advice.into()).into_response()
}

async fn unknown_control(request: Request) -> Refusal {
    let (method, path) = (request.method(), request.uri().path());
    Refusal(
        StatusCode::NOT_FOUND,
        format!("there is no control {method} {path}; docs/emulator.md lists them"),
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewConversation {
    platform: String,
}

async fn open_conversation(State(shared): Emulator, body: Bytes) -> Answer<Conversation> {
    let NewConversation { platform } = parse(&body)?;
    let world = &mut shared.lock().world;
    let id = world.open_conversation(&platform);
    Ok(Json(world.snapshot(&id)?))
}

async fn conversation(State(shared): Emulator, Path(id): Path<String>) -> Answer<Conversation> {
    Ok(Json(shared.lock().world.snapshot(&id)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserMessage {
    text: String,
}

async fn user_says(State(shared): Emulator, Path(id): Path<String>, body: Bytes) -> Answer {
    let UserMessage { text } = parse(&body)?;
    Ok(Json(json!({"messageId": shared.lock().world.user_says(&id, &text)?})))
}

async fn stop_turn(State(shared): Emulator, Path(id): Path<String>) -> Json<Value> {
    Json(json!({"stopped": shared.lock().world.stop_turn(&id)}))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Wait {
    wait_for: Option<usize>,
    timeout_ms: Option<u64>,
}

async fn requests(State(shared): Emulator, query: Result<Query<Wait>, QueryRejection>) -> Answer {
    let Query(wait) = query.map_err(Refusal::invalid)?;
    let (wanted, timeout_ms) = (wait.wait_for.unwrap_or(0), wait.timeout_ms.unwrap_or(30_000));
    let waited =
        tokio::time::timeout(Duration::from_millis(timeout_ms), shared.wait_for_requests(wanted)).await;
    let log = &shared.lock().log;
    if waited.is_err() {
        let message = format!("{} of {wanted} requests had arrived after {timeout_ms} ms", log.count());
        return Err(Refusal(StatusCode::REQUEST_TIMEOUT, message));
    }
    Ok(Json(json!({"count": log.count(), "requests": log.list()})))
}

async fn inject(State(shared): Emulator, body: Bytes) -> Answer {
    shared.lock().faults.queue(parse(&body)?).map_err(Refusal::invalid)?;
    Ok(done())
}

async fn inject_random(State(shared): Emulator, body: Bytes) -> Answer {
    shared.lock().faults.randomise(parse(&body)?).map_err(Refusal::invalid)?;
    Ok(done())
}

async fn clear_faults(State(shared): Emulator) -> Json<Value> {
    shared.lock().faults = Faults::default();
    done()
}

async fn release(State(shared): Emulator) -> Json<Value> {
    shared.release();
    done()
}

async fn switches(State(shared): Emulator) -> Json<Switches> {
    Json(shared.lock().world.switches)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SwitchChanges {
    idempotency: Option<bool>,
    human_interactions: Option<bool>,
    ingest: Option<bool>,
    agent_active: Option<bool>,
}

async fn switch(State(shared): Emulator, body: Bytes) -> Answer<Switches> {
    let changes: SwitchChanges = parse(&body)?;
    let switches = &mut shared.lock().world.switches;
    *switches = Switches {
        idempotency: changes.idempotency.unwrap_or(switches.idempotency),
        human_interactions: changes.human_interactions.unwrap_or(switches.human_interactions),
        ingest: changes.ingest.unwrap_or(switches.ingest),
        agent_active: changes.agent_active.unwrap_or(switches.agent_active),
    };
    Ok(Json(*switches))
}

async fn reset(State(shared): Emulator) -> Json<Value> {
    shared.reset();
    done()
}
