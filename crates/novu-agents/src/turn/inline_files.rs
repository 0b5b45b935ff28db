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
pub(crate) struct InlineFiles(PerProcess<Mutex<LruCache<String, Estimate>>>);

struct Estimate {
    /// The last delivery's size, and then each message's inline data, for as long as a history holds them.
    parts: VecDeque<usize>,
    limit: usize,
    /// Whether the server is known to repeat the files. Otherwise they are only warned of.
    is_certain: bool,
}

impl Default for Estimate {
    fn default() -> Self {
        Self { parts: VecDeque::new(), limit: DELIVERY_BYTES, is_certain: false }
    }
}

impl Default for InlineFiles {
    fn default() -> Self {
        Self(PerProcess::new(empty()))
    }
}

fn empty() -> Mutex<LruCache<String, Estimate>> {
    Mutex::new(LruCache::sparse(CONVERSATIONS))
}

impl InlineFiles {
    fn estimates(&self) -> std::sync::MutexGuard<'_, LruCache<String, Estimate>> {
        lock(self.0.get_or_make(empty))
    }

    /// Starts again from a delivery's true size, and the limit of the bridge that got it.
    pub fn delivered(&self, conversation_id: &str, body_bytes: usize, limit: usize, is_certain: bool) {
        self.estimates()
            .put(conversation_id.into(), Estimate { parts: [body_bytes].into(), limit, is_certain });
    }

    /// Checks a message with this much base64. `is_certain` says that the server is known to repeat it.
    pub fn check(&self, conversation_id: &str, bytes: usize, is_certain: bool) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (size, limit, is_certain) = {
            let mut estimates = self.estimates();
            let estimate = estimates.get_or_insert(conversation_id.into(), Estimate::default);
            (bytes + estimate.parts.iter().sum::<usize>(), estimate.limit, is_certain || estimate.is_certain)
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
        if let Some(Estimate { parts, .. }) = self.estimates().get_mut(conversation_id) {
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
