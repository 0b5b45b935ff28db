//! Novu's error bodies.

use axum::http::StatusCode;
use serde_json::{Map, Value, json};

use crate::json::timestamp;

const FREE_PLAN_CONVERSATIONS: usize = 100;
const PROVIDER_RETRY_SECONDS: u64 = 1;

pub(crate) type ApiResult = Result<Value, ApiError>;

#[derive(Debug, Clone)]
pub(crate) struct ApiError {
    pub status: u16,
    message: String,
    details: Box<Details>,
}

#[derive(Debug, Clone)]
enum Details {
    /// Sent as `ctx`, and again member by member at the top level.
    Context(Value),
    /// Sent as `errors`.
    Validation(Value),
    /// A fresh `errorId`, and no `ctx`.
    Crash,
    /// The whole body: an AI provider's failure and a web chat refusal have shapes of their own.
    Whole(Value),
}

impl ApiError {
    fn with(status: u16, message: impl Into<String>, details: Details) -> Self {
        Self { status, message: message.into(), details: Box::new(details) }
    }

    pub fn new(status: u16, message: impl Into<String>) -> Self {
        Self::with(status, message, Details::Context(json!({"error": reason(status), "statusCode": status})))
    }

    /// An error that says no more than its status.
    pub fn bare(status: u16) -> Self {
        Self::with(status, reason(status), Details::Context(json!({"statusCode": status})))
    }

    pub fn exactly(status: u16, body: Value) -> Self {
        Self::with(status, body["message"].as_str().unwrap_or_default().to_owned(), Details::Whole(body))
    }

    pub fn internal() -> Self {
        Self::with(
            500,
            "Internal server error, contact support and provide them with the errorId",
            Details::Crash,
        )
    }

    pub fn rate_limit() -> Self {
        Self::with(429, "API rate limit exceeded", Details::Context(json!({})))
    }

    pub fn plan_limit() -> Self {
        Self::plan_limit_of("active conversations", FREE_PLAN_CONVERSATIONS)
    }

    pub fn plan_limit_of(what: &str, limit: usize) -> Self {
        let context = json!({"error": reason(402), "statusCode": 402, "limit": limit, "currentCount": limit});
        Self::with(402, format!("The plan's limit of {what} is reached"), Details::Context(context))
    }

    /// A platform's 402 is `delivery_failed`, and is not this.
    pub fn is_plan_limit(&self) -> bool {
        matches!(&*self.details, Details::Context(context) if context["error"] == reason(402))
    }

    pub fn provider(status: u16, provider_id: &str) -> Self {
        let (code, message) = match status {
            400 => ("BAD_REQUEST", "The provider refused the request"),
            401 => ("UNAUTHORIZED", "The provider refused the API key"),
            403 => ("FORBIDDEN", "The API key is not allowed to do this at the provider"),
            409 => ("DRIFT", "The provider no longer has this agent"),
            429 => ("RATE_LIMITED", "The provider's rate limit is reached"),
            503 => ("OVERLOADED", "The provider is overloaded"),
            _ => ("UNKNOWN", "The provider failed"),
        };
        let code = format!("AGENT_RUNTIME_{code}");
        let mut body =
            json!({"statusCode": status, "code": code, "providerId": provider_id, "message": message});
        if status == 429 {
            body["retryAfterMs"] = (PROVIDER_RETRY_SECONDS * 1000).into();
        }
        Self::with(status, message, Details::Whole(body))
    }

    /// The `Retry-After` of a provider's rate limit, in seconds.
    pub fn retry_after(&self) -> Option<u64> {
        (self.status == 429 && matches!(*self.details, Details::Whole(_))).then_some(PROVIDER_RETRY_SECONDS)
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn attachment(message: String) -> Self {
        Self::with(400, message, Details::Context(json!({"error": "attachment_failed"})))
    }

    pub fn delivery(status: u16, message: impl Into<String>) -> Self {
        Self::with(status, message, Details::Context(json!({"error": "delivery_failed"})))
    }

    /// The 422 for a request's fields, which all go under one key.
    pub fn invalid_fields(messages: Vec<String>) -> Self {
        let errors = json!({"general": {"messages": messages, "value": "No Value Recorded"}});
        Self::with(422, "Validation Error", Details::Validation(errors))
    }

    /// The 422 for an ingest event, keyed by its path in the reply route's terms.
    pub fn invalid_command(path: &str, messages: Vec<String>, value: &Value) -> Self {
        let message = format!("Validation failed: {}", messages.join("; "));
        Self::with(422, message, Details::Validation(json!({path: {"messages": messages, "value": value}})))
    }

    pub fn to_json(&self, path: &str) -> Value {
        let mut body = match &*self.details {
            Details::Context(context) => context.clone(),
            Details::Whole(body) => return body.clone(),
            _ => Value::Object(Map::new()),
        };
        body["statusCode"] = self.status.into();
        body["timestamp"] = timestamp().into();
        body["path"] = path.into();
        body["message"] = self.message.as_str().into();
        match &*self.details {
            Details::Context(context) => body["ctx"] = context.clone(),
            Details::Validation(errors) => (body["ctx"], body["errors"]) = (json!({}), errors.clone()),
            Details::Crash => body["errorId"] = uuid::Uuid::new_v4().to_string().into(),
            Details::Whole(_) => {}
        }
        body
    }
}

pub(crate) fn reason(status: u16) -> &'static str {
    StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or("Error")
}
