//! Novu's own routes.

mod body;
mod error;
mod events;
mod fields;
mod idempotency;
mod ingest;
mod manage;
mod pipeline;
mod reply;
mod reply_fields;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::routing::post;
pub(crate) use error::ApiError;
pub(crate) use idempotency::IdempotencyKeys;

use crate::state::Shared;

enum Route {
    Reply { agent_id: String },
    Ingest,
    Manage(manage::Endpoint),
    Unknown,
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    let reply = |State(shared), Path(agent_id), request: Request| {
        pipeline::serve(shared, Route::Reply { agent_id }, request)
    };
    let ingest = |State(shared), request: Request| pipeline::serve(shared, Route::Ingest, request);
    let other = |State(shared), request: Request| {
        let route =
            manage::Endpoint::find(request.method(), request.uri()).map_or(Route::Unknown, Route::Manage);
        pipeline::serve(shared, route, request)
    };
    Router::new()
        .route("/v1/agents/{agent_id}/reply", post(reply))
        .route("/v1/agents/events/ingest", post(ingest))
        .fallback(other)
        .method_not_allowed_fallback(other)
}
