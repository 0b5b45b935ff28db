//! The task behind a chat that is not paused: it keeps a socket open and the transcript caught up.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::session::Server;
use super::socket::{Received, Socket};
use super::state::Shared;
use crate::transport::Transport;
use crate::{ChatConnection, ChatFailure, ErrorKind, NovuError, Result};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);

pub(super) async fn run(shared: Arc<Shared>) {
    tokio::join!(keep_connected(&shared), keep_caught_up(&shared));
}

async fn keep_connected(shared: &Shared) {
    let mut failures = 0u32;
    loop {
        let mut was_sound = false;
        let error = match shared.session.signed_in().await {
            Ok(transport) => {
                let Err(error) = listen(shared, &transport, &mut was_sound).await;
                if error.kind() == ErrorKind::Authentication {
                    shared.session.expire(&transport).await;
                }
                error
            }
            Err(error) => error,
        };
        // A server that accepts a socket only to drop it must not be met at full speed.
        failures = if was_sound { 0 } else { failures.saturating_add(1) };
        let delay = backoff(failures, &error);
        tracing::info!(?delay, "reconnecting after: {error}");
        shared.thread().update(|transcript| transcript.forget_typing());
        shared.report(|state| {
            state.connection = ChatConnection::RECONNECTING;
            state.socket_error = Some(failure(&error));
            state.polling.socket_has_events = false;
        });
        sleep(delay).await;
    }
}

async fn listen(shared: &Shared, transport: &Transport, was_sound: &mut bool) -> Result<Infallible> {
    let mut socket = Socket::open(&shared.endpoint, transport).await?;
    let (mut was_ready, mut has_spoken) = (false, false);
    loop {
        let received = socket.receive().await;
        // Socket.IO acknowledges a connection before it judges the token.
        let is_refused = received.as_ref().is_err_and(|error| error.kind() == ErrorKind::Authentication);
        *was_sound = has_spoken || (was_ready && socket.is_acknowledged() && !is_refused);
        match received? {
            Received::Ready => {
                was_ready = true;
                shared.report(|state| {
                    state.connection = ChatConnection::CONNECTED;
                    state.socket_error = None;
                    state.wants_status = true;
                });
                shared.behind.notify_one();
            }
            Received::Alive => has_spoken = true,
            Received::Envelope(envelope) => {
                has_spoken = true;
                shared.state().polling.socket_has_events = true;
                if shared.thread().receive(envelope) && shared.session.server() != Server::HonoursIds {
                    shared.behind.notify_one();
                }
            }
        }
    }
}

async fn keep_caught_up(shared: &Shared) {
    let mut failures = 0u32;
    shared.behind.notified().await;
    loop {
        match catch_up(shared).await {
            Ok(()) => {
                failures = 0;
                shared.report(|state| state.history_error = None);
                let wait = shared.state().polling.wait();
                match wait.filter(|_| shared.session.server() != Server::HonoursIds) {
                    Some(wait) => timeout(wait, shared.behind.notified()).await.unwrap_or(()),
                    None => shared.behind.notified().await,
                }
            }
            Err(error) => {
                // A new conversation may be unreadable for a moment, which is no news to the user.
                if error.kind() != ErrorKind::NotFound || (failures > 1 && !shared.thread().is_new()) {
                    tracing::info!("catching up again after: {error}");
                    shared.report(|state| state.history_error = Some(failure(&error)));
                }
                let delay = backoff(failures, &error);
                failures = failures.saturating_add(1);
                match error.retry_after() {
                    Some(_) => sleep(delay).await,
                    None => timeout(delay, shared.behind.notified()).await.unwrap_or(()),
                }
            }
        }
    }
}

async fn catch_up(shared: &Shared) -> Result<()> {
    let thread = shared.thread();
    let known = thread.latest_sequence();
    thread.catch_up(&shared.session).await?;
    if thread.latest_sequence() > known {
        shared.state().polling.note_news();
    }
    if shared.state().wants_status {
        thread.read_status(&shared.session).await?;
        shared.state().wants_status = false;
    }
    Ok(())
}

fn backoff(failures: u32, error: &NovuError) -> Duration {
    let ceiling = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(failures)).min(LONGEST_BACKOFF);
    let asked = error.retry_after().unwrap_or_default().min(LONGEST_RETRY_AFTER);
    ceiling.mul_f64(0.5 + fastrand::f64() / 2.0).max(asked)
}

fn failure(error: &NovuError) -> ChatFailure {
    ChatFailure::new(error.to_string(), Some(error.kind().as_str().into()))
}
