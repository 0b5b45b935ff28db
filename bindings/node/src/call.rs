//! Runs a future on the core's runtime, behind a promise.

use std::any::Any;
use std::future::pending;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use napi::bindgen_prelude::{Object, ToNapiValue};
use napi::{Env, Error, Result, Status};
use napi_derive::napi;
use novu_agents::bindings::runtime;
use tokio::sync::Notify;

use crate::error::to_js;

/// The native end of an `AbortSignal`, for one call.
#[napi]
#[derive(Default)]
pub struct Cancellation {
    requested: Arc<Notify>,
}

#[napi]
impl Cancellation {
    /// One that has not been cancelled.
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the call's future, and then rejects its promise with the code `Cancelled`.
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.requested.notify_one();
    }
}

/// The promise keeps the process alive until it settles. Nothing else of a client does.
pub(crate) fn spawn<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    cancellation: Option<&Cancellation>,
    call: impl Future<Output = novu_agents::Result<T>> + Send + 'static,
) -> Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    let requested = cancellation.map(|cancellation| Arc::clone(&cancellation.requested));
    runtime().spawn(async move {
        // Cancellation comes first, so that a cancelled call starts no further attempt.
        let result = tokio::select! {
            biased;
            () = cancelled(requested) => Err(Error::from_status(Status::Cancelled)),
            ended = AssertUnwindSafe(call).catch_unwind() => match ended {
                Ok(result) => result.map_err(to_js),
                Err(panic) => Err(panicked(panic)),
            },
        };
        deferred.resolve(|_| result);
    });
    Ok(promise)
}

async fn cancelled(requested: Option<Arc<Notify>>) {
    match requested {
        Some(requested) => requested.notified().await,
        None => pending().await,
    }
}

fn panicked(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::from_reason(text.unwrap_or("a panic"))
}
