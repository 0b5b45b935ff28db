//! Lists that fetch their own pages.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream, StreamExt};
use novu_agents_protocol::limits::PAGE_ROWS;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{rows, take};
use crate::{Result, Violation};

type Fetch = Box<dyn Fn(Option<String>, i64) -> BoxFuture<'static, Result<Value>> + Send>;

/// The rows of a list, as a `Stream`. It holds one page at a time, and fetches the next when asked.
#[must_use = "nothing is fetched until a row is asked for"]
pub struct Paged<T> {
    fetch: Fetch,
    page_size: i64,
    rows: std::vec::IntoIter<T>,
    /// `None` after the last page, or an error.
    cursor: Option<Option<String>>,
    fetching: Option<BoxFuture<'static, Result<Value>>>,
}

impl<T: DeserializeOwned + Default + Unpin> Paged<T> {
    /// `fetch` is given `query`, the cursor and the page's size.
    pub(super) fn new<Query: Send + Sync + 'static, Page: Future<Output = Result<Value>> + Send + 'static>(
        query: Query,
        fetch: impl Fn(Arc<Query>, Option<String>, i64) -> Page + Send + 'static,
    ) -> Self {
        let query = Arc::new(query);
        Self {
            fetch: Box::new(move |cursor, page_size| fetch(query.clone(), cursor, page_size).boxed()),
            page_size: *PAGE_ROWS.end(),
            rows: Vec::new().into_iter(),
            cursor: Some(None),
            fetching: None,
        }
    }

    /// How many rows to fetch at a time, from 1 to 100. The default is 100.
    pub fn page_size(self, page_size: u32) -> Self {
        Self { page_size: page_size.into(), ..self }
    }

    /// The next row, or `None` at the end.
    pub async fn try_next(&mut self) -> Result<Option<T>> {
        self.next().await.transpose()
    }

    /// The rest of the page in hand, or else the next page. It is empty at the end.
    #[cfg(feature = "bindings")]
    pub(crate) async fn next_rows(&mut self) -> Result<Vec<T>> {
        Ok(self.try_next().await?.into_iter().chain(&mut self.rows).collect())
    }
}

impl<T: DeserializeOwned + Default + Unpin> Stream for Paged<T> {
    type Item = Result<T>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        let paged = self.get_mut();
        loop {
            if let Some(row) = paged.rows.next() {
                return Poll::Ready(Some(Ok(row)));
            }
            let Some(cursor) = &paged.cursor else { return Poll::Ready(None) };
            if !PAGE_ROWS.contains(&paged.page_size) {
                paged.cursor = None;
                return Poll::Ready(Some(Err(Violation::new(
                    "page-size",
                    "pageSize",
                    "must be from 1 to 100",
                )
                .into())));
            }
            let fetching =
                paged.fetching.get_or_insert_with(|| (paged.fetch)(cursor.clone(), paged.page_size));
            let page = ready!(fetching.poll_unpin(context));
            paged.fetching = None;
            let last_cursor = paged.cursor.take().flatten();
            let page = page?;
            // A server that repeats a cursor would be followed for ever.
            let next = page["next"]
                .as_str()
                .filter(|next| !next.is_empty() && Some(*next) != last_cursor.as_deref());
            paged.cursor = next.map(|next| Some(next.into()));
            paged.rows = rows(take(page, "data")).into_iter();
        }
    }
}

impl<T> fmt::Debug for Paged<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Paged").field("page_size", &self.page_size).finish_non_exhaustive()
    }
}
