//! Streams that the host reads one item at a time.

use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use tokio::sync::Mutex;

use crate::error::Result;
use crate::task::{Cancellation, run};

/// It does nothing between two reads, so the host sets the pace.
pub struct Reader<T>(Arc<Mutex<BoxStream<'static, novu_agents::Result<T>>>>);

impl<T: Send + 'static> Reader<T> {
    pub fn new(items: impl Stream<Item = novu_agents::Result<T>> + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(items.boxed())))
    }

    pub async fn next(&self, cancellation: Option<Arc<Cancellation>>) -> Result<Option<T>> {
        let items = self.0.clone();
        run(cancellation, async move { Ok(items.lock().await.next().await.transpose()?) }).await
    }
}
