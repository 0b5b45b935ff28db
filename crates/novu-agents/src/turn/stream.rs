//! Starting and ending a streamed answer.

use std::sync::Arc;

use futures_util::{Stream, StreamExt};

use super::feed::{Feed, ResultGuard};
use super::presenter::Presenter;
use super::{MessageHandle, Pending, Turn};
use crate::sync::lock;
use crate::{BoxError, ErrorKind, NovuError, Result};

/// Takes a streamed answer piece by piece.
///
/// If it is dropped, or its turn's code returns, before [`finish`](Self::finish), the text so far stays.
pub struct StreamWriter {
    turn: Turn,
    feed: Arc<Feed>,
}

impl StreamWriter {
    /// Adds text, without waiting. Fails once the text can no longer reach the user.
    pub fn push(&self, text: &str) -> Result<()> {
        self.feed.push(text).map_err(|failed| self.turn.outbox().report(failed))
    }

    /// Shows the whole text. Gives the last message, or nothing if the text was blank.
    pub fn finish(self) -> Pending<Option<MessageHandle>> {
        self.feed.finish();
        Pending::new(Ok(async move {
            let id = self.feed.result().await.map_err(|failed| self.turn.outbox().report(failed))?;
            Ok(id.map(|id| self.turn.message_handle(id)))
        }))
    }
}

impl Drop for StreamWriter {
    fn drop(&mut self) {
        self.feed.interrupt();
    }
}

impl std::fmt::Debug for StreamWriter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("StreamWriter").finish_non_exhaustive()
    }
}

/// Streaming an answer.
impl Turn {
    /// Shows markdown as it is produced: by paced edits where the platform allows them, and else
    /// as typing and then the whole text. Gives the last message, or nothing if the text was blank.
    pub async fn stream(&self, chunks: impl Stream<Item: AsRef<str>>) -> Result<Option<MessageHandle>> {
        self.pump(chunks.map(Ok)).await
    }

    /// [`stream`](Self::stream), for a producer that can fail. The text so far then stays.
    pub async fn try_stream<T: AsRef<str>, E: Into<BoxError>>(
        &self,
        chunks: impl Stream<Item = Result<T, E>>,
    ) -> Result<Option<MessageHandle>, BoxError> {
        self.pump(chunks.map(|chunk| chunk.map_err(Into::into))).await
    }

    async fn pump<T: AsRef<str>, E: From<NovuError>>(
        &self,
        chunks: impl Stream<Item = Result<T, E>>,
    ) -> Result<Option<MessageHandle>, E> {
        let writer = StreamWriter { turn: self.clone(), feed: self.open_feed(true)? };
        let mut chunks = std::pin::pin!(chunks);
        loop {
            let error = match chunks.next().await {
                None => return Ok(writer.finish().await?),
                Some(Ok(chunk)) => writer.push(chunk.as_ref()).err().map(E::from),
                Some(Err(error)) => Some(error),
            };
            if let Some(error) = error {
                // The caller has this error to report, so a failure to show the text is left for the turn's end.
                writer.feed.interrupt();
                let _ = writer.feed.result().await;
                return Err(error);
            }
            // A producer that is always ready must not starve the presenter.
            tokio::task::consume_budget().await;
        }
    }

    /// Starts a stream that you feed yourself, as from an iterator or a callback.
    pub fn stream_writer(&self) -> Result<StreamWriter> {
        Ok(StreamWriter { turn: self.clone(), feed: self.open_feed(false)? })
    }

    /// A feed's producer outlasts the turn's code. A feed without one ends when that code returns.
    pub(crate) fn open_feed(&self, has_producer: bool) -> Result<Arc<Feed>> {
        self.verb("stream", |turn| {
            let outbox = turn.outbox();
            let (feed, first_id) = turn.add_feed(Feed::new(outbox, has_producer))?;
            if has_producer {
                feed.reserve();
            }
            let presenter = Presenter::start(outbox.clone(), feed.clone(), first_id);
            let guard = ResultGuard::new(feed.clone());
            outbox.spawn(async move { guard.publish(presenter.present().await) });
            Ok(feed)
        })
    }

    /// Makes it one of the turn's, and gives the id of its first message.
    pub(super) fn add_feed(&self, feed: Feed) -> Result<(Arc<Feed>, String)> {
        self.outbox().check_open()?;
        let (feed, mut streams) = (Arc::new(feed), lock(&self.0.streams));
        streams.retain(|earlier| !earlier.is_over());
        streams.push(feed.clone());
        Ok((feed, lock(&self.0.ids).next(None)))
    }

    /// For when the turn's code has returned: lets each producer run to its end, and gives an error
    /// of theirs that nobody saw.
    pub(crate) async fn finish_streams(&self) -> Result<(), BoxError> {
        self.outbox().code_returned();
        // A producer may start another stream.
        while let Some(feed) = { lock(&self.0.streams).first().cloned() } {
            if !feed.has_producer {
                feed.interrupt();
            }
            let result = feed.result().await;
            lock(&self.0.streams).retain(|other| !Arc::ptr_eq(other, &feed));
            match (result, feed.take_unseen()) {
                (Err(failed), _) if failed.error.kind() == ErrorKind::Internal => {
                    return Err(failed.error.into());
                }
                (Ok(_), Some(error)) => return Err(error),
                // The outbox has any failure of Novu's.
                _ => {}
            }
        }
        Ok(())
    }

    /// Lets each stream that is still open show the text that it has.
    pub(crate) async fn interrupt_streams(&self) {
        let feeds = std::mem::take(&mut *lock(&self.0.streams));
        feeds.iter().for_each(|feed| feed.interrupt());
        for feed in feeds {
            let _ = feed.result().await;
        }
    }
}
