//! A conversation's turns: each with its requests, and how it stands by all that is known of it.

use std::time::{Duration, SystemTime};

use novu_agents_protocol::playground::Note;

use super::entry::Tone;
use super::requests::{Exchange, requests};
use crate::bridge::{DeliveryFailure, DeliveryRecord, DeliveryStatus};
use crate::state::State;
use crate::trace::TurnTrace;
use crate::world::Thread;

const SILENCE: Duration = Duration::from_secs(5);
/// A bridge lets no more than this wait in one conversation, so a request's turn is among so many.
const WAITING_TURNS: usize = 101;

pub(in crate::playground) const LOST: &str =
    "The agent stopped before this turn ended. The turn is lost, unless the bridge has a store.";

pub(in crate::playground) fn answers_elsewhere(url: &str) -> String {
    format!(
        "The agent answers at {url}, and not here. Restart it with the NOVU_API_URL that `novu-agents dev` printed."
    )
}

pub(super) struct Turn<'a> {
    pub record: &'a DeliveryRecord,
    pub trace: &'a TurnTrace,
    pub added: SystemTime,
    pub requests: Vec<Exchange<'a>>,
    pub standing: Standing,
}

pub(super) struct Standing {
    pub outcome: String,
    pub tone: Tone,
    pub problem: Option<String>,
    pub ended_at: Option<SystemTime>,
}

pub(super) struct Turns<'a> {
    pub all: Vec<Turn<'a>>,
    /// The requests of no turn. One that names no known conversation shows in each, or its refusal would show nowhere.
    pub loose: Vec<Exchange<'a>>,
}

impl<'a> Turns<'a> {
    pub fn of(state: &'a State, thread: &Thread) -> Self {
        let id = &thread.conversation.id;
        let (mut turns, mut is_behind_another) = (Self { all: Vec::new(), loose: Vec::new() }, false);
        for (added, record, trace) in
            state.dispatcher.log.traced().filter(|(_, record, _)| record.conversation_id == *id)
        {
            let standing = standing(record, trace, added, is_behind_another);
            is_behind_another |= standing.tone == Tone::Busy;
            turns.all.push(Turn { record, trace, added, requests: Vec::new(), standing });
        }
        for request in requests(state) {
            let named = &request.subject.conversation_id;
            match (named == id).then(|| turns.position_of(&request)) {
                Some(Some(position)) => turns.all[position].requests.push(request),
                None if state.world.threads.contains_key(named) => {}
                _ => turns.loose.push(request),
            }
        }
        turns
    }

    /// The bridge's notes say when each turn ran. Without them, Novu's guess has to do.
    fn position_of(&self, request: &Exchange) -> Option<usize> {
        let (arrived, turn_id) = (request.arrived(), request.subject.turn_id.as_ref());
        let earlier = self.all.partition_point(|turn| turn.added <= arrived);
        let was_running = |position: &usize| {
            let Turn { record, trace, .. } = &self.all[*position];
            let end = trace.end().map(|(at, ..)| at).or(trace.lost_at);
            turn_id.is_none_or(|id| *id == record.delivery_id)
                && trace.lines.first().is_some_and(|first| first.at <= arrived)
                && end.is_none_or(|end| arrived <= end)
        };
        let guessed = || self.all.binary_search_by_key(request.trace.turn.get()?, |turn| turn.record.id).ok();
        (0..earlier).rev().take(WAITING_TURNS).find(was_running).or_else(guessed)
    }
}

impl Turn<'_> {
    /// Whether something was left out of it, although it may have completed.
    pub fn has_omissions(&self) -> bool {
        self.requests.iter().any(|request| request.trace.dropped.get().is_some())
            || self
                .trace
                .lines
                .iter()
                .any(|line| matches!(line.note, Note::Refused { .. } | Note::Warning { .. }))
    }
}

fn standing(
    record: &DeliveryRecord,
    trace: &TurnTrace,
    added: SystemTime,
    is_behind_another: bool,
) -> Standing {
    let is = |outcome: &str, tone, problem, ended_at| Standing {
        outcome: outcome.into(),
        tone,
        problem,
        ended_at,
    };
    if let Some(url) = trace.answers_elsewhere() {
        return is("sent elsewhere", Tone::Bad, Some(answers_elsewhere(url)), None);
    }
    if let Some((at, outcome, error)) = trace.end() {
        let has_own_row = trace.lines.iter().any(|line| matches!(line.note, Note::Failure { .. }));
        let problem = error.filter(|_| !has_own_row).map(String::from);
        let (outcome, tone) = match outcome {
            "completed" => (outcome, Tone::Good),
            "repeat" => ("skipped as a repeat", Tone::Plain),
            "merged" => ("merged into the next", Tone::Plain),
            "stopped" | "interrupted" => (outcome, Tone::Plain),
            "deadline" => ("past its deadline", Tone::Bad),
            "closed" => ("cut off", Tone::Bad),
            _ => (outcome, Tone::Bad),
        };
        return is(outcome, tone, problem, Some(at));
    }
    let is_silent = !trace.has_called_back && trace.lines.is_empty() && !is_behind_another;
    match (record.status, record.outcome.as_deref().filter(|_| !trace.is_followed)) {
        (DeliveryStatus::Failed, _) if trace.lines.is_empty() => {
            is("not delivered", Tone::Bad, record.failure.as_ref().map(undelivered), None)
        }
        (_, Some("error")) => {
            let problem = "The turn failed. This bridge does not tell the playground why, so see its log.";
            is("failed", Tone::Bad, Some(problem.into()), trace.ended_at)
        }
        (_, Some("aborted")) => is("stopped", Tone::Plain, None, trace.ended_at),
        (_, Some(outcome)) => is(outcome, Tone::Good, None, trace.ended_at),
        _ if trace.lost_at.is_some() => is("lost", Tone::Bad, Some(LOST.into()), trace.lost_at),
        _ if trace.stopped_at.is_some() => is("stopping", Tone::Busy, None, None),
        _ if !trace.lines.is_empty() || trace.has_called_back => is("running", Tone::Busy, None, None),
        (DeliveryStatus::Sending, _) => is("sending", Tone::Busy, None, None),
        _ if record.repeats.is_some() => is("acknowledged", Tone::Plain, None, None),
        _ if is_silent && added.elapsed().is_ok_and(|time| time > SILENCE) => {
            let problem = "The bridge took this event, and has not called back. Unless it is only slow, check its NOVU_API_URL.";
            is("silent", Tone::Warning, Some(problem.into()), None)
        }
        _ => is("waiting", Tone::Busy, None, None),
    }
}

fn undelivered(failure: &DeliveryFailure) -> String {
    match failure {
        DeliveryFailure::Refused { status: 401, body } if !body.contains("Signature") => {
            format!(
                "Not delivered: the server answered 401, and not as a bridge does: {body}. Check the path"
            )
        }
        _ => format!("Not delivered: {failure}"),
    }
}
