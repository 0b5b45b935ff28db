//! Serves users' files as Novu's storage does: at links that expire and need no key.

use std::sync::Arc;
use std::time::SystemTime;

use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::json::millis;
use crate::state::Shared;

#[derive(Deserialize)]
pub(crate) struct Link {
    expires: u64,
}

pub(crate) async fn download(
    State(shared): State<Arc<Shared>>,
    Path(key): Path<String>,
    Query(link): Query<Link>,
) -> Response {
    if link.expires <= millis(SystemTime::now()) {
        return storage_error(StatusCode::FORBIDDEN, "AccessDenied", "Request has expired");
    }
    let Some((mime_type, data)) = shared.lock().dispatcher.uploads.get(&key) else {
        return storage_error(StatusCode::NOT_FOUND, "NoSuchKey", "The specified key does not exist.");
    };
    // A browser must save a user's file, never run it in the emulator's origin.
    let mut response =
        ([(CONTENT_DISPOSITION, "attachment"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], data).into_response();
    if let Some(mime_type) = mime_type.and_then(|mime_type| HeaderValue::try_from(mime_type).ok()) {
        response.headers_mut().insert(CONTENT_TYPE, mime_type);
    }
    response
}

fn storage_error(status: StatusCode, code: &str, message: &str) -> Response {
    let body = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
    (status, [(CONTENT_TYPE, "application/xml")], body).into_response()
}
