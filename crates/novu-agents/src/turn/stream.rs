//! The producer's side of a streamed answer. It only ever appends to a buffer, so Novu cannot slow it.

use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt};
use tokio::sync::{Notify, watch};
use tracing::Instrument;

use super::presenter::Presenter;
use super::{MessageHandle, Pending, Turn};
use crate::sync::lock;
use crate::{BoxError, NovuError, Result};

/// How the producer ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Complete,
    Interrupted,
}

/// The last message's id, if any was posted, or the failure with its ticket.
pub(super) type Streamed = Result<Option<String>, (u64, NovuError)>;

#[derive(Default)]
pub(super) struct Feed {
    /// Text that the presenter has not taken yet, and whether more can come.
    input: Mutex<(String, Option<End>)>,
    changed: Notify,
    result: watch::Sender<Option<Streamed>>,
}

impl Feed {
    /// Waits for new text or the end.
    pub async fn take(&self) -> (String, Option<End>) {
        self.wait_until(|text, end| !text.is_empty() || end.is_some()).await;
        let (text, end) = &mut *lock(&self.input);
        (std::mem::take(text), *end)
    }

    pub async fn ended(&self) {
        self.wait_until(|_, end| end.is_some()).await;
    }

    async fn wait_until(&self, is_ready: impl Fn(&str, Option<End>) -> bool) {
        let check = |(text, end): &(String, Option<End>)| is_ready(text, *end);
        while !check(&lock(&self.input)) {
            self.changed.notified().await;
        }
    }

    /// The first end counts.
    pub fn end(&self, end: End) {
        lock(&self.input).1.get_or_insert(end);
        self.changed.notify_one();
    }

    pub async fn result(&self) -> Streamed {
        let mut results = self.result.subscribe();
        let result = results.wait_for(Option::is_some).await.map(|result| result.clone());
        result.ok().flatten().expect("the feed holds the sender")
    }
}

/// Takes a streamed answer piece by piece.
///
/// If it is dropped before [`finish`](Self::finish), the text so far stays.
pub struct StreamWriter {
    turn: Turn,
    feed: Arc<Feed>,
}

impl StreamWriter {
    /// Adds text, without waiting. Fails once the text can no longer reach the user.
    pub fn push(&self, text: &str) -> Result<()> {
        if let Some(Err(failure)) = &*self.feed.result.borrow() {
            return Err(self.turn.0.outbox.report(failure.clone()));
        }
        self.turn.0.outbox.check_open()?;
        let (buffer, end) = &mut *lock(&self.feed.input);
        if end.is_some() {
            return Err(super::Ended::Returned.error());
        }
        if buffer.is_empty() {
            self.feed.changed.notify_one();
        }
        buffer.push_str(text);
        Ok(())
    }

    /// Shows the whole text. Gives the last message, or nothing if the text was blank.
    pub fn finish(self) -> Pending<Option<MessageHandle>> {
        self.feed.end(End::Complete);
        Pending::new(Ok(async move {
            let id = self.feed.result().await.map_err(|failure| self.turn.0.outbox.report(failure))?;
            Ok(id.map(|id| self.turn.message_handle(id)))
        }))
    }

    /// Waits until the text so far is shown. The caller has the producer's error to report, so a
    /// failure here is left for the turn's end.
    pub(crate) async fn interrupt(self) {
        self.feed.end(End::Interrupted);
        let _ = self.feed.result().await;
    }
}

impl Drop for StreamWriter {
    fn drop(&mut self) {
        self.feed.end(End::Interrupted);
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
        let writer = self.stream_writer()?;
        let mut chunks = std::pin::pin!(chunks);
        loop {
            let error = match chunks.next().await {
                None => return Ok(writer.finish().await?),
                Some(Ok(chunk)) => writer.push(chunk.as_ref()).err().map(E::from),
                Some(Err(error)) => Some(error),
            };
            if let Some(error) = error {
                writer.interrupt().await;
                return Err(error);
            }
            // A producer that is always ready must not starve the presenter.
            tokio::task::consume_budget().await;
        }
    }

    /// Starts a stream that you feed yourself, as from an iterator or a callback.
    pub fn stream_writer(&self) -> Result<StreamWriter> {
        let outbox = &self.0.outbox;
        outbox.check_open()?;
        let feed = Arc::new(Feed::default());
        let presenter = Presenter::start(self.clone(), lock(&self.0.ids).next(None));
        let mut streams = lock(&self.0.streams);
        streams.retain(|earlier| earlier.result.borrow().is_none());
        streams.push(feed.clone());
        let present = {
            let feed = feed.clone();
            async move { feed.result.send_replace(Some(presenter.present(&feed).await)) }
        };
        outbox.runtime.spawn(present.instrument(outbox.span.clone()));
        Ok(StreamWriter { turn: self.clone(), feed })
    }
}
