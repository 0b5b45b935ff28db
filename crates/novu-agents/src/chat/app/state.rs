//! What a chat's calls, its background task and its readers share.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};

use novu_agents_protocol::chat::Transcript;
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tokio::task::{AbortHandle, try_id};

use super::link;
use super::polling::Polling;
use super::session::Session;
use super::socket::Endpoint;
use super::thread::Thread;
use crate::sync::lock;
use crate::{ChatConnection, ChatFailure, ChatSnapshot, NovuError, Outcome, Result};

pub(super) struct Shared {
    pub session: Session,
    pub endpoint: Endpoint,
    /// Says that history may hold something new.
    pub behind: Notify,
    /// Says only that there is a new snapshot. A reader builds it when it is ready for one.
    pub changes: watch::Sender<()>,
    /// Conversations open in call order, so that the last call wins.
    pub open_turn: tokio::sync::Mutex<()>,
    is_closed: watch::Sender<bool>,
    state: Mutex<State>,
    runtime: Handle,
}

pub(super) struct State {
    pub thread: Arc<Thread>,
    pub connection: ChatConnection,
    pub socket_error: Option<ChatFailure>,
    pub history_error: Option<ChatFailure>,
    pub wants_status: bool,
    pub polling: Polling,
    /// The conversations that were open before this one.
    pub earlier: HashSet<String>,
    link: Option<AbortHandle>,
}

impl Shared {
    pub fn paused(session: Session, endpoint: Endpoint) -> Self {
        let changes = watch::Sender::new(());
        let thread = Thread::new(Transcript::new(&session.credentials.agent_id, None), changes.clone());
        let state = Mutex::new(State {
            thread: Arc::new(thread),
            connection: ChatConnection::PAUSED,
            socket_error: None,
            history_error: None,
            wants_status: false,
            polling: Polling::default(),
            earlier: HashSet::new(),
            link: None,
        });
        Self {
            session,
            endpoint,
            behind: Notify::new(),
            changes,
            open_turn: Default::default(),
            is_closed: watch::Sender::new(false),
            state,
            runtime: Handle::current(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn thread(&self) -> Arc<Thread> {
        self.state().thread.clone()
    }

    pub fn update(&self, update: impl FnOnce(&mut State)) {
        update(&mut self.state());
        self.changes.send_replace(());
    }

    /// An update by the background task, which has no say once it has been told to stop.
    pub fn report(&self, update: impl FnOnce(&mut State)) {
        self.update(|state| {
            if state.link.as_ref().map(AbortHandle::id) == try_id() {
                update(state);
            }
        });
    }

    pub fn snapshot(&self) -> ChatSnapshot {
        let state = self.state();
        let mut snapshot = lock(&state.thread.transcript).snapshot();
        snapshot.connection = state.connection.clone();
        snapshot.connection_error = state.socket_error.as_ref().or(state.history_error.as_ref()).cloned();
        snapshot
    }

    /// Stops the background task, and for `CONNECTING` starts another.
    pub fn switch_to(self: &Arc<Self>, connection: ChatConnection) {
        self.update(|state| {
            let starts = connection == ChatConnection::CONNECTING;
            let is_started =
                [ChatConnection::CONNECTING, ChatConnection::CONNECTED].contains(&state.connection);
            if state.connection == ChatConnection::CLOSED || (starts && is_started) {
                return;
            }
            state.link.take().inspect(AbortHandle::abort);
            state.link = starts.then(|| self.runtime.spawn(link::run(self.clone())).abort_handle());
            lock(&state.thread.transcript).forget_typing();
            self.is_closed.send_replace(connection == ChatConnection::CLOSED);
            (state.connection, state.socket_error, state.history_error) = (connection, None, None);
        });
    }

    /// Runs a call unless the chat is closed first. `cut_off` is its outcome if that happens midway.
    pub async fn until_closed<T>(
        &self,
        cut_off: Outcome,
        call: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let closed = || NovuError::config("The chat is closed. Connect a new one.");
        let mut is_closed = self.is_closed.subscribe();
        if *is_closed.borrow() {
            return Err(closed());
        }
        tokio::select! {
            result = call => result,
            _ = is_closed.wait_for(|is_closed| *is_closed) => Err(closed().with_outcome(cut_off)),
        }
    }
}
