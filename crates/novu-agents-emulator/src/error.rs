//! Why a control was refused.

use std::fmt;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// A control that the emulator refused. Its message names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ControlError {
    status: u16,
    message: String,
}

impl ControlError {
    pub(crate) fn new(status: u16, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(400, message)
    }

    /// The request is sound, but the conversation has nothing for it to act on.
    pub(crate) fn impossible(message: impl ToString) -> Self {
        Self::new(409, message)
    }

    pub(crate) fn unknown_agent(identifier: &str) -> Self {
        Self::new(404, format!("the emulator has no agent {identifier:?}; add it first"))
    }

    /// The status that the HTTP control answers with.
    pub fn status(&self) -> u16 {
        self.status
    }
}

impl fmt::Display for ControlError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ControlError {}

impl From<UnknownConversation> for ControlError {
    fn from(error: UnknownConversation) -> Self {
        Self::new(404, error)
    }
}

/// No conversation has the id that was asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownConversation(String);

impl UnknownConversation {
    pub(crate) fn new(id: &str) -> Self {
        Self(id.to_owned())
    }
}

impl fmt::Display for UnknownConversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the emulator has no conversation {:?}; use the seeded one or open one", self.0)
    }
}

impl std::error::Error for UnknownConversation {}

// axum is no part of the public API.
#[doc(hidden)]
impl IntoResponse for ControlError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status()).unwrap_or(StatusCode::BAD_REQUEST);
        (status, Json(json!({"message": self.to_string()}))).into_response()
    }
}
