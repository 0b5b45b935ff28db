//! The life of a handler's turn. Whatever happens, it ends once, and the user gets one outcome.

use std::error::Error;
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use novu_agents_protocol::effect::Effect;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::agent::{AnswerKind, Handled, Handler};
use super::{Agent, Context, HandlerError};
use crate::error::panic_text;
use crate::turn::calls;
use crate::turn::outbox::Ended;
use crate::{BoxError, CancelReason, ErrorKind, NovuError, Outcome, Typing};

/// How long a turn that is only sending its last requests may outlast its deadline.
const LAST_REQUESTS_GRACE: Duration = Duration::from_secs(2);
/// How long a turn that was cut off may hold its conversation in order to say so.
const NOTICE_LIMIT: Duration = Duration::from_secs(5);

const FINISH: Effect = Effect::RunFinish { was_cut_short: false };
const ABORT: Effect = Effect::RunFinish { was_cut_short: true };

pub(super) type TurnResult = Result<(), HandlerError>;

/// Why a turn must end before its code does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    /// It ends for good, so the user is told.
    Deadline,
    /// The same, since its bridge has closed or its queue's worker has left.
    Closed,
    /// The next turn answers its messages, with a newer one.
    Interrupted,
    /// Another process is to run it.
    HandedBack,
    /// Another process may be running it already.
    LeaseLost,
}

impl Halt {
    fn reason(self) -> CancelReason {
        match self {
            Self::Deadline => CancelReason::Deadline,
            Self::Interrupted => CancelReason::Interrupted,
            Self::Closed | Self::HandedBack | Self::LeaseLost => CancelReason::Closed,
        }
    }
}

enum RunState {
    /// The event's handler runs, and then the streams that it left open.
    Handling,
    /// Its answer, what it queued and the run's end are sent.
    Answering(Vec<Effect>),
    /// The handler or one of its effects failed, and `on_error` runs.
    Recovering(HandlerError),
    /// What `on_error` answered is sent.
    Explaining {
        error: HandlerError,
        messages: Vec<Effect>,
        closing: Vec<Effect>,
    },
    /// Novu is asked for its notice.
    Notifying(HandlerError),
    Done(TurnResult),
}

impl RunState {
    /// Whether none of the agent's code is running.
    fn is_sending(&self) -> bool {
        matches!(self, Self::Answering(_) | Self::Explaining { .. } | Self::Notifying(_))
    }

    /// What the turn has failed with, once all that is left is to tell the user.
    fn failure(&self) -> Option<HandlerError> {
        match self {
            Self::Explaining { error, .. } | Self::Notifying(error) => Some(error.clone()),
            _ => None,
        }
    }
}

pub(super) struct Run {
    pub agent: Arc<Agent>,
    pub ctx: Context,
    /// Why the handler must not run. The run still ends, which stops Novu's typing indicator.
    pub refusal: Option<&'static str>,
    /// Inside its middleware. A decision that resumes no run has none.
    pub handler: Option<Handler>,
    /// Why none of the agent's code may run, and the user only gets the notice.
    pub given_up: Option<NovuError>,
    /// An earlier attempt leaves the user no notice, since another will follow.
    pub is_final_attempt: bool,
    /// The user has the answer, so any failure is only that of a queued effect.
    pub has_answered: AtomicBool,
}

impl Run {
    /// Fails if the turn was halted and is to run again. `overtaken` counts only while its handler runs.
    pub async fn run_to_end(
        &self,
        halted: impl Future<Output = Halt>,
        overtaken: &CancellationToken,
    ) -> Result<TurnResult, Halt> {
        let (outbox, mut halted) = (self.ctx.outbox(), pin!(halted));
        let (mut state, mut halt) = (self.first_state(), None);
        loop {
            if let RunState::Done(result) = state {
                return Ok(if outbox.ended() == Some(Ended::Stopped) { self.stop().await } else { result });
            }
            let (is_sending, is_handling) = (state.is_sending(), matches!(state, RunState::Handling));
            let failure = state.failure();
            // A handler's code also runs as it is dropped, and a panic there must not block the conversation.
            let mut step = CatchPanicOnDrop(Some(Box::pin(self.step(state))));
            let mut next = None;
            if halt.is_none() {
                tokio::select! {
                    biased;
                    () = outbox.cut_off.cancelled() => {}
                    why = &mut halted => halt = Some(why),
                    () = overtaken.cancelled(), if is_handling => halt = Some(Halt::Interrupted),
                    state = step.future() => next = Some(state),
                }
            }
            if is_sending && halt.is_some_and(|why| why != Halt::LeaseLost) {
                next = timeout(LAST_REQUESTS_GRACE, step.future()).await.ok();
            }
            // Whatever failed for want of the lease is no result of the turn's.
            if self.ctx.journal.lease().is_some_and(|lease| !lease.is_held()) && !self.has_answered() {
                (next, halt) = (None, Some(Halt::LeaseLost));
            }
            state = match (next, halt.unwrap_or(Halt::Closed)) {
                (Some(next), _) => next,
                (None, _) if outbox.ended() == Some(Ended::Stopped) => RunState::Done(Ok(())),
                (None, why) => {
                    let has_left = is_sending && outbox.final_effect_has_left();
                    // Before the handler is dropped, so that it finds its turn ended.
                    outbox.cancel_reason.get_or_init(|| why.reason());
                    match why {
                        Halt::Interrupted | Halt::HandedBack => outbox.halt(),
                        Halt::Deadline | Halt::Closed | Halt::LeaseLost => self.ctx.cancel(),
                    }
                    drop(step);
                    return if matches!(why, Halt::Deadline | Halt::Closed) {
                        Ok(self.cut_off(why, has_left).await.map_err(|late| failure.unwrap_or(late)))
                    } else {
                        Err(self.leave(why).await)
                    };
                }
            };
        }
    }

    fn first_state(&self) -> RunState {
        let Some(error) = self.given_up.clone() else { return RunState::Handling };
        tracing::error!(
            delivery_id = self.ctx.payload.delivery_id,
            "{} `novu-agents store failed` lists it.",
            error.0.message
        );
        RunState::Notifying(Arc::new(error))
    }

    /// Ends a turn that is to run again, and shows the user nothing.
    async fn leave(&self, why: Halt) -> Halt {
        let _ = timeout(LAST_REQUESTS_GRACE, self.ctx.outbox().idle().wait()).await;
        self.ctx.cancel();
        match why {
            Halt::Interrupted => self.close_in_time(vec![ABORT]).await,
            Halt::LeaseLost => tracing::warn!("{}", Ended::LeaseLost.error()),
            Halt::HandedBack | Halt::Deadline | Halt::Closed => {}
        }
        why
    }

    async fn step(&self, state: RunState) -> RunState {
        match state {
            RunState::Handling => match self.handle().await {
                Ok(messages) => RunState::Answering(messages),
                Err(error) => RunState::Recovering(error.into()),
            },
            RunState::Answering(messages) => match self.close_with(messages, vec![FINISH]).await {
                Ok(()) => {
                    self.has_answered.store(true, Ordering::Relaxed);
                    match self.ctx.outbox().take_report() {
                        Ok(()) => RunState::Done(Ok(())),
                        Err(report) => RunState::Recovering(Arc::new(report)),
                    }
                }
                Err(error) => RunState::Recovering(error.into()),
            },
            RunState::Recovering(error) => self.recover(error).await,
            RunState::Explaining { error, messages, closing } => {
                match self.close_with(messages, closing).await {
                    Ok(()) => RunState::Done(Err(error)),
                    Err(second) => self.give_up(error, second).await,
                }
            }
            RunState::Notifying(error) => {
                let closing = if self.has_answered() { Vec::new() } else { self.notice() };
                let _ = self.close_with(Vec::new(), closing).await;
                RunState::Done(Err(error))
            }
            RunState::Done(_) => state,
        }
    }

    async fn handle(&self) -> Result<Vec<Effect>, BoxError> {
        match (self.refusal, &self.handler) {
            (Some(refusal), _) => self
                .ctx
                .outbox()
                .route
                .warn(&format!("a click on a tool approval runs nothing, because {refusal}")),
            (None, None) => {
                let event = &self.ctx.payload.event;
                tracing::debug!("this agent has no handler for {event}");
                if let Some(playground) = self.ctx.outbox().playground() {
                    playground.warn(&format!("the agent has no handler for {event}"));
                }
            }
            (None, Some(handler)) => {
                tracing::debug!("calling the handler {}", self.ctx.event.handler());
                return Ok(self.call(|| handler(self.ctx.clone())).await?.0);
            }
        }
        Ok(Vec::new())
    }

    /// Runs a handler and its streams. Gives the posts of what it returned, and whether it asked for silence.
    async fn call(&self, handler: impl FnOnce() -> Handled) -> Result<(Vec<Effect>, bool), BoxError> {
        let answer = AssertUnwindSafe(async { handler().await }).catch_unwind().await;
        let answer = answer.map_err(|panic| format!("the handler panicked: {}", panic_text(&*panic)))??;
        let result = match answer.0 {
            AnswerKind::Reply(message) => {
                (self.ctx.verb("reply", |turn| calls::answer(turn, message))?, false)
            }
            AnswerKind::Nothing => (Vec::new(), false),
            AnswerKind::Suppress => (Vec::new(), true),
        };
        self.ctx.finish_streams().await?;
        self.ctx.outbox().check_open()?;
        Ok(result)
    }

    /// Sends `messages`, what is queued and `closing`, in as few requests as may be.
    async fn close_with(&self, messages: Vec<Effect>, closing: Vec<Effect>) -> Result<(), BoxError> {
        let outbox = self.ctx.outbox();
        let result = match outbox.close(messages, closing) {
            Some(receipt) => receipt.settled().await,
            None => Ok(()),
        };
        outbox.idle().wait().await;
        Ok(result.map_err(|failed| outbox.mark_handled(failed))?)
    }

    async fn recover(&self, error: HandlerError) -> RunState {
        if let Some(playground) = self.ctx.outbox().playground() {
            playground.failed(self.ctx.event.handler(), &*error);
        }
        self.wind_down().await;
        tracing::error!(
            error = &*error as &(dyn Error + 'static),
            "the turn for {} failed",
            self.ctx.payload.event
        );
        let Some(on_error) = self.agent.on_error.as_ref().filter(|_| self.is_final_attempt) else {
            return RunState::Notifying(error);
        };
        self.ctx
            .reopen_after_error(self.ctx.conversation().metadata.as_object().cloned().unwrap_or_default());
        match self.call(|| on_error(error.clone(), self.ctx.clone())).await {
            Ok((messages, is_silent)) => {
                let closing = if self.has_answered() {
                    self.ctx.outbox().cleanup(false)
                } else if !messages.is_empty() || is_silent {
                    vec![FINISH]
                } else {
                    self.notice()
                };
                RunState::Explaining { error, messages, closing }
            }
            Err(second) => self.give_up(error, second).await,
        }
    }

    async fn give_up(&self, error: HandlerError, second: BoxError) -> RunState {
        tracing::error!(error = &*second as &(dyn Error + 'static), "the error handler failed too");
        if let Some(playground) = self.ctx.outbox().playground() {
            playground.failed("onError", &*second);
        }
        self.wind_down().await;
        RunState::Notifying(error)
    }

    /// Drops what failed code had queued, and waits for what is already on its way.
    async fn wind_down(&self) {
        self.ctx.outbox().drop_queued();
        self.ctx.interrupt_streams().await;
        self.ctx.outbox().idle().wait().await;
    }

    async fn stop(&self) -> TurnResult {
        tracing::info!("the user stopped the turn");
        self.ctx.interrupt_streams().await;
        self.close_in_time(vec![ABORT]).await;
        Ok(())
    }

    async fn cut_off(&self, why: Halt, final_effect_has_left: bool) -> TurnResult {
        let message = match why {
            Halt::Deadline => {
                "The turn ran past its deadline. Make its handler faster, or raise `turn_deadline`."
            }
            _ => "The turn was cancelled, as its bridge or its worker was closing.",
        };
        let mut error = self.ctx.outbox().with_turn_outcome(NovuError::new(ErrorKind::TurnEnded, message));
        if final_effect_has_left {
            error = error.with_outcome(Outcome::Unknown);
        }
        tracing::error!(
            error = &error as &(dyn Error + 'static),
            "the turn for {} was cut off",
            self.ctx.payload.event
        );
        // A notice after an answer or a notice that may have arrived would be a second outcome.
        let closing = if final_effect_has_left || self.has_answered() { vec![ABORT] } else { self.notice() };
        self.close_in_time(closing).await;
        Err(Arc::new(error))
    }

    async fn close_in_time(&self, closing: Vec<Effect>) {
        if timeout(NOTICE_LIMIT, self.close_with(Vec::new(), closing)).await.is_err() {
            tracing::error!(
                "Novu did not take the end of the turn in time, so its user may not have been told"
            );
            self.ctx.cancel();
        }
    }

    fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    /// Where Novu cannot post its notice, it leaves the typing indicator on.
    fn notice(&self) -> Vec<Effect> {
        if self.is_final_attempt { vec![Effect::RunError, Effect::Typing(Typing::Stop)] } else { vec![ABORT] }
    }
}

/// A future whose drop cannot panic.
struct CatchPanicOnDrop<F>(Option<Pin<Box<F>>>);

impl<F> CatchPanicOnDrop<F> {
    fn future(&mut self) -> Pin<&mut F> {
        self.0.as_mut().expect("it is taken only on drop").as_mut()
    }
}

impl<F> Drop for CatchPanicOnDrop<F> {
    fn drop(&mut self) {
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| drop(self.0.take())));
    }
}
