//! A conversation in the shape that every provider takes: it starts with the user, it ends with the user or
//! with results, and each call's result comes straight after it.

use std::collections::{HashMap, HashSet};

use super::files::File;
use super::message::{Call, Message, NoResult, Role, json_bytes};
use super::timeline::user_id;
use crate::text::is_blank;

const NO_START: &str = "[The conversation is shown from here.]";
const NO_PROMPT: &str = "[The user has added nothing.]";

/// The messages for a model.
#[derive(Debug, Default)]
pub struct Dialog {
    pub(super) blocks: Vec<Block>,
    /// Reasoning belongs to the message that follows it. Providers refuse any that has none.
    reasoning: Vec<Message>,
    /// The block and the place of the newest call under each id.
    calls: HashMap<String, (usize, usize)>,
    /// The state that the last run left.
    pub state: Option<serde_json::Value>,
}

/// A user's or the assistant's message, and all that must stay with it.
#[derive(Debug)]
pub(super) struct Block {
    pub reasoning: Vec<Message>,
    /// Its calls are in `steps`.
    pub message: Message,
    pub files: Vec<File>,
    pub steps: Vec<Step>,
}

/// A call, and what came of it.
#[derive(Debug)]
pub(super) struct Step {
    pub call: Call,
    result: Option<Message>,
    /// None until the user has decided.
    no_result: Option<NoResult>,
}

impl Step {
    /// Its result, or why it has none.
    pub fn answer(&self) -> Message {
        let mut result =
            self.result.clone().unwrap_or_else(|| self.no_result.unwrap_or_default().message(&self.call.id));
        result.tool_call_id = Some(self.call.id.clone());
        result
    }
}

impl Block {
    fn new(message: Message) -> Self {
        Self { reasoning: Vec::new(), message, files: Vec::new(), steps: Vec::new() }
    }

    fn of_user(at: &str, text: &str) -> Self {
        Self::new(Message::new(user_id(at), Role::User, text.into()))
    }

    pub fn is_user(&self) -> bool {
        self.message.role == Role::User
    }

    fn bytes(&self) -> usize {
        let steps = self.steps.iter().map(|step| json_bytes(&step.call) + json_bytes(&step.answer()));
        json_bytes(&self.reasoning) + json_bytes(&self.message) + steps.sum::<usize>()
    }
}

impl Dialog {
    pub(super) fn add_user(&mut self, at: &str, text: String, files: Vec<File>) {
        if !is_blank(&text) || !files.is_empty() {
            self.reasoning.clear();
            self.blocks.push(Block { files, ..Block::of_user(at, &text) });
        }
    }

    pub(super) fn add(&mut self, mut message: Message) {
        match message.role {
            Role::Reasoning => self.reasoning.push(message),
            Role::Tool => {
                if let Some(step) = message.answers().and_then(|id| self.step(id)) {
                    step.result.get_or_insert(message);
                }
            }
            _ if is_blank(&message.text()) && message.tool_calls.is_empty() => {}
            Role::User | Role::Assistant => {
                let (calls, reasoning) =
                    (std::mem::take(&mut message.tool_calls), std::mem::take(&mut self.reasoning));
                let reasoning = if message.role == Role::User { Vec::new() } else { reasoning };
                self.blocks.push(Block { reasoning, ..Block::new(message) });
                calls
                    .into_iter()
                    .for_each(|call| self.add_step(Step { call, result: None, no_result: None }));
            }
        }
    }

    /// For a call that a history's row tells of. It joins the words and the calls that came with it.
    pub(super) fn add_call(&mut self, call: Call) {
        let is_open = |step: &Step| step.result.is_none() && step.no_result.is_none();
        if self
            .step(&call.id)
            .is_some_and(|step| is_open(step) && step.call.function.name == call.function.name)
        {
            return;
        }
        if !self.blocks.last().is_some_and(|last| !last.is_user() && last.steps.iter().all(is_open)) {
            self.blocks.push(Block::new(Message::new(
                format!("{}-call", call.id),
                Role::Assistant,
                ().into(),
            )));
        }
        self.add_step(Step { call, result: None, no_result: None });
    }

    fn add_step(&mut self, step: Step) {
        let index = self.blocks.len() - 1;
        let steps = &mut self.blocks[index].steps;
        self.calls.insert(step.call.id.clone(), (index, steps.len()));
        steps.push(step);
    }

    fn step(&mut self, call_id: &str) -> Option<&mut Step> {
        let (block, place) = self.calls.get(call_id)?;
        Some(&mut self.blocks[*block].steps[*place])
    }

    /// The first decision counts.
    pub(super) fn decide(&mut self, call_id: &str, why: NoResult) {
        if let Some(step) = self.step(call_id) {
            step.no_result.get_or_insert(why);
        }
    }

    pub(super) fn set_no_result(&mut self, call_id: &str, why: NoResult) {
        if let Some(step) = self.step(call_id) {
            step.no_result = Some(why);
        }
    }

    /// For a call whose run is still paused.
    pub(super) fn note_not_run(&mut self, call_id: &str) {
        if let Some(step) = self.step(call_id) {
            step.no_result = Some(match step.no_result {
                None => NoResult::Undecided,
                Some(NoResult::Unknown) => NoResult::Approved,
                Some(known) => known,
            });
        }
    }

    pub(super) fn ends_with_call(&self, call_id: &str) -> bool {
        self.calls.get(call_id).is_some_and(|(block, _)| block + 1 == self.blocks.len())
    }

    /// Makes one last message of those with these calls. A framework resumes only the last message's.
    pub(super) fn move_to_end(&mut self, call_ids: &[&str]) {
        let mut indices = Vec::from_iter(call_ids.iter().filter_map(|id| Some(self.calls.get(*id)?.0)));
        indices.sort_unstable();
        indices.dedup();
        let moved = Vec::from_iter(indices.into_iter().rev().map(|index| self.blocks.remove(index)));
        self.blocks.extend(moved.into_iter().rev().reduce(|mut first, later| {
            first.reasoning.extend(later.reasoning);
            if !is_blank(&later.message.text()) {
                first.message.append(&format!("\n\n{}", later.message.text()));
            }
            first.steps.extend(later.steps);
            first
        }));
        self.calls.clear();
        for (index, block) in self.blocks.iter().enumerate() {
            let places = block.steps.iter().enumerate();
            self.calls.extend(places.map(|(place, step)| (step.call.id.clone(), (index, place))));
        }
    }

    /// Gives it a start and an end, and makes its ids unique. The newest holder of an id keeps it.
    pub(super) fn complete(mut self) -> Self {
        if self.blocks.last().is_none_or(|last| !last.is_user() && last.steps.is_empty()) {
            self.blocks.push(Block::of_user("end", NO_PROMPT));
        }
        if !self.blocks[0].is_user() {
            self.blocks.insert(0, Block::of_user("start", NO_START));
        }
        let (mut messages, mut calls) = (Ids::default(), Ids::default());
        for block in self.blocks.iter_mut().rev() {
            for step in block.steps.iter_mut().rev() {
                calls.make_unique(&mut step.call.id);
                step.result.iter_mut().for_each(|result| messages.make_unique(&mut result.id));
            }
            let own = block.reasoning.iter_mut().chain([&mut block.message]);
            own.for_each(|message| messages.make_unique(&mut message.id));
        }
        self.calls.clear();
        self
    }

    /// Drops the oldest turns until its text fits in `bytes`, and gives the room that is left. The last turn stays.
    pub fn trim(&mut self, bytes: usize) -> usize {
        let (mut total, mut kept) = (0, None);
        for (index, block) in self.blocks.iter().enumerate().rev() {
            total += block.bytes();
            if block.is_user() && (total <= bytes || kept.is_none()) {
                kept = Some((index, total));
            }
        }
        let (first, total) = kept.unwrap_or_default();
        self.blocks.drain(..first);
        bytes.saturating_sub(total)
    }

    /// The pictures and PDFs that a model could be given, newest first.
    pub fn files(&mut self) -> impl Iterator<Item = &mut File> {
        self.blocks.iter_mut().rev().flat_map(|block| &mut block.files).filter(|file| file.url().is_some())
    }

    /// Whether there is a call with this id, and it has no result.
    pub fn is_open(&self, call_id: &str) -> bool {
        self.blocks
            .iter()
            .flat_map(|block| &block.steps)
            .any(|step| step.call.id == call_id && step.result.is_none())
    }

    /// These calls, and any that came with them and have no result. Some frameworks hold all back for one approval.
    pub fn open_calls_with(&self, call_ids: &[&str]) -> Vec<Call> {
        let has_one =
            |block: &&Block| block.steps.iter().any(|step| call_ids.contains(&step.call.id.as_str()));
        let steps = self.blocks.iter().filter(has_one).flat_map(|block| &block.steps);
        steps.filter(|step| step.result.is_none()).map(|step| step.call.clone()).collect()
    }
}

#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    renamed: usize,
}

impl Ids {
    fn make_unique(&mut self, id: &mut String) {
        while !self.taken.insert(id.clone()) {
            self.renamed += 1;
            *id = format!("{id}-{}", self.renamed);
        }
    }
}
