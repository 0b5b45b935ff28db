//! Novu's own routes.

mod body;
mod chat;
mod events;
mod fields;
mod ingest;
mod manage;
mod paging;
mod pipeline;
mod query;
mod reply;
mod reply_fields;
mod route;
mod traced;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::routing::post;
pub(crate) use pipeline::CloseConnection;
pub(crate) use query::Query;
use route::Route;

use crate::state::Shared;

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
