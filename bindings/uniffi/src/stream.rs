//! A streamed answer, which the host feeds from its own iterators.

use std::sync::{Arc, Mutex};

use novu_agents::{StreamWriter, bindings};

use crate::error::Result;
use crate::task::{Cancellation, lock, run};

/// Freeing it before its end leaves the text so far. The host makes no call after the end.
#[derive(uniffi::Object)]
pub struct NativeStream(Mutex<Option<StreamWriter>>);

impl From<StreamWriter> for NativeStream {
    fn from(writer: StreamWriter) -> Self {
        Self(Mutex::new(Some(writer)))
    }
}

#[uniffi::export]
impl NativeStream {
    fn push(&self, text: String) -> Result<()> {
        Ok(lock(&self.0).as_ref().map_or(Ok(()), |writer| writer.push(&text))?)
    }

    /// Gives the last message's id, or nothing if the text was blank.
    async fn finish(&self, cancellation: Option<Arc<Cancellation>>) -> Result<Option<String>> {
        let Some(writer) = lock(&self.0).take() else { return Ok(None) };
        run(cancellation, async move { Ok(writer.finish().await?.map(|message| message.id().into())) }).await
    }

    /// For a producer that failed: waits until the text so far is shown.
    async fn interrupt(&self, cancellation: Option<Arc<Cancellation>>) -> Result<()> {
        let Some(writer) = lock(&self.0).take() else { return Ok(()) };
        let interrupt = async move {
            bindings::interrupt(writer).await;
            Ok(())
        };
        run(cancellation, interrupt).await
    }
}
