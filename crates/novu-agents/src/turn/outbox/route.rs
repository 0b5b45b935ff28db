//! Sends one batch of effects, over ingest or over the reply route.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::SystemTime;

use http::Method;
use novu_agents_protocol::effect::{Effect, ReplyBuilder, Run};
use novu_agents_protocol::replay::{Footprint, Repeat};
use novu_agents_protocol::rules::{CheckedJson, check_reply};
use serde_json::Value;

use super::queue::Entry;
use crate::sync::lock;
use crate::{CallOptions, Client, ErrorKind, NovuError, ReplyRequest, Result, routes};

pub(crate) struct Route {
    pub client: Client,
    pub run: Run,
    /// The route's whole URL, where a delivery named it.
    pub url: Option<String>,
    pub kind: RouteKind,
}

pub(crate) enum RouteKind {
    Ingest,
    Reply { integration_identifier: String, platform_ids: Mutex<HashMap<String, String>> },
}

pub(super) enum Answer {
    Applied,
    /// The user stopped the turn, and Novu dropped the batch.
    Stopped,
}

fn is_unsafe(effect: &Effect) -> bool {
    effect.repeat() == Repeat::Doubles
}

impl Route {
    pub fn is_ingest(&self) -> bool {
        matches!(self.kind, RouteKind::Ingest)
    }

    pub(super) fn may_join(&self, batch: &[Entry], effect: &Effect) -> bool {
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

    pub(super) async fn send(&self, batch: &[Entry]) -> Result<Answer> {
        match &self.kind {
            RouteKind::Ingest => self.ingest(batch).await,
            RouteKind::Reply { integration_identifier, platform_ids } => {
                self.reply(batch, integration_identifier, platform_ids).await
            }
        }
    }

    async fn ingest(&self, batch: &[Entry]) -> Result<Answer> {
        let timestamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let effects = batch.iter().map(|entry| (entry.sequence.unwrap_or_default(), &entry.effect));
        let body = self.run.request(effects, &timestamp)?;
        let repeat = batch.iter().map(|entry| entry.effect.repeat()).max().unwrap_or(Repeat::Harmless);
        // A safe batch that fails midway is resent singly, which tells each effect's own outcome.
        let has_steps =
            batch.len() > 1 || matches!(batch[0].effect, Effect::ApprovalRequest { .. } | Effect::RunError);
        let footprint = if repeat == Repeat::Doubles && has_steps {
            Footprint::opaque(repeat)
        } else {
            Footprint::single(repeat)
        };
        let response = self.post(footprint, &body).await.map_err(explain_missing_route)?;
        Ok(if Run::was_stopped(&response) { Answer::Stopped } else { Answer::Applied })
    }

    async fn reply(
        &self,
        batch: &[Entry],
        integration: &str,
        platform_ids: &Mutex<HashMap<String, String>>,
    ) -> Result<Answer> {
        let action = {
            let platform_ids = lock(platform_ids);
            let mut builder = ReplyBuilder::new(&platform_ids);
            batch.iter().for_each(|entry| builder.add(&entry.effect));
            builder.finish()
        };
        let (body, footprint) =
            check_reply(ReplyRequest::new(&self.run.conversation_id, integration, action).into())?;
        let response = self.post(footprint, &body).await?;
        let message_id = batch.iter().find_map(|entry| match &entry.effect {
            Effect::Post { id, .. } | Effect::Edit { id, .. } => Some(id.clone()),
            _ => None,
        });
        lock(platform_ids).extend(message_id.zip(response["data"]["messageId"].as_str().map(String::from)));
        Ok(Answer::Applied)
    }

    async fn post(&self, footprint: Footprint, body: &CheckedJson) -> Result<Value> {
        let transport = &self.client.transport;
        let call = |routes: routes::Client| async move {
            match self.url {
                Some(_) => routes.raw(&Method::POST, "", Some(body)).await,
                None if self.is_ingest() => routes.ingest_events(body).await,
                None => routes.send_reply(&self.run.agent_id, body).await,
            }
        };
        let url = self.url.as_ref().unwrap_or(&transport.settings.base_url);
        transport.send_to(url, footprint, &CallOptions::new(), call).await
    }
}

/// Whether Novu took the request in, and failed over something in it.
pub(super) fn is_about_an_effect(error: &NovuError) -> bool {
    error.kind() == ErrorKind::Delivery || matches!(error.status(), Some(400 | 402 | 413 | 422))
}

/// An older server answers a bare 404.
fn explain_missing_route(mut error: NovuError) -> NovuError {
    if error.kind() == ErrorKind::NotFound && !error.0.message.contains("Conversation not found") {
        error.0.message += " If this server has no ingest route, it cannot run turns: use `send_reply`.";
    }
    error
}
