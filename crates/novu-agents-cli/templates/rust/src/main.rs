//! The server. It reads `NOVU_SECRET_KEY` and `NOVU_API_URL`. In a container, set `HOST` to 0.0.0.0.

mod agent;
mod shop;
#[cfg(test)]
mod tests;

use std::time::Duration;

use axum::Router;
use novu_agents::{BoxError, Bridge};
use tokio::net::TcpListener;

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.into())
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().init();
    let agent = agent::create(shop::Shop::default());
    let bridge = Bridge::builder([agent]).store(setting("NOVU_AGENTS_STORE", "sqlite:agent.db")).build()?;
    bridge.start().await?;

    let listener =
        TcpListener::bind((setting("HOST", "127.0.0.1"), setting("PORT", "4000").parse()?)).await?;
    let stop = stop_signal()?;
    println!("Listening on http://{}/api/novu", listener.local_addr()?);
    let app = Router::new().nest_service("/api/novu", bridge.clone());
    axum::serve(listener, app).with_graceful_shutdown(stop).await?;

    // Running turns get 20 seconds. The next process takes over any that are left.
    bridge.close(Some(Duration::from_secs(20))).await;
    Ok(())
}

/// Ctrl-C, or the system's request to stop.
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
    })
}
