//! Notices that the bridge's process has gone, with no request that would show in its log.
//!
//! A server that reloads keeps its port open, so a new connection proves nothing. But a worker closes the
//! connections that it has taken, so one is always kept open.

use std::time::Duration;

use novu_agents_protocol::probe::Request;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::probe::ask;
use crate::bridge::Target;

/// No connection is kept longer, since a server may wait for it before it stops.
const HOLD: Duration = Duration::from_millis(500);
const OVERLAP: Duration = Duration::from_millis(50);
const ANSWER_TIME: Duration = Duration::from_secs(1);

pub(super) async fn until_gone(target: &Target, secret_key: &str) {
    if target.is_function() {
        return std::future::pending().await;
    }
    let Ok(mut held) = target.connect().await else { return };
    let check = Request { query: &[("action", "health-check")], body: None, key: None };
    if timeout(ANSWER_TIME, ask(target, secret_key, check)).await.is_err() {
        // It serves one connection at a time, so ours would block it.
        drop(held);
        while target.connect().await.is_ok() {
            sleep(HOLD).await;
        }
        return;
    }
    while stays_open(&mut held, HOLD).await {
        let Ok(next) = target.connect().await else { return };
        if !stays_open(&mut held, OVERLAP).await {
            return;
        }
        held = next;
    }
}

async fn stays_open(connection: &mut TcpStream, time: Duration) -> bool {
    timeout(time, connection.read_u8()).await.is_err()
}
