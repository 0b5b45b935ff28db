//! Keeps inline files from making a conversation's deliveries too large for its bridge.
//!
//! Novu 3.19.0 keeps a file's base64 in the history, and so sends it with every later delivery.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use lru::LruCache;
use novu_agents_protocol::limits::{DELIVERY_BYTES, HISTORY_ROWS};
use serde_json::Value;

use crate::per_process::PerProcess;
use crate::sync::lock;
use crate::{Result, Violation};

const CONVERSATIONS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
const MIB: usize = 1024 * 1024;

/// A client's estimate of how large each conversation's next delivery will be.
pub(crate) struct InlineFiles(PerProcess<Mutex<State>>);

struct State {
    estimates: LruCache<String, Estimate>,
    /// Those of the first delivery. They stand for every conversation that has no estimate.
    usual: Option<Terms>,
}

struct Estimate {
    /// The last delivery's size, and then each message's inline data, for as long as a history holds them.
    parts: VecDeque<usize>,
    terms: Terms,
}

#[derive(Clone, Copy, PartialEq)]
struct Terms {
    limit: usize,
    /// Whether the server is known to repeat the files. Otherwise they are only warned of.
    is_certain: bool,
}

impl Default for InlineFiles {
    fn default() -> Self {
        Self(PerProcess::new(empty()))
    }
}

fn empty() -> Mutex<State> {
    Mutex::new(State { estimates: LruCache::sparse(CONVERSATIONS), usual: None })
}

impl InlineFiles {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        lock(self.0.get_or_make(empty))
    }

    /// Starts again from a delivery's true size, and the limit of the bridge that got it.
    pub fn delivered(&self, conversation_id: &str, body_bytes: usize, limit: usize, is_certain: bool) {
        let (mut state, terms) = (self.state(), Terms { limit, is_certain });
        // Most deliveries are too small to count beside the room that `check` leaves.
        if *state.usual.get_or_insert(terms) == terms && body_bytes < limit / 256 {
            state.estimates.pop(conversation_id);
        } else {
            state.estimates.put(conversation_id.into(), Estimate { parts: [body_bytes].into(), terms });
        }
    }

    /// Checks a message with this much base64. `is_certain` says that the server is known to repeat it.
    pub fn check(&self, conversation_id: &str, bytes: usize, is_certain: bool) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (size, limit, is_certain) = {
            let mut state = self.state();
            let terms = state.usual.unwrap_or(Terms { limit: DELIVERY_BYTES, is_certain: false });
            let new = || Estimate { parts: VecDeque::new(), terms };
            let Estimate { parts, terms } = state.estimates.get_or_insert(conversation_id.into(), new);
            (bytes + parts.iter().sum::<usize>(), terms.limit, is_certain || terms.is_certain)
        };
        if size <= limit / 2 {
            return Ok(());
        }
        let problem = format!(
            "would make this conversation's deliveries about {:.1} MiB, where a bridge takes {:.1} MiB, \
             since Novu 3.19.0 repeats inline files in each of them; send the file by URL",
            size as f64 / MIB as f64,
            limit as f64 / MIB as f64,
        );
        // The conversation's text needs room too.
        if is_certain && size > limit - limit / 8 {
            return Err(Violation::new("file-history", "$.files", problem).into());
        }
        tracing::warn!("a message's inline data {problem}");
        Ok(())
    }

    /// Counts a message that Novu has stored.
    pub fn sent(&self, conversation_id: &str, bytes: usize) {
        if let Some(Estimate { parts, .. }) = self.state().estimates.get_mut(conversation_id) {
            parts.push_back(bytes);
            parts.drain(..parts.len().saturating_sub(HISTORY_ROWS));
        }
    }
}

/// The conversation of a request for the reply route, and the size of its base64, if it has a message.
pub(crate) fn in_reply(request: &Value) -> Option<(String, usize)> {
    let content = request.get("reply").or(request.pointer("/edit/content"))?;
    let files = content["files"].as_array().into_iter().flatten();
    Some((
        request["conversationId"].as_str()?.into(),
        files.filter_map(|file| file["data"].as_str()).map(str::len).sum(),
    ))
}
