use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use uuid::Uuid;

/// Novu retries for about 90 seconds, and a signature is good for five minutes either way.
const WINDOW: Duration = Duration::from_secs(10 * 60);
const MOST_KEYS: usize = 100_000;

/// The deliveries that finished a short while ago.
#[derive(Default)]
pub(super) struct Recent {
    keys: HashSet<Uuid>,
    oldest_first: VecDeque<(Instant, Uuid)>,
}

impl Recent {
    pub fn contains(&self, key: &Uuid) -> bool {
        self.keys.contains(key)
    }

    pub fn insert(&mut self, key: Uuid) {
        let now = Instant::now();
        while let Some((_, old)) =
            self.oldest_first.pop_front_if(|(at, _)| self.keys.len() >= MOST_KEYS || now - *at > WINDOW)
        {
            self.keys.remove(&old);
        }
        self.keys.insert(key);
        self.oldest_first.push_back((now, key));
    }
}
