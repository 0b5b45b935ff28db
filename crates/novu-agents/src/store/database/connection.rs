//! What differs between the databases, and how a statement is put together.

use std::fmt::Write;

use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::Result;

/// Text, whole numbers and nulls.
pub(super) type Row = Vec<Value>;

pub(super) trait Connection: Send {
    /// Starts a transaction that may write, and gives the database's time in milliseconds.
    fn begin(&mut self) -> Step<'_, u64>;

    fn query<'a>(&'a mut self, sql: &'a Sql) -> Step<'a, Vec<Row>>;

    /// Runs these in order, and gives the rows of each. Over a network, that takes one round trip.
    fn query_all<'a>(&'a mut self, statements: &'a [Sql]) -> Step<'a, Vec<Vec<Row>>> {
        Box::pin(async move {
            let mut results = Vec::new();
            for sql in statements {
                results.push(self.query(sql).await?);
            }
            Ok(results)
        })
    }

    /// Keeps other processes from changing the schema until the commit, and says whether there is one.
    fn lock_schema(&mut self) -> Step<'_, bool>;

    /// Whether its server has closed it.
    fn is_closed(&self) -> bool {
        false
    }

    /// Removes what the database's own files keep of deleted rows, as far as it can.
    fn scrub(&mut self) {}

    /// What makes a `SELECT` lock its rows: waiting for them, and passing over the locked ones.
    fn row_locks(&self) -> [&'static str; 2];
}

pub(super) type Step<'a, T> = BoxFuture<'a, Result<T>>;

/// A statement. Each value is a parameter, and is text or a whole number.
#[derive(Clone)]
pub(super) struct Sql {
    pub text: String,
    pub values: Vec<Value>,
}

impl Sql {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), values: Vec::new() }
    }

    pub fn then(mut self, text: &str) -> Self {
        self.text += text;
        self
    }

    pub fn value(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        let _ = write!(self.text, "${}", self.values.len());
        self
    }

    /// `(a, b)`, of at least one value.
    pub fn list(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.then("(").joined(values, Self::value).then(")")
    }

    /// `VALUES (a, b), (c, d)`, of at least one row.
    pub fn rows<const N: usize>(self, rows: impl IntoIterator<Item = [Value; N]>) -> Self {
        self.then("VALUES ").joined(rows, Self::list)
    }

    fn joined<T>(self, items: impl IntoIterator<Item = T>, add: impl Fn(Self, T) -> Self) -> Self {
        let separated = |sql: Self, (index, item)| add(sql.then(if index == 0 { "" } else { ", " }), item);
        items.into_iter().enumerate().fold(self, separated)
    }
}

/// Null reads as empty.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn take_text(value: &mut Value) -> String {
    if let Value::String(text) = value.take() { text } else { String::new() }
}
