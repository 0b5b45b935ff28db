//! Finds out whether a message arrived, where sending it again could double it.

use std::time::Duration;

use novu_agents_protocol::chat::starts_with;
use tokio::time::{Instant, sleep};

use super::state::Shared;
use super::thread::Thread;
use crate::sync::lock;
use crate::{ChatMessage, Result};

/// How long a message that did arrive may take to show in the pages.
const STORING: Duration = Duration::from_secs(2);
/// How far the device's clock may be ahead of the server's.
const CLOCK_SKEW: Duration = Duration::from_secs(60);

impl Shared {
    /// Reads until a message that is in doubt shows, or should have.
    pub async fn look_for(&self, thread: &Thread, id: &str) -> Result<()> {
        thread
            .read_until(&self.session, Instant::now() + STORING, |transcript| {
                transcript.stored_at(id).is_some()
            })
            .await
    }

    /// Turns a thread without a conversation to the one that a message in doubt has started, if any.
    pub async fn look_for_conversation(&self, thread: &Thread) -> Result<()> {
        let in_doubt = lock(&thread.transcript).in_doubt();
        if thread.id().is_some() || in_doubt.is_empty() {
            return Ok(());
        }
        for pause in [Duration::ZERO, STORING] {
            sleep(pause).await;
            if let Some(id) = self.conversation_started_by(&in_doubt).await? {
                thread.begin(&id);
                self.expect_answer();
                return thread.catch_up(&self.session).await;
            }
        }
        Ok(())
    }

    async fn conversation_started_by(&self, messages: &[ChatMessage]) -> Result<Option<String>> {
        let time = |text: &str| humantime::parse_rfc3339(text).ok();
        let written_at = messages.iter().filter_map(|message| time(&message.created_at)).min();
        for conversation in self.session.conversations(None).await?.conversations {
            let is_older = time(&conversation.created_at)
                .zip(written_at)
                .is_some_and(|(its, ours)| its + CLOCK_SKEW < ours);
            if is_older || self.state().earlier.contains(&conversation.id) {
                continue;
            }
            let mut page = self.session.events(&conversation.id, None).await?;
            let mut cursors = Vec::new();
            while let Some(cursor) = page.older_cursor.take().filter(|cursor| !cursors.contains(cursor)) {
                page = self.session.events(&conversation.id, Some(&cursor)).await?;
                cursors.push(cursor);
            }
            if starts_with(&page, messages) {
                return Ok(Some(conversation.id));
            }
        }
        Ok(None)
    }
}
