//! The metadata that earlier turns changed, which a waiting turn's delivery may or may not show.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use crate::effect::{Applied, Effect, apply_to_metadata};
use crate::types::Signal;

/// How long before its arrival a delivery may have been put together.
const DISPATCH_TIME: Duration = Duration::from_secs(5);
const EARLIER_VALUES: usize = 4;

#[derive(Default)]
pub(super) struct MetadataChanges {
    by_key: BTreeMap<String, Change>,
    /// The turn that last cleared it, and when.
    cleared: Option<(u64, Instant)>,
}

/// A key's last change. `None` stands for no value.
struct Change {
    turn: u64,
    at: Instant,
    value: Option<Value>,
    earlier: Vec<Option<Value>>,
}

impl MetadataChanges {
    /// Takes in what a turn applied, given the metadata that it began with.
    pub fn record(&mut self, turn: u64, began_with: &Map<String, Value>, journal: &[Applied]) {
        let mut metadata = None;
        for Applied { effect, at } in journal {
            let Effect::Signal(signal) = effect else { continue };
            let metadata = metadata.get_or_insert_with(|| began_with.clone());
            let changed = match signal {
                Signal::SetMetadata(set) => vec![(set.key.clone(), Some(set.value.clone()))],
                Signal::DeleteMetadata(delete) => vec![(delete.key.clone(), None)],
                _ => {
                    self.cleared = Some((turn, *at));
                    metadata.keys().map(|key| (key.clone(), None)).collect()
                }
            };
            for (key, value) in changed {
                let mut earlier = self.by_key.remove(&key).map(|change| change.earlier).unwrap_or_default();
                earlier.insert(0, metadata.get(&key).cloned());
                earlier.truncate(EARLIER_VALUES);
                self.by_key.insert(key, Change { turn, at: *at, value, earlier });
            }
            apply_to_metadata(effect, metadata);
        }
    }

    /// Adds the changes that a delivery came too early to show. It shows the others already, or
    /// something newer that another process wrote.
    pub fn apply(&mut self, first_awaited: u64, arrived: Instant, metadata: &mut Map<String, Value>) {
        self.by_key.retain(|_, change| change.turn >= first_awaited);
        if self.cleared.is_some_and(|(turn, at)| turn >= first_awaited && at >= arrived) {
            metadata.clear();
        }
        for (key, Change { at, value, earlier, .. }) in &self.by_key {
            let is_outdated = || earlier.iter().any(|earlier| earlier.as_ref() == metadata.get(key));
            if *at >= arrived || (arrived - *at < DISPATCH_TIME && is_outdated()) {
                match value {
                    Some(value) => metadata.insert(key.clone(), value.clone()),
                    None => metadata.shift_remove(key),
                };
            }
        }
    }
}
