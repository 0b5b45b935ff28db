//! Every event by its sequence, and the message that each belongs to.
//!
//! All that is derived here depends on which events there are, never on the order in which they came.
//! An event marks only the messages near it as changed, so a late one costs no more than any other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::take;

use super::event::{Change, Envelope, Event, STORED_RUN};
use super::exchange::{Exchange, Request, Subject};
use super::types::{ChatApprovalPart, ChatRole};

#[derive(Default)]
pub(super) struct Log {
    envelopes: BTreeMap<u64, Envelope>,
    owners: BTreeMap<u64, String>,
    by_message: HashMap<String, BTreeSet<u64>>,
    /// Where the agent turns to a message, or to none at the end of a run.
    turns: BTreeMap<u64, Option<String>>,
    /// The events that name no message.
    floating: BTreeSet<u64>,
    run_ends: BTreeSet<u64>,
    deleted_at: HashMap<String, u64>,
    exchanges: HashMap<Subject, Exchange>,
    /// From each of these to the next turn, floating events may have another owner.
    unrouted: BTreeSet<u64>,
    changed: HashSet<String>,
}

impl Log {
    pub fn contains(&self, sequence: u64) -> bool {
        self.envelopes.contains_key(&sequence)
    }

    pub fn latest(&self) -> u64 {
        self.envelopes.last_key_value().map_or(0, |(&sequence, _)| sequence)
    }

    pub fn is_deleted(&self, message_id: &str) -> bool {
        self.deleted_at.contains_key(message_id)
    }

    pub fn exchange(&self, subject: &Subject) -> Option<&Exchange> {
        self.exchanges.get(subject)
    }

    pub fn has_run_end_between(&self, after: u64, before: u64) -> bool {
        self.run_ends.range(after..before).next().is_some()
    }

    /// The events that follow one, in order.
    pub fn after(&self, sequence: u64) -> impl Iterator<Item = &Envelope> {
        self.envelopes.range(sequence + 1..).map(|(_, envelope)| envelope)
    }

    /// The newest request with this id, and its sequence.
    pub fn latest_approval(&self, approval_id: &str) -> Option<(u64, &ChatApprovalPart)> {
        let (&sequence, _) =
            self.exchange(&Subject::Approval(approval_id.into()))?.requests.last_key_value()?;
        let Event::Change(_, change) = &self.envelopes[&sequence].event else { return None };
        let Change::Approval(approval) = &**change else { return None };
        Some((sequence, approval))
    }

    /// A message's events, in order.
    pub fn changes(&self, message_id: &str) -> impl Iterator<Item = (&Envelope, &Change)> {
        let sequences = self.by_message.get(message_id).into_iter().flatten();
        sequences.map(|sequence| &self.envelopes[sequence]).filter_map(|envelope| match &envelope.event {
            Event::Change(_, change) => Some((envelope, &**change)),
            _ => None,
        })
    }

    pub fn insert(&mut self, envelope: Envelope) {
        let sequence = envelope.sequence;
        match &envelope.event {
            Event::Change(message_id, change) => self.index_change(sequence, message_id.as_ref(), change),
            Event::RunEnd(_) => {
                let start = self.run_ends.range(..sequence).next_back().map_or(0, |&end| end);
                self.changed.extend(self.owners.range(start..sequence).map(|(_, id)| id.clone()));
                self.run_ends.insert(sequence);
                self.turn_to(sequence, None);
            }
            Event::Delete(id) => {
                let at = self.deleted_at.entry(id.clone()).or_insert(sequence);
                *at = sequence.min(*at);
                self.unrouted.extend(self.by_message.get(id).into_iter().flatten());
                self.mark_changed(id);
            }
            Event::Answer(subject, answer) => self.update_exchange(subject.clone(), sequence, |exchange| {
                exchange.answers.insert(sequence, answer.clone());
            }),
            Event::RunStart | Event::Typing(_) | Event::Resolve | Event::Other => {}
        }
        self.envelopes.insert(sequence, envelope);
    }

    pub fn mark_changed(&mut self, message_id: &str) {
        self.changed.insert(message_id.into());
    }

    /// The ids of the messages that may look different than at the last call.
    pub fn take_changed(&mut self) -> HashSet<String> {
        let mut routed_to = 0;
        for start in take(&mut self.unrouted) {
            if start >= routed_to {
                routed_to = self.turns.range(start + 1..).next().map_or(u64::MAX, |(&turn, _)| turn);
                for sequence in Vec::from_iter(self.floating.range(start..routed_to).copied()) {
                    self.assign(sequence, self.owner_of_floating(sequence));
                }
            }
        }
        take(&mut self.changed)
    }

    fn index_change(&mut self, sequence: u64, message_id: Option<&String>, change: &Change) {
        if let Some(id) = message_id {
            self.assign(sequence, id.clone());
            let agent_writes = match change {
                Change::Message(role, _) => *role == ChatRole::ASSISTANT,
                change => !matches!(change, Change::Edit(_)),
            };
            if agent_writes {
                self.turn_to(sequence, Some(id.clone()));
            }
        } else {
            self.floating.insert(sequence);
            self.unrouted.insert(sequence);
        }
        let mut raise = |subject, request| {
            self.update_exchange(subject, sequence, |exchange| {
                exchange.requests.insert(sequence, request);
            });
        };
        match change {
            Change::Tool(tool) => raise(Subject::Tool(tool.tool_use_id.clone()), Request::Shown),
            Change::McpConnection(link) => {
                raise(Subject::McpConnection(link.action_id.clone()), Request::Shown)
            }
            Change::Approval(approval) => {
                raise(Subject::Approval(approval.approval_id.clone()), Request::Shown);
                raise(Subject::Tool(approval.tool_use_id.clone()), Request::Implied);
            }
            _ => {}
        }
    }

    fn turn_to(&mut self, sequence: u64, message_id: Option<String>) {
        self.turns.insert(sequence, message_id);
        self.unrouted.insert(sequence);
    }

    fn update_exchange(&mut self, subject: Subject, sequence: u64, update: impl FnOnce(&mut Exchange)) {
        let exchange = self.exchanges.entry(subject).or_default();
        update(exchange);
        let requests = exchange.affected_by(sequence);
        self.changed.extend(requests.iter().filter_map(|request| self.owners.get(request)).cloned());
    }

    /// The message that the agent was writing, or else one that the first such event begins.
    fn owner_of_floating(&self, sequence: u64) -> String {
        let since = match self.turns.range(..sequence).next_back() {
            Some((&turn, Some(id))) => match self.deleted_at.get(id) {
                Some(&deleted) if deleted < sequence => turn.max(deleted),
                _ => return id.clone(),
            },
            Some((&turn, None)) => turn,
            None => 0,
        };
        let first = &self.envelopes[self.floating.range(since..).next().unwrap_or(&sequence)];
        if let Event::Change(_, change) = &first.event
            && let Change::McpConnection(link) = &**change
        {
            return link.action_id.clone();
        }
        // Or the events of every stored run would gather in one message.
        if first.run_id == STORED_RUN {
            format!("{STORED_RUN}-{}", first.sequence)
        } else {
            first.run_id.clone()
        }
    }

    fn assign(&mut self, sequence: u64, message_id: String) {
        match self.owners.insert(sequence, message_id.clone()) {
            Some(previous) if previous == message_id => return,
            Some(previous) => {
                self.by_message.entry(previous.clone()).or_default().remove(&sequence);
                self.changed.insert(previous);
            }
            None => {}
        }
        self.mark_changed(&message_id);
        self.by_message.entry(message_id).or_default().insert(sequence);
    }
}
