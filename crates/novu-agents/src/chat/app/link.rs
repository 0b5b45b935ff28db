//! The task behind a chat that is not paused: it keeps a socket open and the transcript caught up.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::session::Server;
use super::socket::{Received, Socket};
use super::state::Shared;
use crate::transport::{self, Transport};
use crate::{ChatConnection, ChatFailure, ErrorKind, NovuError, Result};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const SOUND_AFTER: Duration = Duration::from_secs(10);

pub(super) async fn run(shared: Arc<Shared>) {
    loop {
        let refusal = tokio::select! {
            refusal = keep_connected(&shared) => refusal,
            refusal = keep_caught_up(&shared) => refusal,
        };
        tracing::warn!("the chat has stopped connecting, since its sign-in was refused: {refusal}");
        report_loss(&shared, ChatConnection::REFUSED, &refusal);
        // Once a message gets through again, its answer must too.
        shared.session.until_not_refused().await;
        shared.report(|state| state.connection = ChatConnection::RECONNECTING);
    }
}

/// Ends only when a sign-in is refused.
async fn keep_connected(shared: &Shared) -> NovuError {
    let (mut failures, mut known) = (0u32, shared.thread().latest_sequence());
    loop {
        let mut ready_at = None;
        let error = match shared.session.signed_in().await {
            Ok(transport) => {
                let Err(error) = listen(shared, &transport, &mut ready_at).await;
                if error.kind() == ErrorKind::Authentication {
                    shared.session.expire(&transport).await;
                }
                error
            }
            Err(error) if shared.session.is_refused() => return error,
            Err(error) => error,
        };
        // A server that accepts a socket only to drop it must not be met at full speed. A handshake or a
        // pong does not rule that out, so the socket must have lasted, or the conversation have moved on.
        let latest = shared.thread().latest_sequence();
        let has_news = std::mem::replace(&mut known, latest) < latest;
        let was_sound = ready_at.is_some_and(|at| has_news || at.elapsed() >= SOUND_AFTER);
        failures = if was_sound { 0 } else { failures.saturating_add(1) };
        let delay = backoff(failures, &error);
        tracing::info!(?delay, "reconnecting after: {error}");
        report_loss(shared, ChatConnection::RECONNECTING, &error);
        sleep(delay).await;
    }
}

fn report_loss(shared: &Shared, connection: ChatConnection, error: &NovuError) {
    shared.thread().update(|transcript| transcript.forget_typing());
    shared.report(|state| {
        state.connection = connection;
        state.socket_error = Some(failure(error));
        state.polling.socket_has_events = false;
    });
}

async fn listen(
    shared: &Shared,
    transport: &Transport,
    ready_at: &mut Option<Instant>,
) -> Result<Infallible> {
    let mut socket = Socket::open(&shared.endpoint, transport).await?;
    loop {
        match socket.receive().await? {
            Received::Ready => {
                *ready_at = Some(Instant::now());
                shared.report(|state| {
                    state.connection = ChatConnection::CONNECTED;
                    state.socket_error = None;
                    state.wants_status = true;
                });
                shared.behind.notify_one();
            }
            Received::Envelope(envelope) => {
                shared.state().polling.socket_has_events = true;
                if shared.thread().receive(envelope) && shared.session.server() != Server::HonoursIds {
                    shared.behind.notify_one();
                }
            }
        }
    }
}

/// Ends only when a sign-in is refused.
async fn keep_caught_up(shared: &Shared) -> NovuError {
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
            Err(error) if shared.session.is_refused() => return error,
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
    let asked = error.retry_after().unwrap_or_default().min(LONGEST_RETRY_AFTER);
    transport::backoff(failures, LONGEST_BACKOFF).max(asked)
}

fn failure(error: &NovuError) -> ChatFailure {
    ChatFailure::new(error.to_string(), Some(error.kind().as_str().into()))
}
