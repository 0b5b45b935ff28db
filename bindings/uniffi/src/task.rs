//! Runs a call on the core's runtime, for no longer than the host waits for it.

use std::sync::{Arc, Mutex, PoisonError};

use novu_agents::host::{panicked, runtime};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::error::{NativeError, Result};

/// Stops a call from Swift, whose tasks do not drop a Rust future when they are cancelled. Kotlin's do.
#[derive(Default, uniffi::Object)]
pub struct Cancellation(CancellationToken);

#[uniffi::export]
impl Cancellation {
    #[uniffi::constructor]
    fn new() -> Self {
        Self::default()
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}

/// A call whose task is already cancelled must not start.
pub fn check_not_cancelled(cancellation: Option<&Cancellation>) -> Result<()> {
    let is_cancelled = cancellation.is_some_and(|cancellation| cancellation.0.is_cancelled());
    if is_cancelled { Err(NativeError::Cancelled) } else { Ok(()) }
}

/// Runs core code that may spawn tasks, on the host's thread.
pub fn in_runtime<T>(call: impl FnOnce() -> T) -> T {
    let _context = runtime().enter();
    call()
}

/// Takes what may be used once. A panic cannot leave the slot half written.
pub fn take<T>(slot: &Mutex<Option<T>>) -> Option<T> {
    slot.lock().unwrap_or_else(PoisonError::into_inner).take()
}

pub async fn run<T: Send + 'static>(
    cancellation: Option<Arc<Cancellation>>,
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    check_not_cancelled(cancellation.as_deref())?;
    let task = AbortOnDropHandle::new(runtime().spawn(call));
    let finished = match cancellation {
        Some(cancellation) => cancellation.0.run_until_cancelled(task).await.ok_or(NativeError::Cancelled)?,
        None => task.await,
    };
    finished.map_err(|error| panicked(error.into_panic()))?
}

#[cfg(test)]
mod tests {
    use super::{NativeError, run};

    #[tokio::test]
    async fn a_panic_is_an_internal_error_and_the_runtime_goes_on() {
        let Err(NativeError::Failed { details }) = run::<()>(None, async { panic!("Oh no") }).await else {
            panic!("the call did not fail");
        };
        assert_eq!((&*details.kind, &*details.outcome), ("internal", "unknown"));
        assert!(details.message.contains("Oh no"));
        assert_eq!(run(None, async { Ok(7) }).await.ok(), Some(7));
    }
}
