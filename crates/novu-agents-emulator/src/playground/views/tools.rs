//! Tool calls, each with its input and its result.

use std::collections::HashMap;
use std::time::SystemTime;

use novu_agents_protocol::playground::Note;
use serde_json::Value;

use super::entry::{Entry, Tone};
use super::requests::Exchange;
use super::secrets::hide;
use super::turns::Turns;
use crate::state::Shared;
use crate::trace::Subject;

/// A call, as far as one turn took it. An approved one goes on in a later turn.
pub(super) struct ToolUse {
    pub id: String,
    /// The delivery, unless it was in a turn of the agent's own.
    pub turn: Option<u64>,
    pub at: SystemTime,
    name: String,
    input: Option<Value>,
    needs_approval: bool,
    /// Its output, whether it failed, and when it came.
    result: Option<(Value, bool, SystemTime)>,
    is_turn_running: bool,
}

#[derive(Default)]
struct Uses {
    all: Vec<ToolUse>,
    newest: HashMap<String, usize>,
}

/// From a turn's notes, or else from its requests.
pub(super) fn uses(turns: &Turns) -> Vec<ToolUse> {
    let mut uses = Uses::default();
    for turn in &turns.all {
        let (id, is_running) = (Some(turn.record.id), turn.standing.tone == Tone::Busy);
        turn.trace.lines.iter().for_each(|line| uses.add(id, is_running, line.at, &line.note));
        if turn.trace.lines.is_empty() {
            uses.add_sent(id, is_running, &turn.requests);
        }
    }
    uses.add_sent(None, false, &turns.loose);
    uses.all
}

impl Uses {
    fn add_sent(&mut self, turn: Option<u64>, is_running: bool, requests: &[Exchange]) {
        for request in
            requests.iter().filter(|request| request.subject.has_tools() && request.has_succeeded())
        {
            Subject::tools(&request.body())
                .iter()
                .for_each(|note| self.add(turn, is_running, request.arrived(), note));
        }
    }

    fn add(&mut self, turn: Option<u64>, is_turn_running: bool, at: SystemTime, note: &Note) {
        let (Note::ToolCall { id, .. } | Note::ToolResult { id, .. }) = note else { return };
        let earlier = self.newest.get(id).map(|position| &self.all[*position]);
        // Models use an id again once its call has ended. A failure may be told after its result.
        let is_open =
            |earlier: &&ToolUse| earlier.result.is_none() || matches!(note, Note::ToolResult { .. });
        let earlier = earlier.filter(is_open);
        if earlier.is_none_or(|earlier| earlier.turn != turn) {
            let (name, input) =
                earlier.map_or((id.clone(), None), |earlier| (earlier.name.clone(), earlier.input.clone()));
            self.newest.insert(id.clone(), self.all.len());
            let id = id.clone();
            self.all.push(ToolUse {
                id,
                turn,
                at,
                name,
                input,
                needs_approval: false,
                result: None,
                is_turn_running,
            });
        }
        let own = &mut self.all[self.newest[id]];
        match note {
            Note::ToolCall { name, input, needs_approval, .. } => {
                (own.name, own.needs_approval) = (name.clone(), own.needs_approval || *needs_approval);
                // A resumed call may be announced again with no arguments.
                let input =
                    input.clone().filter(|input| own.input.is_none() || *input != serde_json::json!({}));
                own.input = input.or(own.input.take());
            }
            Note::ToolResult { name, output, has_failed, .. } => {
                own.name = name.clone().unwrap_or(std::mem::take(&mut own.name));
                let kept = own.result.take().filter(|_| output.is_null()).map(|(output, ..)| output);
                own.result = Some((kept.unwrap_or_else(|| output.clone()), *has_failed, at));
            }
            _ => {}
        }
    }
}

impl ToolUse {
    pub fn entry(&self, position: usize, shared: &Shared) -> Entry {
        let (outcome, tone) = match &self.result {
            Some((_, true, _)) => ("failed", Tone::Bad),
            Some(_) => ("done", Tone::Good),
            None if self.needs_approval => ("asked for approval", Tone::Plain),
            None if self.is_turn_running => ("running", Tone::Busy),
            None => ("no result", Tone::Plain),
        };
        let input = self.input.as_ref().map(|input| ("Input", shown(input, shared)));
        let result = self.result.as_ref().map(|(output, ..)| ("Result", shown(output, shared)));
        let entry = Entry::new("agent", format!("tool-{position}"), self.at, &self.name);
        let took = self
            .result
            .as_ref()
            .and_then(|(.., at)| at.duration_since(self.at).ok())
            .filter(|took| !took.is_zero());
        let facts = input.into_iter().chain(result).collect();
        Entry { summary: format!("tool call {}", self.id), facts, ..entry }.ending(outcome, tone).taking(took)
    }
}

/// A model's result is text, which often holds JSON.
fn shown(value: &Value, shared: &Shared) -> String {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    match hide(parsed.as_ref().unwrap_or(value), shared) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
