//! What an operator learns of a bridge: how each turn ended, and how many there are.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use novu_agents_protocol::delivery::BridgePayload;
use tokio::time::Instant;
use tracing::{Level, Span};
use url::Url;

use super::builder::Setup;
use super::{Bridge, HandlerError};
use crate::CancelReason;
use crate::error::panic_text;
use crate::playground::Playground;
use crate::store::Attempt;
use crate::sync::lock;
use crate::turn::outbox::Ended;

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TurnOutcome {
    /// Its handler returned, and Novu took all that it sent.
    Completed,
    /// Its handler failed, or something that it sent or queued did, whether or not `on_error` answered.
    Failed,
    /// It was cut off.
    Cancelled(CancelReason),
}

impl TurnOutcome {
    /// The name that every language uses: `completed`, `failed`, or the reason of a cancelled turn.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled(reason) => reason.as_str(),
        }
    }
}

/// What [`on_turn_end`](super::BridgeBuilder::on_turn_end) is told of a turn. Each attempt has its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TurnReport {
    /// The agent that it was for.
    pub agent_id: String,
    /// Its conversation.
    pub conversation_id: String,
    /// Novu's id of its delivery.
    pub delivery_id: String,
    /// Novu's name for its event, such as `onMessage`.
    pub event: String,
    /// How it ended.
    pub outcome: TurnOutcome,
    /// 1, and one higher each time that a database store runs the delivery again.
    pub attempt: u32,
    /// From the delivery's arrival to the turn's start.
    pub waited: Duration,
    /// From the turn's start to its end.
    pub duration: Duration,
    /// How many requests it made to Novu, with their retries.
    pub requests: u32,
    /// What it failed with.
    pub error: Option<HandlerError>,
}

/// What a bridge is doing in this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BridgeStats {
    /// The turns that are running.
    pub running: usize,
    /// The deliveries that this process took, and that are neither running here nor finished.
    pub waiting: usize,
    /// False once the bridge is closed, and while its store is out of reach.
    pub ready: bool,
}

impl Bridge {
    /// What the bridge is doing in this process. It asks no database, so it suits a gauge or a readiness probe.
    pub fn stats(&self) -> BridgeStats {
        let (scheduler, queue) = (&self.0.scheduler, &self.0.queue_scheduler);
        let mut stats = BridgeStats { running: 0, waiting: 0, ready: !scheduler.closed.is_cancelled() };
        for scheduler in [scheduler].into_iter().chain((!Arc::ptr_eq(scheduler, queue)).then_some(queue)) {
            let state = lock(&scheduler.state);
            stats.running += state.running.len();
            stats.waiting += state.waiters.values().filter(|waiter| !waiter.is_running).count();
            stats.ready &= !state.store_is_away;
        }
        stats
    }
}

/// Reports its turn when it is dropped, so that a turn whose task dies has a report too.
pub(super) struct Reporter<'a> {
    pub report: TurnReport,
    pub requests: Arc<AtomicU32>,
    pub span: Span,
    pub playground: Option<Arc<Playground>>,
    setup: &'a Setup,
    started: Instant,
}

impl<'a> Reporter<'a> {
    pub fn start(
        setup: &'a Setup,
        payload: &BridgePayload,
        attempt: &Attempt,
        playground: Option<&Url>,
    ) -> Self {
        let (waited, trace) =
            (attempt.places[0].arrived.elapsed().unwrap_or_default(), &attempt.last().trace);
        tracing::event!(
            name: "turn.start",
            Level::DEBUG,
            event = payload.event,
            attempt = attempt.number,
            waited = waited.as_secs_f64(),
            traceparent = trace.as_ref().map(|trace| &trace.parent),
            tracestate = trace.as_ref().and_then(|trace| trace.state.as_ref()),
            "attempt {} at the turn for {} starts, after a wait of {} ms",
            attempt.number,
            payload.event,
            waited.as_millis(),
        );
        let report = TurnReport {
            agent_id: payload.agent_id.clone(),
            conversation_id: payload.conversation_id.clone(),
            delivery_id: payload.delivery_id.clone(),
            event: payload.event.clone(),
            outcome: TurnOutcome::Failed,
            attempt: attempt.number,
            waited,
            duration: Duration::ZERO,
            requests: 0,
            error: None,
        };
        let playground = playground.map(|url| Arc::new(Playground::open(url.clone())));
        if let Some(playground) = &playground {
            playground.start(attempt.number, &setup.client.transport.settings);
        }
        Self {
            report,
            requests: Arc::default(),
            span: Span::none(),
            playground,
            setup,
            started: Instant::now(),
        }
    }

    pub fn end(mut self, cancelled: Option<CancelReason>, error: Option<HandlerError>) {
        let uncut = if error.is_some() { TurnOutcome::Failed } else { TurnOutcome::Completed };
        (self.report.outcome, self.report.error) = (cancelled.map_or(uncut, TurnOutcome::Cancelled), error);
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        let report = &mut self.report;
        (report.duration, report.requests) = (self.started.elapsed(), self.requests.load(Ordering::Relaxed));
        if report.outcome == TurnOutcome::Failed {
            report.error.get_or_insert_with(|| Arc::new(Ended::Broken.error()));
        }
        let _in_span = self
            .span
            .record("outcome", report.outcome.as_str())
            .record("otel.status_code", report.error.as_ref().map(|_| "error"))
            .enter();
        tracing::event!(
            name: "turn.end",
            Level::DEBUG,
            event = report.event,
            outcome = report.outcome.as_str(),
            attempt = report.attempt,
            waited = report.waited.as_secs_f64(),
            duration = report.duration.as_secs_f64(),
            requests = report.requests,
            error = report.error.as_deref().map(|error| error as &(dyn Error + 'static)),
            "the turn ended as {} after {} ms and {} requests",
            report.outcome.as_str(),
            report.duration.as_millis(),
            report.requests,
        );
        if let Some(playground) = &self.playground {
            playground.end(report.outcome.as_str(), report.error.as_ref().map(ToString::to_string));
        }
        if let Some(hook) = &self.setup.options.on_turn_end
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| hook(report)))
        {
            tracing::error!("the hook `on_turn_end` failed: {}", panic_text(&*panic));
        }
    }
}
