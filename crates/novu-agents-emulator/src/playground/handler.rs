//! What the page's handlers share.

use std::sync::Arc;

use axum::{Json, Router};
use serde_json::{Value, json};

use crate::error::ControlError;
use crate::state::Shared;

/// Takes a sentence for the terminal.
pub(crate) type Report = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub(super) struct Playground {
    pub shared: Arc<Shared>,
    /// The emulator's own routes, whose controls the page uses without holding the key.
    pub emulator: Router,
    pub on_failure: Option<Report>,
}

pub(super) type ControlResult = Result<Json<Value>, ControlError>;

pub(super) fn done() -> ControlResult {
    Ok(Json(json!({})))
}
