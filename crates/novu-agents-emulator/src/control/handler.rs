//! What the controls' handlers share.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::ControlError;
use crate::state::Shared;

pub(super) type SharedState = State<Arc<Shared>>;
pub(super) type ControlResult<T = Value> = Result<Json<T>, ControlError>;

/// Takes any content type, so that a bare `curl -d` works.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ControlError> {
    serde_json::from_slice(body).map_err(ControlError::invalid)
}

pub(super) fn done() -> Json<Value> {
    Json(json!({}))
}
