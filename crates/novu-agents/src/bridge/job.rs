//! Runs one delivery's turn, and closes its run whatever happens.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::Extensions;
use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::delivery::{BridgePayload, Ruling};
use novu_agents_protocol::effect::Effect;
use tracing::Instrument;

use super::agent::{AnswerKind, Event, Handled};
use super::{Agent, Answer, Context, HandlerError};
use crate::turn::outbox::{Ended, Outbox, Route};
use crate::{BoxError, Client, Turn, Typing};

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
    /// An earlier attempt leaves the user no notice, since another will follow.
    pub is_final_attempt: bool,
}

pub(super) struct Finished {
    pub result: Result<(), HandlerError>,
    pub payload: Arc<BridgePayload>,
    pub journal: Vec<Effect>,
}

/// The URL that the delivery names for answers, and whether it is ingest's.
pub(super) fn answer_url(payload: &BridgePayload) -> (Option<&String>, bool) {
    let events_url = payload.events_url.as_ref().filter(|url| !url.is_empty());
    (events_url.or(payload.reply_url.as_ref()), events_url.is_some())
}

impl Job {
    /// `cut_off` resolves if the turn must end now.
    pub async fn run(
        self,
        client: &Client,
        ruling: Ruling,
        deadline: Duration,
        cut_off: impl Future<Output = ()>,
    ) -> Finished {
        let turn = self.open_turn(client);
        let outbox = turn.outbox().clone();
        outbox.end_with_outcomes(ruling.outcomes);
        let ctx = Context { turn, payload: self.payload.into(), extensions: self.extensions, subject: () };
        let run = Run {
            agent: self.agent,
            event: self.event,
            refusal: ruling.refusal,
            is_final_attempt: self.is_final_attempt,
            ctx,
        };
        let limited = async {
            tokio::select! {
                biased;
                () = run.ctx.cancelled() => None,
                () = cut_off => None,
                result = run.converse() => Some(result),
                () = tokio::time::sleep(deadline) => None,
            }
        };
        // A handler's code also runs as it is dropped, and a panic there must not block the conversation.
        let supervised = async {
            let result = AssertUnwindSafe(limited).catch_unwind().await;
            run.conclude(result.unwrap_or_default()).await
        };
        let result = supervised.instrument(outbox.span.clone()).await;
        Finished { result, payload: run.ctx.payload, journal: outbox.take_journal() }
    }

    fn open_turn(&self, client: &Client) -> Turn {
        let payload = &self.payload;
        let (url, is_ingest) = answer_url(payload);
        // A user's Stop finds the turn by its delivery's id.
        let mut route =
            Route::new(client, payload.conversation_ref(), payload.delivery_id.clone(), is_ingest);
        route.url = url.filter(|_| !client.transport.settings.has_own_url).cloned();
        route.generation = self.generation;
        let outbox = Outbox::new(route, true);
        if self.event == Event::Resolve {
            outbox.ignore_resolve();
        }
        let metadata = payload.conversation.metadata.as_object().cloned().unwrap_or_default();
        Turn::new(outbox, Some(&self.key.to_string()), metadata)
    }
}

struct Run {
    agent: Arc<Agent>,
    event: Event,
    /// Why the handler must not run. The run still ends, which stops Novu's typing indicator.
    refusal: Option<&'static str>,
    is_final_attempt: bool,
    ctx: Context,
}

const FINISH: Effect = Effect::RunFinish { was_cut_short: false };
const ABORT: Effect = Effect::RunFinish { was_cut_short: true };

impl Run {
    async fn converse(&self) -> Result<(), HandlerError> {
        let outbox = self.ctx.outbox();
        let answer = match (self.refusal, self.agent.handlers.get(&self.event)) {
            (Some(refusal), _) => {
                tracing::warn!("a click on a tool approval runs nothing, because {refusal}");
                Ok(().into())
            }
            (None, Some(handler)) => guarded(|| handler(self.ctx.clone())).await,
            (None, None) => {
                tracing::debug!("this agent has no handler for {}", self.ctx.payload.event);
                Ok(().into())
            }
        };
        let (error, is_run_closed): (HandlerError, _) = match self.complete(answer, vec![FINISH]).await {
            Ok(()) => match outbox.take_report() {
                Ok(()) => return Ok(()),
                Err(report) => (Arc::new(report), true),
            },
            Err(error) => (error.into(), false),
        };
        if outbox.ended() != Some(Ended::Stopped) {
            tracing::error!("the turn for {} failed: {error}", self.ctx.payload.event);
            self.recover(error.clone(), is_run_closed).await;
        }
        Err(error)
    }

    /// Sends the returned content, what is queued and `closing`, in as few requests as may be.
    async fn complete(&self, answer: Result<Answer, BoxError>, closing: Vec<Effect>) -> Result<(), BoxError> {
        let outbox = self.ctx.outbox();
        let sent = async {
            let last_message = match answer?.0 {
                AnswerKind::Reply(arguments) => Some(self.ctx.post_effect(arguments)?.1),
                AnswerKind::Nothing | AnswerKind::Suppress => None,
            };
            self.ctx.end_streams().await;
            outbox.check_open()?;
            if let Some(receipt) = outbox.close(last_message, closing) {
                self.ctx.outcome_of(receipt).await?;
            }
            Ok(())
        };
        let result = sent.await;
        outbox.drop_queued();
        self.ctx.end_streams().await;
        outbox.idle().await;
        result
    }

    /// If the run is closed already, the user has the answer and only a queued effect failed.
    async fn recover(&self, error: HandlerError, is_run_closed: bool) {
        if let Some(on_error) = self.agent.on_error.as_ref().filter(|_| self.is_final_attempt) {
            self.ctx.outbox().reopen();
            self.ctx.start_error_series();
            let answer = guarded(|| on_error(error, self.ctx.clone())).await;
            let wants_notice = matches!(answer, Ok(Answer(AnswerKind::Nothing)));
            let closing = match (is_run_closed, wants_notice) {
                (true, _) => self.ctx.outbox().tidying(false),
                (false, true) => self.failure(),
                (false, false) => vec![FINISH],
            };
            match self.complete(answer, closing).await {
                Ok(()) => return,
                Err(error) => tracing::error!("the error handler failed too: {error}"),
            }
        }
        if !is_run_closed && self.ctx.outbox().ended() != Some(Ended::Stopped) {
            self.close(self.failure()).await;
        }
    }

    /// `result` is missing if the turn was cut off.
    async fn conclude(&self, result: Option<Result<(), HandlerError>>) -> Result<(), HandlerError> {
        if self.ctx.outbox().ended() == Some(Ended::Stopped) {
            tracing::info!("the user stopped the turn");
            self.ctx.end_streams().await;
            self.close(vec![ABORT]).await;
            return Ok(());
        }
        if let Some(result) = result {
            return result;
        }
        let error = Ended::Cancelled.error();
        tracing::error!("{error}");
        self.ctx.cancel();
        self.close(self.failure()).await;
        Err(Arc::new(error))
    }

    /// Where Novu cannot post its notice, it leaves the typing indicator on.
    fn failure(&self) -> Vec<Effect> {
        if self.is_final_attempt { vec![Effect::RunError, Effect::Typing(Typing::Stop)] } else { vec![ABORT] }
    }

    async fn close(&self, closing: Vec<Effect>) {
        self.ctx.outbox().close(None, closing);
        self.ctx.outbox().idle().await;
    }
}

/// A panic in a handler fails its turn, and no more.
async fn guarded(call: impl FnOnce() -> Handled) -> Result<Answer, BoxError> {
    let describe = |panic: Box<dyn Any + Send>| -> BoxError {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the handler panicked: {}", text.unwrap_or_default()).into()
    };
    AssertUnwindSafe(async { call().await }).catch_unwind().await.map_err(describe)?
}
