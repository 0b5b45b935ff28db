//! The timeline: each delivery, followed by all that its turn did.

use std::time::SystemTime;

use axum::Json;
use axum::extract::{Path, State};
use novu_agents_protocol::playground::{Line, Note};
use serde_json::json;

use super::entry::{Entry, Tone};
use super::requests::{Exchange, requests};
use super::secrets::members;
use super::tools::ToolUse;
use super::turns::{Turn, Turns};
use crate::error::ControlError;
use crate::playground::handler::{ControlResult, Playground};
use crate::state::Shared;

pub(super) fn entries(turns: &Turns, tools: &[ToolUse], shared: &Shared) -> Vec<Entry> {
    let timed = |request: &Exchange| (request.arrived(), request.entry());
    let mut steps =
        Vec::from_iter(turns.all.iter().map(|turn| Vec::from_iter(turn.requests.iter().map(timed))));
    let mut groups = Vec::from_iter(turns.loose.iter().map(timed).map(|(at, entry)| (at, vec![entry])));
    for (position, tool) in tools.iter().enumerate() {
        match turns.all.binary_search_by_key(&tool.turn, |turn| Some(turn.record.id)) {
            Ok(turn) => steps[turn].push((tool.at, tool.entry(position, shared))),
            Err(_) => groups.push((tool.at, vec![tool.entry(position, shared)])),
        }
    }
    for (turn, mut steps) in turns.all.iter().zip(steps) {
        let notes = turn.trace.lines.iter().enumerate();
        steps.extend(
            notes.filter_map(|(position, line)| note(format!("note-{}-{position}", turn.record.id), line)),
        );
        steps.sort_by_key(|(at, _)| *at);
        let steps = steps.into_iter().map(|(_, entry)| entry);
        groups.push((turn.added, [delivery(turn)].into_iter().chain(steps).chain(end(turn)).collect()));
    }
    groups.sort_by_key(|(at, _)| *at);
    groups.into_iter().flat_map(|(_, entries)| entries).collect()
}

fn tone(turn: &Turn) -> Tone {
    if turn.standing.tone == Tone::Good && turn.has_omissions() { Tone::Warning } else { turn.standing.tone }
}

fn delivery(turn: &Turn) -> Entry {
    let Turn { record, trace, standing, .. } = turn;
    let remarks = [
        (trace.first_id != record.id).then(|| "Redelivery".to_owned()),
        (record.attempts.len() > 1).then(|| format!("{} attempts", record.attempts.len())),
        (!trace.gist.is_empty()).then(|| trace.gist.clone()),
    ];
    let key = format!("delivery-{}", record.id);
    let entry = Entry {
        summary: Vec::from_iter(remarks.into_iter().flatten()).join(" · "),
        problems: Vec::from_iter(standing.problem.clone().filter(|_| standing.ended_at.is_none())),
        path: Some(format!("traffic/{key}")),
        ..Entry::new("delivery", key, turn.added, &record.event)
    };
    entry.ending(&standing.outcome, tone(turn))
}

/// A delivery that had no turn needs no second row.
fn end(turn: &Turn) -> Option<Entry> {
    let has_run = turn.trace.lines.is_empty() || turn.trace.has_started();
    let (standing, at) = (&turn.standing, turn.standing.ended_at.filter(|_| has_run)?);
    let entry = Entry::new("agent", format!("end-{}", turn.record.id), at, "End of turn");
    let entry = Entry { problems: Vec::from_iter(standing.problem.clone()), ..entry };
    Some(entry.ending(&standing.outcome, tone(turn)).taking(at.duration_since(turn.added).ok()))
}

fn note(key: String, Line { at, note }: &Line) -> Option<(SystemTime, Entry)> {
    let titled = |title: &str, problem: &str| Entry {
        problems: vec![problem.into()],
        ..Entry::new("agent", key.clone(), *at, title)
    };
    let entry = match note {
        Note::Start { attempt: attempt @ 2.., .. } => {
            Entry::new("agent", key.clone(), *at, format!("Attempt {attempt}"))
        }
        Note::Refused { verb, message } => {
            Entry { summary: "The client sent nothing".into(), ..titled(verb, message) }
                .ending("refused", Tone::Bad)
        }
        Note::Warning { message } => titled("Left out", message).ending("warning", Tone::Warning),
        Note::Failure { handler, message, traceback } => {
            let facts = Vec::from_iter(traceback.clone().map(|traceback| ("Traceback", traceback)));
            Entry { facts, ..titled(handler, message) }.ending("failed", Tone::Bad)
        }
        _ => return None,
    };
    Some((*at, entry))
}

pub(in crate::playground) async fn detail(
    State(Playground { shared, .. }): State<Playground>,
    Path(key): Path<String>,
) -> ControlResult {
    let state = shared.peek();
    let sections = match key.split_once('-') {
        Some(("delivery", id)) => id
            .parse()
            .ok()
            .and_then(|id| state.dispatcher.log.get(id))
            .map(|record| json!({"Payload": record.payload, "Attempts": record.attempts})),
        Some(("request", number)) => {
            let number = number.parse().ok();
            requests(&state)
                .rfind(|exchange| Some(exchange.number) == number)
                .map(|exchange| exchange.sections())
        }
        _ => None,
    };
    let sections = sections.ok_or_else(|| ControlError::new(404, "the emulator no longer has this entry"))?;
    Ok(Json(members(&sections, &shared)))
}
