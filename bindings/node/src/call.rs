//! Runs a future on the core's runtime, behind a promise.

use std::any::Any;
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

/// A call of the core's, behind a promise.
pub(crate) fn spawn<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    cancellation: Option<&Cancellation>,
    call: impl Future<Output = novu_agents::Result<T>> + Send + 'static,
) -> Result<Object<'env>> {
    promise(env, cancellable(cancellation, async move { call.await.map_err(to_js) }))
}

/// The promise keeps the process alive until it settles. Nothing else of a client or bridge does.
pub(crate) fn promise<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    runtime().spawn(async move {
        let result = guarded(work).await;
        deferred.resolve(|_| result);
    });
    Ok(promise)
}

pub(crate) fn cancellable<T, Work: Future<Output = Result<T>>>(
    cancellation: Option<&Cancellation>,
    work: Work,
) -> impl Future<Output = Result<T>> + use<T, Work> {
    let requested = cancellation.map(|cancellation| Arc::clone(&cancellation.requested));
    async move {
        let Some(requested) = requested else { return work.await };
        // Cancellation comes first, so that a cancelled call starts no further attempt.
        tokio::select! {
            biased;
            () = requested.notified() => Err(Error::from_status(Status::Cancelled)),
            result = work => result,
        }
    }
}

/// Turns a panic into an error.
pub(crate) async fn guarded<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(panicked)?
}

/// Panics now, or else behind a promise. Only debug builds have it, for the tests.
#[cfg(debug_assertions)]
#[napi(catch_unwind)]
pub fn provoke_panic(env: &Env, is_now: bool) -> Result<Object<'_>> {
    assert!(!is_now, "provoked");
    promise::<()>(env, async { panic!("provoked") })
}

fn panicked(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::from_reason(text.unwrap_or("a panic"))
}
