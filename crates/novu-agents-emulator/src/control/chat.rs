//! The controls for sockets and tokens.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::handler::{ControlResult, SharedState, done};
use crate::delivery::DEFAULT_WAIT;
use crate::error::ControlError;
use crate::state::Shared;

pub(super) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/chat/cut-sockets", post(cut_sockets))
        .route("/chat/silence-sockets", post(silence_sockets))
        .route("/chat/expire-tokens", post(expire_tokens))
        .route("/chat/sockets", get(sockets))
}

async fn cut_sockets(State(shared): SharedState) -> Json<Value> {
    Json(json!({"cut": shared.lock().world.chat.sockets.cut()}))
}

async fn silence_sockets(State(shared): SharedState) -> Json<Value> {
    Json(json!({"silenced": shared.lock().world.chat.sockets.silence()}))
}

async fn expire_tokens(State(shared): SharedState) -> Json<Value> {
    shared.lock().world.chat.expire_tokens();
    done()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Wait {
    #[serde(default)]
    at_least: usize,
    timeout_ms: Option<u64>,
}

async fn sockets(State(shared): SharedState, query: Result<Query<Wait>, QueryRejection>) -> ControlResult {
    let Query(Wait { at_least, timeout_ms }) = query.map_err(ControlError::invalid)?;
    let limit = timeout_ms.map_or(DEFAULT_WAIT, Duration::from_millis);
    let open = tokio::time::timeout(limit, shared.wait_for_sockets(at_least)).await.map_err(|_| {
        ControlError::new(
            408,
            format!("fewer than {at_least} sockets were open after {} ms", limit.as_millis()),
        )
    })?;
    Ok(Json(json!({"open": open})))
}
