//! The HTTP controls without HTTP, so that a binding needs only one function for them all.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use axum::http::header::AUTHORIZATION;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde_json::Value;

use crate::error::ControlError;

pub(crate) async fn call(
    router: Router,
    secret_key: &str,
    method: &str,
    path: &str,
    body: Option<Value>,
) -> Result<Value, ControlError> {
    let path = path.strip_prefix("/_emulator").unwrap_or(path).trim_start_matches('/');
    let request = Request::builder()
        .method(method.to_ascii_uppercase().as_str())
        .uri(format!("/_emulator/{path}"))
        .header(AUTHORIZATION, format!("ApiKey {secret_key}"))
        .body(body.map_or_else(Body::empty, |body| body.to_string().into()))
        .map_err(|error| ControlError::invalid(format!("{method} /{path} is not a request: {error}")))?;
    let Ok(response) = TowerToHyperService::new(router).call(request).await;
    let status = response.status();
    let bytes = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if status.is_success() {
        return Ok(answer);
    }
    let message = answer["message"].as_str().map_or_else(|| String::from_utf8_lossy(&bytes), Into::into);
    Err(ControlError::new(status.as_u16(), message))
}
