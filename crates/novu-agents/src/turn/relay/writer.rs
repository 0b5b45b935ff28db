//! Relaying a run from Rust.

use futures_util::{Stream, StreamExt};
use serde::Serialize;

use super::{Relay, run_error};
use crate::turn::{MessageHandle, Pending, Turn};
use crate::{BoxError, NovuError, Result};

/// What a relayed run showed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Relayed {
    /// All of its text.
    pub text: String,
    /// The last message of that text, or nothing if it was blank.
    pub message: Option<MessageHandle>,
}

/// Takes a run's events one by one.
///
/// If it is dropped, or its turn's code returns, before [`finish`](Self::finish), the text so far stays.
pub struct RelayWriter(Relay);

impl RelayWriter {
    /// Adds an AG-UI event or a piece of text, without waiting. A failure, such as a `RUN_ERROR`, ends the run.
    pub fn push(&self, event: impl Serialize) -> Result<()> {
        let event =
            serde_json::to_value(event).map_err(|error| run_error(format!("An event is not JSON: {error}.")));
        event.map_err(Into::into).and_then(|event| self.0.push(event)).map_err(|failed| {
            self.0.feed.interrupt();
            self.0.turn.outbox().report(failed)
        })
    }

    /// Shows the whole text, and then a card for each approval that the run asks for.
    pub fn finish(self) -> Pending<Relayed> {
        self.0.finish();
        Pending::new(Ok(async move {
            let Relay { turn, feed, .. } = &self.0;
            let id = feed.result().await.map_err(|failed| turn.outbox().report(failed))?;
            match feed.take_unseen().and_then(|error| error.downcast::<NovuError>().ok()) {
                Some(error) => Err(*error),
                None => Ok(Relayed { text: self.0.text(), message: id.map(|id| turn.message_handle(id)) }),
            }
        }))
    }

    /// Stops at the producer's error, or with `stops_at_end` also after `RUN_FINISHED`.
    pub(crate) async fn pump<T: Serialize, E: From<NovuError>>(
        turn: &Turn,
        events: impl Stream<Item = Result<T, E>>,
        stops_at_end: bool,
    ) -> Result<Relayed, E> {
        let (writer, mut events) = (Self(Relay::open(turn, true)?), std::pin::pin!(events));
        while !(stops_at_end && writer.0.has_finished())
            && let Some(event) = events.next().await
        {
            if let Err(error) = event.and_then(|event| Ok(writer.push(event)?)) {
                // The caller has this error to report, so a failure to show the text is left for the turn's end.
                writer.0.feed.interrupt();
                let _ = writer.0.feed.result().await;
                return Err(error);
            }
            // A producer that is always ready must not starve the presenter.
            tokio::task::consume_budget().await;
        }
        Ok(writer.finish().await?)
    }
}

impl Drop for RelayWriter {
    fn drop(&mut self) {
        self.0.feed.interrupt();
    }
}

impl std::fmt::Debug for RelayWriter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("RelayWriter").finish_non_exhaustive()
    }
}

/// Showing a model's run.
impl Turn {
    /// Shows a run as it happens: its text as a stream, its tool calls as steps, and a card for each approval
    /// that it asks for. An item is a piece of text, or anything whose JSON is an AG-UI event.
    pub async fn relay(&self, events: impl Stream<Item: Serialize>) -> Result<Relayed> {
        RelayWriter::pump(self, events.map(Ok), false).await
    }

    /// [`relay`](Self::relay), for a producer that can fail. The text so far then stays.
    pub async fn try_relay<T: Serialize, E: Into<BoxError>>(
        &self,
        events: impl Stream<Item = Result<T, E>>,
    ) -> Result<Relayed, BoxError> {
        RelayWriter::pump(self, events.map(|event| event.map_err(Into::into)), false).await
    }

    /// Starts a run that you feed yourself, as from a model's loop.
    pub fn relay_writer(&self) -> Result<RelayWriter> {
        Relay::open(self, false).map(RelayWriter)
    }
}
