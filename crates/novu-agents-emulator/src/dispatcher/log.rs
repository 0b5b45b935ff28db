//! The latest deliveries, and which of their turns are running.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::SystemTime;

use bytes::Bytes;
use tokio::sync::watch;

use crate::bridge::{Attempt, DeliveryFailure, DeliveryRecord, DeliveryStatus};
use crate::trace::TurnTrace;
use crate::world::TurnRef;

const KEPT_DELIVERIES: usize = 10_000;
const KEPT_BODY_BYTES: usize = 64 * 1024 * 1024;

pub(super) struct Entry {
    pub record: DeliveryRecord,
    pub body: Bytes,
    has_ingest: bool,
    pub added: SystemTime,
    /// Empty unless there is a playground.
    pub trace: TurnTrace,
}

impl Entry {
    pub fn new(record: DeliveryRecord, body: Bytes, has_ingest: bool, trace: TurnTrace) -> Self {
        Self { record, body, has_ingest, added: SystemTime::now(), trace }
    }
}

#[derive(Default)]
struct Thread {
    latest: u64,
    running: BTreeSet<u64>,
}

#[derive(Default)]
pub(crate) struct DeliveryLog {
    /// Their ids are consecutive, and end at `last_id`.
    pub(super) entries: VecDeque<Entry>,
    threads: HashMap<String, Thread>,
    pub(super) body_bytes: usize,
    last_id: u64,
    last_id_before_reset: u64,
    failures: u64,
    changed: watch::Sender<()>,
}

impl DeliveryLog {
    pub(super) fn next_id(&self) -> u64 {
        self.last_id + 1
    }

    pub(super) fn add(&mut self, mut entry: Entry) -> u64 {
        self.last_id += 1;
        let record = &mut entry.record;
        record.id = self.last_id;
        let thread = self.threads.entry(record.conversation_id.clone()).or_default();
        thread.latest = record.id;
        if record.repeats.is_none() {
            thread.running.insert(record.id);
        }
        self.body_bytes += entry.body.len();
        self.entries.push_back(entry);
        while self.entries.len() > KEPT_DELIVERIES
            || (self.body_bytes > KEPT_BODY_BYTES && self.entries.len() > 1)
        {
            self.stop_running(self.entries[0].record.id);
            self.body_bytes -=
                self.entries.pop_front().map_or(0, |entry| entry.body.len() + entry.trace.bytes);
        }
        self.changed.send_replace(());
        self.last_id
    }

    pub(super) fn position(&self, id: u64) -> Option<usize> {
        usize::try_from(id.checked_sub(self.entries.front()?.record.id)?).ok()
    }

    fn entry(&self, id: u64) -> Option<&Entry> {
        self.entries.get(self.position(id)?)
    }

    fn change(&mut self, id: u64, change: impl FnOnce(&mut DeliveryRecord)) {
        if let Some(entry) = self.position(id).and_then(|position| self.entries.get_mut(position)) {
            change(&mut entry.record);
            self.changed.send_replace(());
        }
    }

    fn stop_running(&mut self, id: u64) {
        let entry = self.position(id).and_then(|position| self.entries.get(position));
        if let Some(thread) = entry.and_then(|entry| self.threads.get_mut(&entry.record.conversation_id)) {
            thread.running.remove(&id);
        }
    }

    pub fn add_attempt(&mut self, id: u64, attempt: Attempt) {
        self.change(id, |record| record.attempts.push(attempt));
    }

    pub(super) fn add_consequence(&mut self, id: u64, consequence: u64) {
        self.change(id, |record| record.caused.push(consequence));
    }

    pub fn conclude(&mut self, id: u64, result: Result<(), DeliveryFailure>) {
        if result.is_err() {
            self.failures += 1;
            self.stop_running(id);
        }
        self.change(id, |record| {
            record.status =
                if result.is_ok() { DeliveryStatus::Acknowledged } else { DeliveryStatus::Failed };
            record.failure = result.err();
        });
    }

    pub(super) fn end_turn(&mut self, id: u64, outcome: String) {
        self.stop_running(id);
        self.change(id, |record| record.outcome = Some(outcome));
        if let Some(trace) = self.trace_mut(id) {
            trace.ended_at = Some(SystemTime::now());
        }
    }

    fn running_in(&self, conversation_id: &str) -> impl DoubleEndedIterator<Item = &Entry> {
        let ids = self.threads.get(conversation_id).into_iter().flat_map(|thread| &thread.running);
        ids.filter_map(|id| self.entry(*id))
    }

    /// The oldest running delivery that `turn` can be. The reply route names no turn.
    pub(super) fn running(&self, turn: &TurnRef) -> Option<u64> {
        let fits = |entry: &&Entry| match &turn.turn_id {
            Some(turn_id) => entry.record.delivery_id == *turn_id,
            None => !entry.has_ingest && !entry.trace.is_over(),
        };
        self.running_in(&turn.conversation_id).find(fits).map(|entry| entry.record.id)
    }

    /// The oldest turn that Stop can reach and for which `is_wanted` holds. In the playground, one that
    /// has given a sign of life goes before one that has not.
    pub fn stoppable(
        &self,
        conversation_id: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<&DeliveryRecord> {
        let entries =
            self.running_in(conversation_id).filter(|entry| entry.has_ingest && !entry.trace.is_over());
        let entries = entries.filter(|entry| is_wanted(&entry.record.delivery_id));
        entries
            .min_by_key(|entry| !entry.trace.has_called_back && !entry.trace.is_followed)
            .map(|entry| &entry.record)
    }

    pub(super) fn repeat_latest(&self, conversation_id: &str) -> Option<Entry> {
        let Entry { record, body, has_ingest, trace, .. } =
            self.entry(self.threads.get(conversation_id)?.latest)?;
        let original = record.repeats.and_then(|id| self.summary(id)).unwrap_or(record);
        let repeat = DeliveryRecord {
            repeats: (original.status != DeliveryStatus::Failed).then_some(original.id),
            ..DeliveryRecord::of(&serde_json::from_slice(body).ok()?)
        };
        let trace = TurnTrace { first_id: trace.first_id, gist: trace.gist.clone(), ..TurnTrace::default() };
        Some(Entry::new(repeat, body.clone(), *has_ingest, trace))
    }

    /// A record without its payload.
    pub fn summary(&self, id: u64) -> Option<&DeliveryRecord> {
        self.entry(id).map(|entry| &entry.record)
    }

    pub fn get(&self, id: u64) -> Option<DeliveryRecord> {
        let Entry { record, body, .. } = self.entry(id)?;
        let turn = record.repeats.and_then(|id| self.summary(id)).unwrap_or(record);
        Some(DeliveryRecord {
            payload: serde_json::from_slice(body).unwrap_or_default(),
            outcome: turn.outcome.clone(),
            ..record.clone()
        })
    }

    pub fn list(&self) -> Vec<DeliveryRecord> {
        self.entries.iter().filter_map(|entry| self.get(entry.record.id)).collect()
    }

    /// How many deliveries have ever failed.
    pub fn failures(&self) -> u64 {
        self.failures
    }

    pub fn predates_reset(&self, id: u64) -> bool {
        id <= self.last_id_before_reset
    }

    pub fn watch(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.threads.clear();
        self.body_bytes = 0;
        self.last_id_before_reset = self.last_id;
        self.changed.send_replace(());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_deliveries_are_forgotten() {
        let mut log = DeliveryLog::default();
        for _ in 0..10_005 {
            log.add(Entry::new(DeliveryRecord::default(), Bytes::new(), true, TurnTrace::default()));
        }
        assert_eq!(
            (log.list().len(), log.get(5), log.get(6).map(|record| record.id)),
            (10_000, None, Some(6))
        );
        assert_eq!(log.threads[""].running.len(), 10_000);

        let large = Bytes::from(vec![0; 8 * 1024 * 1024]);
        for _ in 0..10 {
            log.add(Entry::new(DeliveryRecord::default(), large.clone(), true, TurnTrace::default()));
        }
        assert_eq!(log.list().len(), 8);
    }
}
