//! The effects that a turn has not sent yet, in call order.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use novu_agents_protocol::effect::Effect;

use super::ledger::Waiter;
use crate::Outcome;
use crate::turn::journal::Step;

/// Novu applies a request's events one by one before it answers, so a batch must fit in a timeout.
const BATCH_EFFECTS: usize = 100;

pub(super) struct Entry {
    /// Its place in the order.
    pub ticket: u64,
    pub effect: Effect,
    pub waiters: Vec<Waiter>,
    /// Fixed at the first attempt: it is how Novu knows a custom event again.
    pub sequence: Option<i64>,
    /// A batch that held it was refused, so it goes by itself.
    pub is_alone: bool,
    /// What the attempts of that batch may have done.
    pub earlier_outcome: Option<Outcome>,
    /// If it fails, so do the entries after it, up to this ticket.
    pub gates_through: u64,
    /// It retires an approval card, which no caller asked for.
    pub is_card_edit: bool,
    pub step: Step,
}

impl Entry {
    fn new(ticket: u64, effect: Effect) -> Self {
        Self {
            ticket,
            effect,
            waiters: Vec::new(),
            sequence: None,
            is_alone: false,
            earlier_outcome: None,
            gates_through: ticket,
            is_card_edit: false,
            step: Step::default(),
        }
    }

    /// One that an earlier attempt took is settled by itself, with no request.
    pub fn set_step(&mut self, step: Step) -> &mut Self {
        self.is_alone |= step.earlier.is_some();
        self.step = step;
        self
    }
}

/// Effects of one subject, of which only the newest matters.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Typing,
    Content(String),
    Resolve,
}

#[derive(Default)]
pub(super) struct Queue {
    /// Boxed, as a node has room for eleven and would take kilobytes for as long as anybody holds the turn.
    entries: BTreeMap<u64, Box<Entry>>,
    newest: HashMap<Subject, u64>,
    last_ticket: u64,
    /// Entries up to this ticket may be sent. Later ones wait for something to ride with.
    due_through: u64,
    last_sequence: i64,
    /// The tickets of streams' first messages, which later messages wait for.
    places: BTreeSet<u64>,
}

impl Queue {
    pub fn numbered_after(last_sequence: i64) -> Self {
        Self { last_sequence, ..Self::default() }
    }

    /// Adds an effect in place of any unsent one that it supersedes, whose waiters it takes over.
    pub fn push(&mut self, effect: Effect) -> &mut Entry {
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        let subject = match &effect {
            Effect::Typing(_) => Some(Subject::Typing),
            Effect::Edit { id, .. } => Some(Subject::Content(id.clone())),
            Effect::Resolve(_) => Some(Subject::Resolve),
            _ => None,
        };
        let has_files = |entry: &Entry| matches!(&entry.effect, Effect::Edit { message, .. } if !message.files.is_empty());
        let superseded = subject
            .and_then(|subject| self.newest.insert(subject, ticket))
            .filter(|older| !self.entries.get(older).is_some_and(|entry| has_files(entry)));
        let waiters = superseded.and_then(|older| self.entries.remove(&older)).map(|older| older.waiters);
        let entry = Entry { waiters: waiters.unwrap_or_default(), ..Entry::new(ticket, effect) };
        self.entries.entry(ticket).or_insert(entry.into())
    }

    /// Adds an edit that supersedes nothing, and waits until all before it has settled.
    pub fn push_card_edit(&mut self, edit: Effect) {
        self.last_ticket += 1;
        self.put_back(Entry { is_alone: true, is_card_edit: true, ..Entry::new(self.last_ticket, edit) });
    }

    /// Drops the card edits at the front whose messages have been changed already.
    pub fn skip_card_edits(&mut self, is_changed: impl Fn(&str) -> bool) {
        while let Some(next) = self.entries.first_entry()
            && next.get().is_card_edit
            && is_changed(next.get().effect.subject())
        {
            next.remove();
        }
    }

    /// Makes everything due but `resolve`, which moves to the back: a post after it would count as
    /// a new conversation.
    pub fn release(&mut self) {
        let held = self.newest.get(&Subject::Resolve).filter(|ticket| **ticket > self.due_through);
        let resolve = held.and_then(|ticket| self.entries.remove(ticket));
        self.release_all();
        if let Some(resolve) = resolve {
            self.push(resolve.effect).set_step(resolve.step);
        }
    }

    pub fn release_all(&mut self) {
        self.due_through = self.last_ticket;
    }

    /// Makes all that is now behind `ticket` depend on it.
    pub fn gate(&mut self, ticket: u64) {
        if let Some(entry) = self.entries.get_mut(&ticket) {
            entry.gates_through = self.last_ticket;
        }
    }

    pub fn reserve(&mut self) -> u64 {
        self.last_ticket += 1;
        self.places.insert(self.last_ticket);
        self.last_ticket
    }

    pub fn give_up(&mut self, place: u64) {
        self.places.remove(&place);
    }

    /// Adds a message ahead of those that wait for its place, or else at the back.
    pub fn fill(&mut self, place: u64, message: Effect) -> &mut Entry {
        let is_awaited = self.places.remove(&place)
            && (self.places.range(place..).next().is_some()
                || self.entries.range(place..).any(|(_, entry)| entry.effect.posts()));
        if is_awaited {
            self.entries.entry(place).or_insert(Entry::new(place, message).into())
        } else {
            self.push(message)
        }
    }

    /// The effects that will be sent without any further call.
    pub fn due(&self) -> impl Iterator<Item = &Effect> {
        self.entries.range(..=self.due_through).map(|(_, entry)| &entry.effect)
    }

    pub fn contains(&self, ticket: u64) -> bool {
        self.entries.contains_key(&ticket)
    }

    /// Whether the entry at the front may be sent now.
    pub fn has_due(&self) -> bool {
        self.due().next().is_some() && !self.waits_for_a_stream()
    }

    /// Whether the entry at the front is a due message, behind a stream that has no text yet.
    pub fn waits_for_a_stream(&self) -> bool {
        self.entries.range(..=self.due_through).next().is_some_and(|(ticket, entry)| {
            entry.effect.posts() && self.places.first().is_some_and(|place| place < ticket)
        })
    }

    /// The due entries at the front that `may_join` lets into one request.
    pub fn take_batch(&mut self, may_join: impl Fn(&[Entry], &Effect) -> bool) -> Vec<Entry> {
        let mut batch: Vec<Entry> = Vec::new();
        while self.has_due()
            && let Some(next) = self.entries.first_entry()
        {
            let fits = |first: &Entry| {
                batch.len() < BATCH_EFFECTS
                    && !first.is_alone
                    && !next.get().is_alone
                    && may_join(&batch, &next.get().effect)
            };
            if !batch.first().is_none_or(fits) {
                break;
            }
            let mut entry = *next.remove();
            entry.sequence.get_or_insert_with(|| {
                self.last_sequence += 1;
                self.last_sequence
            });
            batch.push(entry);
        }
        batch
    }

    pub fn put_back(&mut self, entry: Entry) {
        self.entries.insert(entry.ticket, entry.into());
    }

    /// Takes the entries that `is_unwanted` picks, wherever they are.
    pub fn take_if(&mut self, is_unwanted: impl Fn(&Effect) -> bool) -> Vec<Entry> {
        self.entries.extract_if(.., |_, entry| is_unwanted(&entry.effect)).map(|(_, entry)| *entry).collect()
    }

    pub fn take(&mut self, ticket: u64) -> Option<Entry> {
        self.entries.remove(&ticket).map(|entry| *entry)
    }

    /// Takes everything but a run's start, which whatever closes the run still needs.
    pub fn take_all(&mut self) -> Vec<Entry> {
        self.take_after(0)
    }

    /// The same, for the entries that are not due.
    pub fn take_held(&mut self) -> Vec<Entry> {
        self.take_after(self.due_through)
    }

    fn take_after(&mut self, ticket: u64) -> Vec<Entry> {
        let taken =
            self.entries.extract_if(ticket + 1.., |_, entry| !matches!(entry.effect, Effect::RunStart));
        taken.map(|(_, entry)| *entry).collect()
    }
}
