//! A verified delivery, and opening its turn.

use std::sync::Arc;
use std::time::Duration;

use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::delivery::{Approvals, BridgePayload};
use novu_agents_protocol::run::Paused;
use tokio::time::Instant;
use url::Url;

use super::event::Event;
use super::report::Reporter;
use super::{Agent, Overlap};
use crate::turn::journal::Journal;
use crate::turn::outbox::{Outbox, Route};
use crate::turn::relay::Prompt;
use crate::{Client, Turn};

/// More than a turn sends.
const SEQUENCES_OF_AN_ATTEMPT: i64 = 1_000_000;

/// A verified delivery, and who is to handle it.
pub(super) struct Job {
    pub agent: Arc<Agent>,
    pub event: Event,
    /// Boxed, as it is kilobytes wide and a job is moved often.
    pub payload: Box<BridgePayload>,
    /// The same for a dispatch and its retries.
    pub key: uuid::Uuid,
    pub generation: Generation,
    /// About how much memory its payload takes.
    pub held_bytes: usize,
    pub had_inline_files: bool,
    pub playground: Option<Box<Url>>,
}

/// The URL that the delivery names for answers, and whether it is ingest's.
pub(super) fn answer_url(payload: &BridgePayload) -> (Option<&String>, bool) {
    let events_url = payload.events_url.as_ref().filter(|url| !url.is_empty());
    (events_url.or(payload.reply_url.as_ref()), events_url.is_some())
}

impl Job {
    /// The agent's `overlap` and `quiet`, if this is a message. An answer to a human request has a turn of its own.
    pub fn overlap(&self) -> (Overlap, Duration) {
        let is_message = self.event == Event::Message && self.payload.human_response.is_none();
        if is_message { (self.agent.overlap, self.agent.quiet) } else { Default::default() }
    }

    /// What its turn's runs answer. Call it once the delivery has been judged and brought up to date.
    pub fn prompt(&self, approvals: &Approvals, is_stored: bool) -> Prompt {
        let (payload, paused) = (&self.payload, Paused::of(&self.payload));
        Prompt {
            at: Some(payload.prompted_at().into()),
            is_message: self.event == Event::Message,
            click: payload.click_as_message(),
            resume: paused.iter().flat_map(|paused| paused.resume(payload, approvals)).collect(),
            paused,
            is_stored,
        }
    }

    pub fn open_turn(
        &self,
        client: &Client,
        journal: Arc<Journal>,
        attempt: u32,
        deadline: Instant,
        reporter: &Reporter,
    ) -> Turn {
        let payload = &self.payload;
        let (url, is_ingest) = answer_url(payload);
        // A user's Stop finds the turn by its delivery's id.
        let mut route =
            Route::new(client, payload.conversation_ref(), payload.delivery_id.clone(), is_ingest);
        route.url = url.filter(|_| !client.transport.settings.has_own_url).cloned();
        (route.generation, route.is_keyed, route.deadline) = (self.generation, true, Some(deadline));
        (route.requests, route.playground) = (Some(reporter.requests.clone()), reporter.playground.clone());
        if journal.lease().is_some() {
            // A lost attempt has left its run open, and this one ends it.
            route.run.run_id = format!("run_{}", self.key);
            route.last_sequence = i64::from(attempt - 1) * SEQUENCES_OF_AN_ATTEMPT;
        }
        let outbox = Outbox::new(route, Some(journal));
        if self.event == Event::Resolve {
            outbox.ignore_resolve();
        }
        let metadata = payload.conversation.metadata.as_object().cloned().unwrap_or_default();
        Turn::new(outbox, Some(&self.key.to_string()), metadata)
    }
}
