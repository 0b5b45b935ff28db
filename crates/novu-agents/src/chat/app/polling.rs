//! When to read the pages of a server that does not send every event.
//!
//! Release 3.19.0 has approvals, decisions and tool results only in its pages. The next live event gives
//! them away by skipping their sequence, but there may be none. So each post is followed by a few reads.

use std::time::Duration;

use tokio::time::Instant;

const SHORTEST_WAIT: Duration = Duration::from_millis(300);
const LONGEST_WAIT_WITHOUT_EVENTS: Duration = Duration::from_secs(5);
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Polling {
    /// The last post, or the last news that only a page brought.
    active_at: Option<Instant>,
    /// Release 3.19.0 sends no event at all to a subscriber who signed in with a context.
    pub socket_has_events: bool,
}

impl Polling {
    pub fn note_post(&mut self) {
        self.active_at = Some(Instant::now());
    }

    pub fn note_news(&mut self) {
        if !self.socket_has_events {
            self.active_at = Some(Instant::now());
        }
    }

    /// The wait before the next read, unless there is to be none.
    pub fn wait(&self) -> Option<Duration> {
        self.wait_after(self.active_at?.elapsed())
    }

    fn wait_after(&self, quiet: Duration) -> Option<Duration> {
        let wait = if self.socket_has_events { quiet } else { (quiet / 4).min(LONGEST_WAIT_WITHOUT_EVENTS) };
        (quiet + wait < GIVE_UP_AFTER).then_some(wait.max(SHORTEST_WAIT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_follow_a_post_and_then_end() {
        for (socket_has_events, expected) in [(true, 9..=9), (false, 30..=45)] {
            let polling = Polling { socket_has_events, ..Polling::default() };
            assert_eq!(polling.wait(), None);
            let (mut reads, mut quiet) = (0, Duration::ZERO);
            while let Some(wait) = polling.wait_after(quiet) {
                (reads, quiet) = (reads + 1, quiet + wait);
            }
            assert!(expected.contains(&reads), "{reads}");
        }
    }
}
