//! A page on which a developer is the user, and sees what the agent did. Its files are in `page/`.

mod assets;
mod commands;
mod faults;
mod files;
mod guard;
mod handler;
mod live;
mod notes;
mod probe;
mod recorder;
mod restarts;
mod update;
mod views;
mod watch;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, patch, post};
use handler::Playground;
pub(crate) use handler::Report;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
pub(crate) use probe::probe;
pub(crate) use watch::watch;

use crate::control::BODY_BYTES;
use crate::state::Shared;

/// `emulator` with the page beside it, and closed to other sites.
pub(crate) fn router(emulator: Router, shared: Arc<Shared>, port: u16, on_failure: Option<Report>) -> Router {
    let api = Router::new()
        .route("/view", post(live::view))
        .route("/traffic/{key}", get(views::traffic::detail))
        .route("/conversations", post(commands::open))
        .route("/conversations/{id}/history/{position}", get(views::history::detail))
        .route("/conversations/{id}/actions", post(commands::act))
        .route("/conversations/{id}/resolve", post(commands::resolve))
        .route("/switches", patch(commands::switch))
        .route("/faults", post(faults::queue).delete(faults::clear))
        .route("/faults/random", post(faults::randomise))
        .route("/faults/release", post(faults::release))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn(guard::only_scripts));
    let page = Router::new()
        .route("/", get(assets::index))
        .route("/_playground/page/{name}", get(assets::file))
        .route("/_playground/file", get(files::download))
        .route("/_playground/turns/{instance}/{id}", post(notes::take))
        .nest("/_playground/api", api)
        // Browsers ask for these unbidden. As requests to Novu they would be logged, and use up a fault.
        .route("/favicon.ico", get(StatusCode::NOT_FOUND))
        .route("/.well-known/{*rest}", get(StatusCode::NOT_FOUND))
        .layer(middleware::from_fn(guard::only_the_page))
        .layer(middleware::from_fn_with_state(emulator.clone(), pass_sockets_on))
        .with_state(Playground { shared: shared.clone(), emulator: emulator.clone(), on_failure });
    page.fallback_service(emulator.layer(middleware::from_fn_with_state(shared, recorder::record)))
        .layer(middleware::from_fn_with_state(port, guard::only_this_machine))
}

/// Web chat's socket has the page's path.
async fn pass_sockets_on(State(emulator): State<Router>, request: Request, next: Next) -> Response {
    if guard::header(&request, "sec-websocket-key").is_none() {
        return next.run(request).await;
    }
    let Ok(response) = TowerToHyperService::new(emulator).call(request).await;
    response
}
