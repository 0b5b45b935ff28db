//! Sends one batch of effects, over ingest or over the reply route.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::effect::{Effect, ReplyBuilder, Run};
use novu_agents_protocol::replay::{Repeat, RetrySafety};
use novu_agents_protocol::rules::{CheckedJson, check_reply};
use serde_json::Value;
use tokio::time::Instant;
use uuid::Uuid;

use super::queue::Entry;
use crate::clock::now_timestamp;
use crate::playground::Playground;
use crate::sync::lock;
use crate::transport::Backoff;
use crate::{
    CallOptions, Client, ConversationRef, ErrorKind, NovuError, Outcome, ReplyRequest, Result, routes,
};

pub(crate) struct Route {
    pub client: Client,
    pub run: Run,
    pub conversation: ConversationRef,
    /// The route's whole URL, where a delivery named it.
    pub url: Option<String>,
    pub generation: Generation,
    /// Whether a second run of the turn gives its messages the same ids.
    pub is_keyed: bool,
    /// Why a turn that finds no ingest route may not go on over the reply route.
    pub no_fallback: Option<&'static str>,
    /// A handler's turn has one.
    pub deadline: Option<Instant>,
    /// Its events are numbered after this.
    pub last_sequence: i64,
    /// Counts the requests of a handler's turn.
    pub requests: Option<Arc<AtomicU32>>,
    /// Only for a delivery that came from there.
    pub playground: Option<Arc<Playground>>,
    is_ingest: AtomicBool,
    /// The last failure that asked for a pause, and when that pause ends.
    pause: Mutex<Option<(NovuError, Instant)>>,
    /// What the reply route knows the turn's own messages by.
    platform_ids: Mutex<HashMap<String, String>>,
}

pub(super) enum BatchResult {
    Applied,
    /// The user stopped the turn, and Novu dropped the batch.
    Stopped,
    /// The server has no ingest route, so this batch and the rest are for the reply route.
    NoIngest,
}

fn is_unsafe(effect: &Effect) -> bool {
    effect.repeat() == Repeat::Doubles
}

impl Route {
    /// A run of a turn, at the client's own URL.
    pub fn new(client: &Client, conversation: ConversationRef, turn_id: String, is_ingest: bool) -> Self {
        let run = Run {
            agent_id: conversation.agent_id.clone(),
            conversation_id: conversation.conversation_id.clone(),
            run_id: format!("run_{}", Uuid::new_v4()),
            turn_id,
        };
        Self {
            client: client.clone(),
            run,
            conversation,
            url: None,
            generation: Generation::Unknown,
            is_keyed: false,
            no_fallback: Some("Check that the API URL is the one of the server that sent the delivery."),
            deadline: None,
            last_sequence: 0,
            requests: None,
            playground: None,
            is_ingest: is_ingest.into(),
            pause: Mutex::default(),
            platform_ids: Mutex::default(),
        }
    }

    pub fn is_ingest(&self) -> bool {
        self.is_ingest.load(Ordering::Relaxed)
    }

    /// Whether a second run of the turn would do this a second time.
    pub(super) fn would_double(&self, effect: &Effect) -> bool {
        match effect.repeat() {
            Repeat::Deduplicated => !(self.is_keyed && self.is_ingest()),
            repeat => repeat == Repeat::Doubles,
        }
    }

    /// The id by which a later turn on this route can name one of this turn's messages.
    pub fn lasting_id(&self, id: &str) -> String {
        lock(&self.platform_ids).get(id).map_or(id, String::as_str).into()
    }

    pub(super) fn set_lasting_id(&self, id: &str, lasting_id: &str) {
        lock(&self.platform_ids).insert(id.into(), lasting_id.into());
    }

    /// For what a developer should also see in the playground.
    pub fn warn(&self, message: &str) {
        tracing::warn!("{message}");
        if let Some(playground) = &self.playground {
            playground.warn(message);
        }
    }

    /// Whether the route has a form for `effect`. Warns of all that will not reach the user.
    pub(super) fn carries(&self, effect: &Effect) -> bool {
        if !self.is_ingest() && !ReplyBuilder::can_carry(effect) {
            self.warn(&format!(
                "this server has only the reply route, which cannot carry `{}`",
                effect.label()
            ));
            return false;
        }
        if let Some(lost) = effect.lost_on_3_19(self.conversation.platform.as_ref()) {
            match self.generation {
                Generation::V3_19 => self.warn(&format!("this server, like Novu 3.19.0, drops {lost}")),
                Generation::Unknown if effect.inline_bytes().is_some() => {
                    tracing::warn!("Novu 3.19.0 drops {lost}")
                }
                _ => {}
            }
        }
        true
    }

    pub(super) fn may_join(&self, batch: &[Entry], effect: &Effect) -> bool {
        // A server that refuses a human request drops whatever came with it.
        if effect.is_human_request() || batch[0].effect.is_human_request() {
            return false;
        }
        let mut earlier = batch.iter().map(|entry| &entry.effect);
        if !self.is_ingest() {
            return earlier.next_back().is_none_or(|previous| ReplyBuilder::may_follow(previous, effect));
        }
        // After a platform's failure no message of the batch can be resent, so an edit must not cause one.
        let clashes = |other: &Effect| {
            matches!(
                (other, effect),
                (Effect::Edit { .. }, Effect::Post { .. }) | (Effect::Post { .. }, Effect::Edit { .. })
            )
        };
        earlier.all(|other| is_unsafe(other) == is_unsafe(effect) && !clashes(other))
    }

    /// Whether sending each effect by itself is safe, and can tell which one `error` is about.
    pub(super) fn should_split(&self, batch: &[Entry], error: &NovuError) -> bool {
        let was_too_large_to_send = error.kind() == ErrorKind::Validation && error.status().is_none();
        let can_replay = self.is_ingest() && !is_unsafe(&batch[0].effect);
        batch.len() > 1 && (was_too_large_to_send || (can_replay && is_about_an_effect(error)))
    }

    pub(super) async fn send(&self, batch: &[Entry], backoff: Option<Backoff>) -> Result<BatchResult> {
        let (files, conversation_id) = (&self.client.inline_files, &self.run.conversation_id);
        let messages = || batch.iter().filter_map(|entry| entry.effect.inline_bytes());
        // Only a server of the generation that repeats files can lack ingest.
        files.check(conversation_id, messages().sum(), !self.is_ingest())?;
        tracing::debug!(
            "sending {}",
            Vec::from_iter(batch.iter().map(|entry| entry.effect.label())).join(", ")
        );
        let (url, requests) = (self.url.clone(), self.requests.clone());
        let options = &self.client.timed(CallOptions {
            url,
            deadline: self.deadline,
            backoff,
            requests,
            ..CallOptions::new()
        });
        let result = if self.is_ingest() {
            self.ingest(batch, options).await
        } else {
            self.reply(batch, options).await
        }?;
        if matches!(result, BatchResult::Applied) {
            messages().for_each(|bytes| files.sent(conversation_id, bytes));
        }
        Ok(result)
    }

    async fn ingest(&self, batch: &[Entry], options: &CallOptions) -> Result<BatchResult> {
        let effects = batch.iter().map(|entry| (entry.sequence.unwrap_or_default(), &entry.effect));
        let body = self.run.request(effects, &now_timestamp())?;
        let repeat = batch.iter().map(|entry| entry.effect.repeat()).max().unwrap_or(Repeat::Harmless);
        // A safe batch that fails midway is resent singly, which tells each effect's own outcome.
        let has_steps =
            batch.len() > 1 || matches!(batch[0].effect, Effect::ApprovalRequest { .. } | Effect::RunError);
        let safety = if repeat == Repeat::Doubles && has_steps {
            RetrySafety::opaque(repeat)
        } else {
            RetrySafety::single(repeat)
        };
        match self.post(safety, &body, options).await {
            Ok(response) if Run::was_stopped(&response) => Ok(BatchResult::Stopped),
            Ok(_) => Ok(BatchResult::Applied),
            Err(error) if is_missing_route(&error) => self.fall_back(error),
            Err(error) => Err(error),
        }
    }

    fn fall_back(&self, mut error: NovuError) -> Result<BatchResult> {
        if let Some(advice) = self.no_fallback {
            error.0.message = format!(
                "Novu answered 404: this server has no ingest route, which is off in Novu 3.19.0 unless \
                 IS_AGENT_EVENT_PROTOCOL_ENABLED is true. {advice}"
            );
            return Err(error);
        }
        tracing::debug!("this server has no ingest route, so the turn uses the reply route");
        self.is_ingest.store(false, Ordering::Relaxed);
        Ok(BatchResult::NoIngest)
    }

    async fn reply(&self, batch: &[Entry], options: &CallOptions) -> Result<BatchResult> {
        let integration = self.conversation.integration_identifier.as_deref().unwrap_or_default();
        let action = {
            let platform_ids = lock(&self.platform_ids);
            let mut builder = ReplyBuilder::new(&platform_ids);
            batch.iter().for_each(|entry| builder.add(&entry.effect));
            builder.finish()
        };
        let (body, safety) =
            check_reply(ReplyRequest::new(&self.run.conversation_id, integration, action).into())?;
        let response = self.post(safety, &body, options).await?;
        let message_id = batch.iter().find_map(|entry| match &entry.effect {
            Effect::Post { id, .. } | Effect::Edit { id, .. } => Some(id.clone()),
            _ => None,
        });
        lock(&self.platform_ids)
            .extend(message_id.zip(response["data"]["messageId"].as_str().map(String::from)));
        Ok(BatchResult::Applied)
    }

    async fn post(&self, safety: RetrySafety, body: &CheckedJson, options: &CallOptions) -> Result<Value> {
        let call = |routes: routes::Client| async move {
            if self.is_ingest() {
                routes.ingest_events(body).await
            } else {
                routes.send_reply(&self.run.agent_id, body).await
            }
        };
        self.sit_out_pause(options).await?;
        let result = self.client.transport.send(safety, options, call).await;
        if let Err(error) = &result
            && let Some(end) = error.retry_after().and_then(|pause| Instant::now().checked_add(pause))
        {
            *lock(&self.pause) = Some((error.clone().with_outcome(Outcome::NotApplied), end));
        }
        result
    }

    /// `Retry-After` holds for the turn's later requests too. They fail unsent if it is too long to wait for.
    async fn sit_out_pause(&self, options: &CallOptions) -> Result<()> {
        let Some((error, end)) = lock(&self.pause).clone() else { return Ok(()) };
        if !self.client.transport.settings.may_wait(end.saturating_duration_since(Instant::now()), options) {
            return Err(error);
        }
        tokio::time::sleep_until(end).await;
        Ok(())
    }
}

/// Whether Novu took the request in, and failed over something in it.
pub(super) fn is_about_an_effect(error: &NovuError) -> bool {
    error.kind() == ErrorKind::Delivery || matches!(error.status(), Some(400 | 402 | 413 | 422))
}

/// A server without the route answers a bare 404.
fn is_missing_route(error: &NovuError) -> bool {
    (error.kind(), error.outcome()) == (ErrorKind::NotFound, Outcome::NotApplied)
        && !error.0.message.contains("Conversation not found")
}
