use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use uuid::Uuid;

use super::REPEAT_WINDOW;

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
        while let Some((_, old)) = self
            .oldest_first
            .pop_front_if(|(at, _)| self.keys.len() >= MOST_KEYS || now - *at > REPEAT_WINDOW)
        {
            self.keys.remove(&old);
        }
        self.keys.insert(key);
        self.oldest_first.push_back((now, key));
    }
}
