//! A streamed answer, which the host feeds from its own iterators.

use std::sync::Arc;

use novu_agents::host::Stream;

use crate::error::{NativeThrown, Result};
use crate::task::{Cancellation, run};

/// Freeing it before its end leaves the text so far.
#[derive(uniffi::Object)]
pub struct NativeStream(pub(crate) Stream);

#[uniffi::export]
impl NativeStream {
    fn push(&self, text: String) -> Result<()> {
        Ok(self.0.push(Some(&text))?)
    }

    /// For a chunk that holds half of a surrogate pair.
    fn push_utf16(&self, units: Vec<u16>) -> Result<()> {
        Ok(self.0.push_utf16(&units)?)
    }

    /// The producer is done.
    fn finish(&self) {
        self.0.finish();
    }

    /// The producer, or a push, threw.
    fn fail(&self, thrown: NativeThrown) {
        self.0.fail(thrown);
    }

    /// The producer was cancelled.
    fn interrupt(&self) {
        self.0.interrupt();
    }

    /// Waits until the text is shown. Gives the last message's id, or nothing if the text was blank.
    async fn join(&self, cancellation: Option<Arc<Cancellation>>) -> Result<Option<String>> {
        let shown = self.0.wait();
        run(cancellation, async move { Ok(shown.await?) }).await
    }
}
