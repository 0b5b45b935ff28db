//! Runs a call on the core's runtime, for no longer than the host waits for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::FutureExt;
use novu_agents::bindings::runtime;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use crate::error::{NativeError, Result};

/// Stops a call from Swift, whose tasks do not drop a Rust future when they are cancelled. Kotlin's do.
#[derive(Default, uniffi::Object)]
pub struct Cancellation(watch::Sender<bool>);

#[uniffi::export]
impl Cancellation {
    #[uniffi::constructor]
    fn new() -> Self {
        Self::default()
    }

    fn cancel(&self) {
        self.0.send_replace(true);
    }
}

/// A call whose task is already cancelled must not start.
pub fn check_not_cancelled(cancellation: Option<&Cancellation>) -> Result<()> {
    let is_cancelled = cancellation.is_some_and(|cancellation| *cancellation.0.borrow());
    if is_cancelled { Err(NativeError::Cancelled) } else { Ok(()) }
}

/// Runs core code that may spawn tasks, on the host's thread.
pub fn in_runtime<T>(call: impl FnOnce() -> T) -> T {
    let _context = runtime().enter();
    call()
}

/// Locks a slot. A panic cannot leave one half written.
pub fn lock<T>(slot: &Mutex<Option<T>>) -> MutexGuard<'_, Option<T>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn run<T: Send + 'static>(
    cancellation: Option<Arc<Cancellation>>,
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let cancellation = cancellation.unwrap_or_default();
    let mut is_cancelled = cancellation.0.subscribe();
    check_not_cancelled(Some(&cancellation))?;
    let task = runtime().spawn(call);
    let _abort = AbortOnDrop(task.abort_handle());
    tokio::select! {
        // A result that is in hand says more than a cancellation does.
        biased;
        finished = task => finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())),
        () = is_cancelled.changed().map(drop) => Err(NativeError::Cancelled),
    }
}

/// Lets each host's tests meet a real panic. Every build has it, because packages pair the bindings of a
/// debug library with a release one.
#[uniffi::export]
async fn panic_in_task(message: String) -> Result<()> {
    run(None, async move { panic!("{message}") }).await
}
