//! The metadata that earlier turns changed, which a waiting turn's delivery may or may not show.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::effect::{Applied, Effect, apply_to_metadata};
use crate::types::Signal;

/// How long before its arrival a delivery may have been put together.
const DISPATCH_TIME: Duration = Duration::from_secs(5);
const EARLIER_VALUES: usize = 4;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct MetadataChanges {
    by_key: BTreeMap<String, Change>,
    /// The turn that last cleared it, and when.
    cleared: Option<(u64, SystemTime)>,
}

/// A key's last change.
#[derive(Deserialize, Serialize)]
struct Change {
    turn: u64,
    at: SystemTime,
    value: Held,
    earlier: Vec<Held>,
}

/// What a key holds. As an `Option`, a stored null would be read back as no value.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Held {
    Nothing,
    Value(Value),
}

impl Held {
    fn is(&self, other: Option<&Value>) -> bool {
        match self {
            Self::Nothing => other.is_none(),
            Self::Value(value) => other == Some(value),
        }
    }
}

impl MetadataChanges {
    /// Takes in what a turn applied, given the metadata that it began with.
    pub fn record(&mut self, turn: u64, began_with: &Map<String, Value>, applied: &[Applied]) {
        let mut metadata = None;
        for Applied { effect, at } in applied {
            let Effect::Signal(signal) = effect else { continue };
            let metadata = metadata.get_or_insert_with(|| began_with.clone());
            let changed = match signal {
                Signal::SetMetadata(set) => vec![(set.key.clone(), Held::Value(set.value.clone()))],
                Signal::DeleteMetadata(delete) => vec![(delete.key.clone(), Held::Nothing)],
                _ => {
                    self.cleared = Some((turn, *at));
                    metadata.keys().map(|key| (key.clone(), Held::Nothing)).collect()
                }
            };
            for (key, value) in changed {
                let mut earlier = self.by_key.remove(&key).map(|change| change.earlier).unwrap_or_default();
                earlier.insert(0, metadata.get(&key).cloned().map_or(Held::Nothing, Held::Value));
                earlier.truncate(EARLIER_VALUES);
                self.by_key.insert(key, Change { turn, at: *at, value, earlier });
            }
            apply_to_metadata(effect, metadata);
        }
    }

    /// Adds the changes that a delivery came too early to show. It shows the others already, or
    /// something newer that another process wrote.
    pub fn apply(&mut self, first_awaited: u64, arrived: SystemTime, metadata: &mut Map<String, Value>) {
        self.by_key.retain(|_, change| change.turn >= first_awaited);
        if self.cleared.is_some_and(|(turn, at)| turn >= first_awaited && at >= arrived) {
            metadata.clear();
        }
        for (key, Change { at, value, earlier, .. }) in &self.by_key {
            let is_outdated = || earlier.iter().any(|earlier| earlier.is(metadata.get(key)));
            let came_too_early = match arrived.duration_since(*at) {
                Ok(since) => since.is_zero() || (since < DISPATCH_TIME && is_outdated()),
                Err(_) => true,
            };
            if came_too_early {
                match value {
                    Held::Value(value) => metadata.insert(key.clone(), value.clone()),
                    Held::Nothing => metadata.shift_remove(key),
                };
            }
        }
    }
}
