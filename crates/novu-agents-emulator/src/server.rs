//! The listener. It drives hyper itself, because `axum::serve` can neither close a connection
//! without answering nor end open ones when the emulator is dropped.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::get;
use axum::{Router, middleware};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::api::{self, CloseConnection};
use crate::state::Shared;
use crate::{control, downloads, oauth, websocket};

pub(crate) fn router(shared: Arc<Shared>) -> Router {
    api::routes()
        .route("/_files/{key}", get(downloads::download))
        .route("/_oauth/{token}", get(oauth::authorize))
        .nest("/_emulator", control::routes(shared.clone()))
        .layer(middleware::from_fn_with_state(shared.clone(), websocket::upgrade))
        .with_state(shared)
}

/// Serves until the future is dropped, which ends every connection too.
pub(crate) async fn serve(listener: TcpListener, router: Router) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(serve_connection(stream, router.clone()))),
            // Most likely out of file descriptors: give some connections time to end.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn serve_connection(stream: TcpStream, router: Router) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        let response = router.call(request);
        async {
            let Ok(response) = response.await;
            match response.extensions().get::<CloseConnection>() {
                Some(_) => Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                None => Ok(response),
            }
        }
    });
    // A connection that breaks concerns only its caller.
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades().await;
}
