//! The handle that steers and stops an emulator.

use std::fmt;
use std::sync::Arc;

use axum::Router;
use bytes::Bytes;
use http::{Request, Response};
use serde_json::Value;
use tokio::task::JoinHandle;

use crate::bridge::{DeliveryRecord, Target};
use crate::delivery::Delivery;
use crate::error::{ControlError, UnknownConversation};
use crate::fault::{Fault, Faults, RandomFaults};
use crate::request_log::RecordedRequest;
use crate::snapshot::Conversation;
use crate::state::Shared;
use crate::user::User;
use crate::world::{NewConversation, Overrides, Step, Switches, seed};
use crate::{control, managed};

/// A running emulator. It stops when dropped.
///
/// It starts with one agent, linked to Slack and web chat, and one open, empty Slack conversation.
pub struct Emulator {
    pub(crate) url: String,
    pub(crate) integration_identifier: String,
    pub(crate) shared: Arc<Shared>,
    pub(crate) router: Router,
    pub(crate) tasks: [JoinHandle<()>; 2],
}

impl Emulator {
    /// The API URL, such as `http://127.0.0.1:49152`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The key that it accepts.
    pub fn secret_key(&self) -> &str {
        &self.shared.secret_key
    }

    /// A dashboard login, for `Authorization: Bearer` on the management routes.
    pub fn dashboard_token(&self) -> &str {
        &self.shared.dashboard_token
    }

    /// The environment's public identifier.
    pub fn application_identifier(&self) -> &str {
        seed::APPLICATION_IDENTIFIER
    }

    /// The seeded agent.
    pub fn agent_id(&self) -> &str {
        &self.shared.seed.agent_id
    }

    /// The seeded agent's Slack integration.
    pub fn integration_identifier(&self) -> &str {
        &self.integration_identifier
    }

    /// The seeded Slack conversation.
    pub fn conversation_id(&self) -> &str {
        seed::CONVERSATION_ID
    }

    /// Opens a conversation between a new subscriber and the seeded agent, and returns its id.
    ///
    /// The agent is linked to `platform` if need be. An unknown platform gets a channel that can
    /// only post and show typing.
    pub fn open_conversation(&self, platform: &str) -> String {
        self.shared.lock().world.open_conversation(NewConversation::on(platform))
    }

    /// Opens a conversation with a chosen agent, subscriber, context or metadata, and returns its id.
    ///
    /// # Errors
    ///
    /// When there is no such agent, or the subscriber or context is malformed.
    pub fn open_conversation_with(&self, conversation: NewConversation) -> Result<String, ControlError> {
        self.shared.lock().world.check_and_open(conversation)
    }

    /// Adds an agent, linked to Slack and web chat, with no bridge.
    ///
    /// # Errors
    ///
    /// When the identifier is malformed or taken.
    pub fn add_agent(&self, identifier: &str) -> Result<(), ControlError> {
        self.shared.lock().world.add_agent(identifier, None)
    }

    /// Delivers an agent's events to a URL from now on.
    ///
    /// # Errors
    ///
    /// When there is no such agent, or the URL is not plain http on loopback.
    pub fn set_bridge_url(&self, agent_id: &str, url: &str) -> Result<(), ControlError> {
        let target = Target::url(url).map_err(ControlError::invalid)?;
        self.shared.lock().world.set_bridge(agent_id, Some(target))
    }

    /// Delivers an agent's events to a function from now on.
    ///
    /// # Errors
    ///
    /// When there is no such agent.
    pub fn set_bridge_fn<F>(
        &self,
        agent_id: &str,
        bridge: impl Fn(Request<Bytes>) -> F + Send + Sync + 'static,
    ) -> Result<(), ControlError>
    where
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        self.shared.lock().world.set_bridge(agent_id, Some(Target::function(bridge)))
    }

    /// Queues one turn of a managed agent. Each message from a user plays the next.
    ///
    /// # Errors
    ///
    /// When there is no such managed agent, or a step names an MCP server that it lacks.
    pub fn script(&self, agent_id: &str, steps: impl IntoIterator<Item = Step>) -> Result<(), ControlError> {
        let steps = steps.into_iter().collect();
        managed::queue_script(&mut self.shared.lock().world, agent_id, steps)
    }

    /// The user of the seeded conversation.
    pub fn user(&self) -> User {
        self.user_in(self.conversation_id())
    }

    /// The user of a conversation.
    pub fn user_in(&self, conversation_id: &str) -> User {
        User::new(self.shared.clone(), conversation_id)
    }

    /// The latest deliveries, oldest first: at most 10,000, with at most 64 MiB of payloads.
    pub fn deliveries(&self) -> Vec<DeliveryRecord> {
        self.shared.lock().dispatcher.log.list()
    }

    /// The delivery with this [`DeliveryRecord::id`], to wait on.
    pub fn delivery(&self, id: u64) -> Delivery {
        Delivery::new(self.shared.clone(), id)
    }

    /// Calls one of the HTTP controls in process: `control("GET", "/deliveries/1/wait", None)`.
    /// The path may have a query, and needs no `/_emulator` before it.
    ///
    /// # Errors
    ///
    /// When the control refuses, or there is no such control.
    pub async fn control(
        &self,
        method: &str,
        path: &str,
        body: Option<Value>,
    ) -> Result<Value, ControlError> {
        control::in_process::call(self.router.clone(), self.secret_key(), method, path, body).await
    }

    /// Adds a message from the user, which reopens a resolved conversation, and returns its id.
    /// The agent hears nothing of it; [`User::say`] also delivers it.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn user_says(&self, conversation_id: &str, text: &str) -> Result<String, UnknownConversation> {
        self.shared.lock().world.user_says(conversation_id, text)
    }

    /// Presses Stop: ingest drops the turn's batches from now on, and answers `abortTurn`.
    ///
    /// Returns false when that is too late, because the turn has ended its run, and on release
    /// 3.19, which has no Stop.
    pub fn stop_turn(&self, turn_id: &str) -> bool {
        self.shared.lock().world.stop_turn(turn_id)
    }

    /// Lets the time of a conversation's open human requests run out, tool approvals among them.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn expire_human_requests(&self, conversation_id: &str) -> Result<(), UnknownConversation> {
        self.shared.lock().world.expire_human_requests(conversation_id)
    }

    /// A conversation as it is now.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn conversation(&self, id: &str) -> Result<Conversation, UnknownConversation> {
        self.shared.lock().world.snapshot(id)
    }

    /// The latest requests, oldest first: at most 10,000, with at most 64 MiB of bodies.
    pub fn requests(&self) -> Vec<RecordedRequest> {
        self.shared.lock().log.list()
    }

    /// How many requests have arrived since the start or the last reset.
    pub fn request_count(&self) -> usize {
        self.shared.lock().log.count()
    }

    /// Waits until `count` requests have arrived in all, answered or not, and returns the log.
    pub async fn wait_for_requests(&self, count: usize) -> Vec<RecordedRequest> {
        self.shared.wait_for_requests(count).await;
        self.requests()
    }

    /// Queues a fault. Each request to Novu's routes takes the next one.
    ///
    /// # Panics
    ///
    /// When the fault's status is out of its range.
    #[track_caller]
    pub fn inject(&self, fault: Fault) {
        let queued = self.shared.lock().faults.queue(fault);
        queued.expect("invalid fault");
    }

    /// Fails a share of the requests that find no fault queued.
    ///
    /// # Panics
    ///
    /// When the rate or a status is out of its range, or there is no fault to draw from.
    #[track_caller]
    pub fn inject_random(&self, faults: RandomFaults) {
        let started = self.shared.lock().faults.randomise(faults);
        started.expect("invalid random faults");
    }

    /// Forgets queued and random faults.
    pub fn clear_faults(&self) {
        self.shared.lock().faults = Faults::default();
    }

    /// Lets the requests that met [`Fault::Stall`] or [`Fault::StallMidway`] go on.
    pub fn release(&self) {
        self.shared.release();
    }

    /// The switches as they are now.
    pub fn switches(&self) -> Switches {
        self.shared.lock().world.switches
    }

    /// Changes switches while running: `novu.switch(|switches| switches.ingest = false)`.
    ///
    /// A new release brings its defaults for the switches that nothing has chosen or changed.
    pub fn switch(&self, change: impl FnOnce(&mut Switches)) {
        let before = self.switches();
        let mut switches = before;
        change(&mut switches);
        let changed = |before: bool, now: bool| (before != now).then_some(now);
        let overrides = Overrides {
            ingest: changed(before.ingest, switches.ingest),
            community_edition: changed(before.community_edition, switches.community_edition),
        };
        self.shared.lock().world.switch(switches, overrides);
    }

    /// Returns to the state in which it started, with the same URL and key.
    pub fn reset(&self) {
        self.shared.reset();
    }

    /// Drops every chat socket without a closing handshake, and returns how many were open.
    pub fn cut_chat_sockets(&self) -> usize {
        self.shared.lock().world.chat.sockets.cut()
    }

    /// Leaves every chat socket connected, but sends nothing more on it, as on a dead link. They no
    /// longer count as open. Returns how many were.
    pub fn silence_chat_sockets(&self) -> usize {
        self.shared.lock().world.chat.sockets.silence()
    }

    /// Refuses every subscriber token issued so far. A socket that is open stays so.
    pub fn expire_chat_tokens(&self) {
        self.shared.lock().world.chat.expire_tokens();
    }

    /// Waits until at least `count` chat sockets are open, and returns how many are.
    pub async fn wait_for_chat_sockets(&self, count: usize) -> usize {
        self.shared.wait_for_sockets(count).await
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.tasks.iter().for_each(JoinHandle::abort);
        let mut state = self.shared.lock();
        state.stalled.clear();
        state.world.chat.sockets.cut();
        state.dispatcher.log.clear();
    }
}

impl fmt::Debug for Emulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Emulator").field("url", &self.url).finish_non_exhaustive()
    }
}
