//! A store's answer. Memory has it at once, which spares a delivery the trip to another task.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::oneshot;

use crate::log::Log;
use crate::{ErrorKind, NovuError, Result};

pub(crate) enum Reply<T> {
    Now(Result<T>),
    Later(BoxFuture<'static, Result<T>>),
}

impl<T: Send + 'static> Reply<T> {
    pub fn channel() -> (oneshot::Sender<Result<T>>, Self) {
        let (sender, receiver) = oneshot::channel();
        (sender, Self::Later(receiver.map(|answer| answer.unwrap_or_else(|_| Err(stopped()))).boxed()))
    }

    /// Calls `next` with the answer, also if nobody waits for the result.
    pub fn then<U: Send + 'static>(
        self,
        next: impl FnOnce(Result<T>) -> Result<U> + Send + 'static,
    ) -> Reply<U> {
        match self {
            Self::Now(answer) => Reply::Now(next(answer)),
            Self::Later(answer) => {
                let task = tokio::spawn(Log::current().scope(answer.map(next)));
                Reply::Later(task.map(|result| result.unwrap_or_else(|_| Err(stopped()))).boxed())
            }
        }
    }

    pub async fn get(self) -> Result<T> {
        match self {
            Self::Now(answer) => answer,
            Self::Later(answer) => answer.await,
        }
    }
}

fn stopped() -> NovuError {
    NovuError::new(ErrorKind::Internal, "The task that waited for the store has died.")
}
