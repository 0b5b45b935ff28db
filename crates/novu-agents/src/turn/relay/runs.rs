//! What one turn knows of its model's runs. Nothing here waits.

use std::collections::HashMap;

use bytes::Bytes;
use novu_agents_protocol::effect::Applied;
use novu_agents_protocol::run::{Answer, Change, Given, Message, Paused, Record, Resume, Transcript};
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Runs {
    pub prompt: Prompt,
    /// What `run_input` last gave.
    pub given: Given,
    /// Whether the turn's code has asked for a model's messages, or relayed a run.
    pub is_used: bool,
    /// The files that have gone into messages, by their links. A model's loop asks for them at every step.
    pub files: HashMap<String, Bytes>,
    handover: Handover,
    /// The approved calls that a run has been given, and whose results have not come.
    awaited: Vec<String>,
    /// What an earlier attempt left of the approved calls.
    recovered: Vec<Message>,
    /// An earlier attempt's record, if the user has its approval cards. Its messages and state belong together.
    pub(super) adopted: Option<Record>,
    /// No later turn will get the same answers to resume with.
    pub(super) has_closed_pause: bool,
    runs: Vec<Run>,
}

/// What a handler's turn answers.
#[derive(Default)]
pub(crate) struct Prompt {
    /// When the user wrote or clicked. A turn of the caller's own has no such time.
    pub at: Option<String>,
    pub is_message: bool,
    /// The click, if it is one that the history will not show.
    pub click: Option<Message>,
    pub paused: Option<Paused>,
    /// Its answers to that run.
    pub resume: Vec<Resume>,
    /// Whether a database will keep the turn's record.
    pub is_stored: bool,
}

/// How far the answers have got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Handover {
    #[default]
    Pending,
    Given,
    /// A run that had them has ended. Another must not run the approved calls again.
    Spent,
}

pub(super) struct Run {
    pub transcript: Transcript,
    first_message_id: String,
    pub steps: usize,
    /// What typing says, while a tool's step is the last thing that happened.
    pub status: Option<String>,
}

/// The key under which a journal has an approved call.
pub(crate) fn journal_key(call_id: &str) -> String {
    format!("novu-agents:call:{call_id}")
}

impl Runs {
    pub(super) fn add(&mut self, first_message_id: String) -> usize {
        self.is_used = true;
        self.runs.push(Run { transcript: Transcript::default(), first_message_id, steps: 0, status: None });
        self.runs.len() - 1
    }

    pub(super) fn run(&mut self, index: usize) -> &mut Run {
        &mut self.runs[index]
    }

    pub(super) fn push(&mut self, index: usize, event: Value) -> Result<Option<Change>, String> {
        let run = &mut self.runs[index];
        let change = run.transcript.push(event, &self.given)?;
        run.status.take_if(|_| change.is_some());
        Ok(change)
    }

    /// The calls that this turn may let a run make, unless a run has had them already.
    pub fn approved_calls(&self) -> Vec<String> {
        let approved = self.prompt.resume.iter().filter(|resume| resume.answer == Answer::Approved);
        approved.filter_map(Resume::call_id).map(String::from).collect()
    }

    /// `to_run` are the approved calls that no attempt has begun, and `recovered` the results of the others.
    pub fn hand_over(&mut self, to_run: Vec<String>, recovered: Vec<Message>) {
        (self.handover, self.awaited, self.recovered) = (Handover::Given, to_run, recovered);
        self.has_closed_pause = !self.prompt.is_message;
    }

    pub(super) fn take_awaited(&mut self, call_id: &str) -> bool {
        self.awaited.extract_if(.., |id| id == call_id).count() > 0
    }

    pub(super) fn note_ended(&mut self) {
        if self.handover == Handover::Given {
            self.handover = Handover::Spent;
        }
    }

    /// The answers that a run may still be given.
    pub fn resume(&self) -> &[Resume] {
        if self.handover == Handover::Spent { &[] } else { &self.prompt.resume }
    }

    /// What this turn's runs have added to the conversation.
    pub fn messages(&self) -> Vec<Message> {
        self.messages_with(self.handover == Handover::Spent)
    }

    /// A call's first result counts, so what is said of a missing one can always go last.
    fn messages_with(&self, answers_all: bool) -> Vec<Message> {
        let mut messages = self.recovered.clone();
        messages.extend(self.runs.iter().flat_map(|run| run.transcript.messages()));
        let is_answered = |id: &&str| messages.iter().any(|message| message.answers() == Some(id));
        let missing = self.prompt.resume.iter().filter(|_| answers_all).filter_map(|resume| {
            let id = resume.call_id().filter(|id| !is_answered(id))?;
            Some(resume.no_result(self.handover != Handover::Pending).message(id))
        });
        // Before the runs' own, which may use the same ids for new calls.
        [Vec::from_iter(missing), messages].concat()
    }

    pub fn state(&self) -> Option<&Value> {
        self.runs.iter().rev().find_map(|run| run.transcript.state()).or(self.given.state.as_ref())
    }

    /// The turn's record, if it has one to keep. `applied` has its messages under their own ids.
    pub fn record(&self, at: &str, applied: &[Applied]) -> Option<Record> {
        if self.runs.is_empty() && self.handover == Handover::Pending {
            return None;
        }
        let (messages, state) = if let Some(adopted) = &self.adopted {
            (adopted.messages.clone(), adopted.state.clone())
        } else {
            let messages = self.prompt.click.iter().cloned().chain(self.messages_with(self.has_closed_pause));
            (messages.collect(), self.state().cloned())
        };
        let mut record = Record { at: at.into(), openings: Vec::new(), messages, state };
        self.runs.iter().for_each(|run| record.add_openings(&run.first_message_id, applied));
        Some(record)
    }
}
