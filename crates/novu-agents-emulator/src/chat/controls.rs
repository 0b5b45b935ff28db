//! The controls for sockets and tokens, in Rust and over HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::caller::DEFAULT_WAIT;
use crate::state::Shared;
use crate::{ControlError, Emulator};

impl Emulator {
    /// Drops every chat socket without a closing handshake, and returns how many were open.
    pub fn cut_chat_sockets(&self) -> usize {
        self.shared.lock().world.chat.sockets.cut()
    }

    /// Leaves every chat socket connected, but sends nothing more on it, as on a dead link. They no
    /// longer count as open. Returns how many were.
    pub fn silence_chat_sockets(&self) -> usize {
        self.shared.lock().world.chat.sockets.silence()
    }

    /// Refuses every subscriber token issued so far. A socket that is open stays so.
    pub fn expire_chat_tokens(&self) {
        self.shared.lock().world.chat.sessions.clear();
    }

    /// Waits until at least `count` chat sockets are open, and returns how many are.
    pub async fn wait_for_chat_sockets(&self, count: usize) -> usize {
        wait_for_sockets(&self.shared, count).await
    }
}

async fn wait_for_sockets(shared: &Shared, count: usize) -> usize {
    // A reset ends one wait, and the next begins in the new world.
    loop {
        let mut places = shared.lock().world.chat.sockets.watch();
        if let Ok(places) = places.wait_for(|places| places.open() >= count).await {
            return places.open();
        }
    }
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/chat/cut-sockets", post(cut_sockets))
        .route("/chat/silence-sockets", post(silence_sockets))
        .route("/chat/expire-tokens", post(expire_tokens))
        .route("/chat/sockets", get(sockets))
}

async fn cut_sockets(State(shared): State<Arc<Shared>>) -> Json<Value> {
    Json(json!({"cut": shared.lock().world.chat.sockets.cut()}))
}

async fn silence_sockets(State(shared): State<Arc<Shared>>) -> Json<Value> {
    Json(json!({"silenced": shared.lock().world.chat.sockets.silence()}))
}

async fn expire_tokens(State(shared): State<Arc<Shared>>) -> Json<Value> {
    shared.lock().world.chat.sessions.clear();
    Json(json!({}))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Wait {
    #[serde(default)]
    at_least: usize,
    timeout_ms: Option<u64>,
}

async fn sockets(
    State(shared): State<Arc<Shared>>,
    query: Result<Query<Wait>, QueryRejection>,
) -> Result<Json<Value>, ControlError> {
    let Query(Wait { at_least, timeout_ms }) = query.map_err(ControlError::invalid)?;
    let limit = timeout_ms.map_or(DEFAULT_WAIT, Duration::from_millis);
    let open = tokio::time::timeout(limit, wait_for_sockets(&shared, at_least)).await.map_err(|_| {
        ControlError::new(
            408,
            format!("fewer than {at_least} sockets were open after {} ms", limit.as_millis()),
        )
    })?;
    Ok(Json(json!({"open": open})))
}
