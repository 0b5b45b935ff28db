use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::Result;

/// The result of a call such as [`reply`](crate::Turn::reply), which is already on its way. Await it to learn
/// how it went.
///
/// Dropping it does not stop the call: if that then fails, the turn reports it at its end.
#[must_use = "an invalid call fails only when it is awaited"]
pub struct Pending<T>(Pin<Box<dyn Future<Output = Result<T>> + Send>>);

impl<T: Send + 'static> Pending<T> {
    /// `started` is the verb's check, and if that passed, the wait for its result.
    pub(crate) fn new(started: Result<impl Future<Output = Result<T>> + Send + 'static>) -> Self {
        Self(Box::pin(async move { started?.await }))
    }

    /// Blocks until the call is done, for a turn of the blocking client.
    #[cfg(feature = "blocking")]
    pub fn wait(self) -> Result<T> {
        crate::runtime::runtime().block_on(self)
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll(context)
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pending").finish_non_exhaustive()
    }
}
