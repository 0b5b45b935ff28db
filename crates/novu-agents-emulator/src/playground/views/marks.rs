//! What the chat says between its messages, where they alone would mislead. No real user sees these.

use std::time::SystemTime;

use novu_agents_protocol::playground::Note;

use super::entry::Tone;
use super::turns::{Turn, Turns};

pub(super) struct Mark {
    pub key: String,
    pub at: SystemTime,
    pub tone: Tone,
    pub text: String,
}

/// Oldest first.
pub(super) fn marks(turns: &Turns) -> Vec<Mark> {
    let mut marks = Vec::from_iter(turns.all.iter().flat_map(of_turn));
    for request in turns.all.iter().flat_map(|turn| &turn.requests).chain(&turns.loose) {
        marks.extend(request.drops().next().map(|text| Mark {
            key: format!("request-{}", request.number),
            at: request.arrived(),
            tone: Tone::Warning,
            text,
        }));
    }
    marks.sort_by_key(|mark| mark.at);
    marks
}

fn of_turn(Turn { record, trace, added, standing, .. }: &Turn) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (position, line) in trace.lines.iter().enumerate() {
        let (tone, text) = match &line.note {
            Note::Failure { handler, message, .. } => (Tone::Bad, format!("{handler} failed: {message}")),
            Note::Refused { verb, message } => {
                (Tone::Warning, format!("The client refused {verb}. {message}"))
            }
            _ => continue,
        };
        marks.push(Mark { key: format!("note-{}-{position}", record.id), at: line.at, tone, text });
    }
    if let Some(at) = trace.stopped_at {
        let text = "You stopped this turn.".to_owned();
        marks.push(Mark { key: format!("stop-{}", record.id), at, tone: Tone::Plain, text });
    }
    if let Some(text) = standing.problem.clone() {
        let at = standing.ended_at.unwrap_or(*added);
        marks.push(Mark { key: format!("end-{}", record.id), at, tone: standing.tone, text });
    }
    marks
}
