//! Novu's own routes.

mod body;
mod chat;
mod error;
mod events;
mod fields;
mod idempotency;
mod ingest;
mod manage;
mod paging;
mod pipeline;
mod query;
mod reply;
mod reply_fields;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::routing::post;
pub(crate) use error::ApiError;
use http::request::Parts;
pub(crate) use idempotency::IdempotencyKeys;
use serde_json::Value;

use crate::state::Shared;

enum Route {
    Reply { agent_id: String },
    Ingest,
    Manage(manage::Endpoint),
    Chat(chat::Endpoint),
    Unknown,
}

impl Route {
    fn find(head: &Parts) -> Self {
        let manage = || manage::Endpoint::of(head).map(Self::Manage);
        chat::Endpoint::find(head).map(Self::Chat).or_else(manage).unwrap_or(Self::Unknown)
    }

    fn success_status(&self, body: &Value) -> u16 {
        match self {
            Self::Manage(endpoint) => endpoint.success_status,
            Self::Chat(endpoint) => endpoint.success_status(body),
            _ => 200,
        }
    }
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    let reply = |State(shared), Path(agent_id), request: Request| {
        pipeline::serve(shared, Route::Reply { agent_id }, request)
    };
    let ingest = |State(shared), request: Request| pipeline::serve(shared, Route::Ingest, request);
    let other = |State(shared), request: Request| {
        let (head, body) = request.into_parts();
        pipeline::serve(shared, Route::find(&head), Request::from_parts(head, body))
    };
    Router::new()
        .route("/v1/agents/{agent_id}/reply", post(reply))
        .route("/v1/agents/events/ingest", post(ingest))
        .fallback(other)
        .method_not_allowed_fallback(other)
}
