//! A list of any kind of row.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Paged, Result};

/// A list of any kind of row.
pub trait Pages: Send {
    /// The next page's rows. An empty page means the end.
    fn next_page(&mut self) -> BoxFuture<'_, Result<Vec<Value>>>;
}

impl<T: DeserializeOwned + Serialize + Default + Unpin + Send> Pages for Paged<T> {
    fn next_page(&mut self) -> BoxFuture<'_, Result<Vec<Value>>> {
        async { Ok(self.next_rows().await?.iter().map(|row| json!(row)).collect()) }.boxed()
    }
}

pub fn pages<T>(paged: Paged<T>, page_size: Option<i64>) -> Box<dyn Pages>
where
    T: DeserializeOwned + Serialize + Default + Unpin + Send + 'static,
{
    Box::new(match page_size {
        // Zero is out of range too, and is refused in the same words.
        Some(page_size) => paged.page_size(page_size.try_into().unwrap_or(0)),
        None => paged,
    })
}
