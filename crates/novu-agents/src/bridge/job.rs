//! A verified delivery, and opening its turn.

use std::sync::Arc;

use http::Extensions;
use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::delivery::{BridgePayload, Ruling};
use novu_agents_protocol::effect::Applied;
use tracing::Instrument;

use super::event::Event;
use super::run::{Run, TurnResult};
use super::{Agent, Context};
use crate::turn::outbox::{Outbox, Route};
use crate::{Client, Turn};

/// A verified delivery, and who is to handle it.
pub(super) struct Job {
    pub agent: Arc<Agent>,
    pub event: Event,
    /// Boxed, as it is kilobytes wide and a job is moved often.
    pub payload: Box<BridgePayload>,
    /// The same for a dispatch and its retries.
    pub key: uuid::Uuid,
    pub generation: Generation,
    /// The size of its body, without the inline files that were dropped.
    pub body_bytes: usize,
    pub extensions: Extensions,
    pub is_final_attempt: bool,
}

pub(super) struct Finished {
    pub result: TurnResult,
    pub payload: Arc<BridgePayload>,
    pub journal: Vec<Applied>,
}

/// The URL that the delivery names for answers, and whether it is ingest's.
pub(super) fn answer_url(payload: &BridgePayload) -> (Option<&String>, bool) {
    let events_url = payload.events_url.as_ref().filter(|url| !url.is_empty());
    (events_url.or(payload.reply_url.as_ref()), events_url.is_some())
}

impl Job {
    /// `time_is_up` resolves if the turn must end now.
    pub async fn run(
        self,
        client: &Client,
        ruling: Ruling,
        time_is_up: impl Future<Output = ()>,
    ) -> Finished {
        let turn = self.open_turn(client);
        let outbox = turn.outbox().clone();
        outbox.end_with_card_edits(ruling.outcomes);
        let Self { agent, event, payload, extensions, is_final_attempt, .. } = self;
        let ctx = Context { turn, event, payload: payload.into(), extensions, subject: () };
        let run = Run { agent, ctx, refusal: ruling.refusal, is_final_attempt, has_answered: false.into() };
        let result = run.run_to_end(time_is_up).instrument(outbox.span.clone()).await;
        Finished { result, payload: run.ctx.payload, journal: outbox.take_journal() }
    }

    fn open_turn(&self, client: &Client) -> Turn {
        let payload = &self.payload;
        let (url, is_ingest) = answer_url(payload);
        // A user's Stop finds the turn by its delivery's id.
        let mut route =
            Route::new(client, payload.conversation_ref(), payload.delivery_id.clone(), is_ingest);
        route.url = url.filter(|_| !client.transport.settings.has_own_url).cloned();
        (route.generation, route.is_keyed) = (self.generation, true);
        let outbox = Outbox::new(route, true);
        if self.event == Event::Resolve {
            outbox.ignore_resolve();
        }
        let metadata = payload.conversation.metadata.as_object().cloned().unwrap_or_default();
        Turn::new(outbox, Some(&self.key.to_string()), metadata)
    }
}
