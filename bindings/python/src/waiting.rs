//! Waits for a future on this thread. A timer of the runtime's would wake the runtime's thread too.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use futures_util::FutureExt;

use crate::lock;

/// `None` if `future` is still pending after `limit`.
pub fn poll_for<F: Future + Unpin>(limit: Duration, future: &mut F) -> Option<F::Output> {
    let (deadline, alarm) = (Instant::now() + limit, Arc::new(Alarm::default()));
    let waker = Waker::from(alarm.clone());
    loop {
        if let Poll::Ready(output) = future.poll_unpin(&mut Context::from_waker(&waker)) {
            return Some(output);
        }
        alarm.wait(deadline.checked_duration_since(Instant::now())?);
    }
}

/// Not `thread::park`, which on macOS uses a system library that a forked child must not call.
#[derive(Default)]
struct Alarm {
    has_rung: Mutex<bool>,
    ringing: Condvar,
}

impl Alarm {
    fn wait(&self, limit: Duration) {
        let waited = self.ringing.wait_timeout_while(lock(&self.has_rung), limit, |has_rung| !*has_rung);
        *waited.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        *lock(&self.has_rung) = true;
        self.ringing.notify_one();
    }
}
