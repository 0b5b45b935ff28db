//! Shows a model's run as it happens: its text as a stream, its tools as steps, and its interrupts as cards.

mod notes;
mod pause;
mod runs;
mod writer;

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use novu_agents_protocol::channels::{Streaming, can_be_stopped, may_show_plan_card, may_show_typing};
use novu_agents_protocol::effect::Effect;
use novu_agents_protocol::run::{Change, Message};
use novu_agents_protocol::text::{excerpt, is_blank};
use serde_json::{Value, json};

pub(crate) use runs::{Prompt, Runs, journal_key};
pub use writer::{RelayWriter, Relayed};

use super::Turn;
use super::feed::{Feed, ResultGuard};
use super::outbox::Failed;
use super::presenter::Presenter;
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Result, ToolCall, ToolResult, Typing};

/// Telegram's indicator, the shortest, lasts five seconds.
const TYPING_PACE: Duration = Duration::from_secs(4);
const STOP_CHECK_PACE: Duration = Duration::from_millis(1500);
/// Each step edits the plan card. Later ones are a typing status, of which only the newest is sent.
const PLAN_STEPS: usize = 50;
/// Novu repeats an approved call's result in each later delivery.
const RESULT_CHARS: usize = 16_000;

/// One run that is being relayed. Its producer never waits for Novu.
#[derive(Clone)]
pub(crate) struct Relay {
    turn: Turn,
    pub feed: Arc<Feed>,
    /// Its place among the turn's runs.
    index: usize,
}

pub(crate) fn run_error(cause: impl Into<String>) -> NovuError {
    NovuError::new(ErrorKind::Run, cause)
}

impl Turn {
    pub(crate) fn runs(&self) -> MutexGuard<'_, Runs> {
        lock(&self.0.runs)
    }
}

impl Relay {
    /// A run may think or call tools for long before it speaks, so other messages do not wait for its text.
    pub fn open(turn: &Turn, has_producer: bool) -> Result<Self> {
        turn.verb("relay", |turn| {
            let (feed, first_id) = turn.add_feed(Feed::new(turn.outbox(), has_producer))?;
            let presenter = Presenter::start(turn.outbox().clone(), feed.clone(), first_id.clone());
            let relay = Self { turn: turn.clone(), feed: feed.clone(), index: turn.runs().add(first_id) };
            let (guard, own) = (ResultGuard::new(feed), relay.clone());
            turn.outbox().spawn(async move {
                let mut result = tokio::select! {
                    result = presenter.present() => result,
                    never = own.keep_typing() => match never {},
                };
                own.turn.runs().note_ended();
                own.note_open_calls();
                if result.is_ok() && own.feed.is_complete() {
                    result = own.conclude().await.and(result);
                }
                guard.publish(result);
            });
            Ok(relay)
        })
    }

    /// Takes an event or a piece of text, without waiting. After a failure, end the feed.
    pub fn push(&self, event: Value) -> Result<(), Failed> {
        self.feed.check_open()?;
        let change = self.turn.outbox().log.enter(|| self.turn.runs().push(self.index, event));
        let change = change.map_err(run_error)?;
        self.note(change.as_ref());
        match change {
            None => {}
            Some(Change::Text(text)) => self.feed.push(&text)?,
            Some(Change::CallStarted(call)) => {
                self.show_step(format!("Running {}…", excerpt(&call.name, 100)), call)
            }
            Some(Change::CallEnded { call, result, has_failed }) => {
                if let Some(result) = result.filter(|_| self.turn.runs().take_awaited(&call.id)) {
                    self.keep_result(&call, result)?;
                }
                // Novu cannot mark a step as failed, so the failure is a step of its own.
                if has_failed {
                    let words = format!("{} failed", excerpt(&call.name, 100));
                    self.show_step(words.clone(), ToolCall::new(format!("{}:failed", call.id), words));
                }
            }
        }
        Ok(())
    }

    /// No more events will come.
    pub fn finish(&self) {
        if self.feed.check_open().is_err() {
            return self.feed.interrupt();
        }
        let questions = self.turn.runs().run(self.index).transcript.end();
        match questions {
            Ok(text) if text.is_empty() || self.feed.push(&text).is_ok() => self.feed.finish(),
            Ok(_) => self.feed.interrupt(),
            Err(cause) => self.feed.fail(self.turn.outbox().with_turn_outcome(run_error(cause)).into()),
        }
    }

    pub fn text(&self) -> String {
        self.turn.runs().run(self.index).transcript.text().into()
    }

    pub fn has_finished(&self) -> bool {
        self.turn.runs().run(self.index).transcript.has_finished()
    }

    /// The step has no input, which may be long, or not for the user's eyes.
    fn show_step(&self, status: String, step: ToolCall) {
        let route = &self.turn.outbox().route;
        let effect = {
            let mut runs = self.turn.runs();
            let run = runs.run(self.index);
            run.steps += 1;
            if route.is_ingest() && may_show_plan_card(&route.conversation) && run.steps <= PLAN_STEPS {
                Effect::RunStep(step)
            } else if may_show_typing(&route.conversation) {
                Effect::Typing(Typing::Status(run.status.insert(status).clone()))
            } else {
                return;
            }
        };
        self.turn.outbox().hint(effect);
    }

    /// An approved call's result goes to the journal and to Novu's history at once, since a crash may follow.
    fn keep_result(&self, call: &ToolCall, result: Message) -> Result<()> {
        let (outbox, text) = (self.turn.outbox(), result.text());
        if let Some(journal) = outbox.journal.clone() {
            let key = journal_key(&call.id);
            outbox.spawn(async move { journal.finish_once(&key, json!(result)).await });
        }
        let output = String::from_iter(text.chars().take(RESULT_CHARS));
        let mut kept = ToolResult::new(&call.id).with_tool_name(&call.name).with_output(output);
        kept.preview = (!is_blank(&text)).then(|| excerpt(&text, 200));
        outbox.send(vec![Effect::ToolResult(kept)]).map(drop)
    }

    /// Keeps the indicator on while the user sees nothing else. Its requests are also how a Stop is noticed.
    async fn keep_typing(&self) -> std::convert::Infallible {
        let (outbox, mut shown_bytes) = (self.turn.outbox(), 0);
        let conversation = &outbox.route.conversation;
        let checks_for_stop = can_be_stopped(conversation, outbox.route.generation);
        let shows_drafts = Streaming::of(conversation, outbox.route.generation).edit_pace.is_some();
        loop {
            tokio::time::sleep(if checks_for_stop { STOP_CHECK_PACE } else { TYPING_PACE }).await;
            let (bytes, status) = {
                let mut runs = self.turn.runs();
                let run = runs.run(self.index);
                (run.transcript.text().len(), run.status.clone())
            };
            let is_writing = std::mem::replace(&mut shown_bytes, bytes) < bytes && shows_drafts;
            if may_show_typing(conversation) && (checks_for_stop || !is_writing) {
                outbox.hint(Effect::Typing(status.map_or(Typing::Start, Typing::Status)));
            }
        }
    }
}
