//! A value that a forked child must make anew, because it owns threads or connections.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

/// `std::process::id`, without its system call. Every reply asks for it several times.
#[cfg(unix)]
#[expect(unsafe_code, reason = "only libc can tell of a fork")]
pub fn process_id() -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering};

    static KNOWN: AtomicU32 = AtomicU32::new(0);
    extern "C" fn forget() {
        KNOWN.store(0, Ordering::Release);
    }
    if let known @ 1.. = KNOWN.load(Ordering::Acquire) {
        return known;
    }
    let id = std::process::id();
    // SAFETY: the handler only stores to an atomic, which a forked child may do.
    if unsafe { libc::pthread_atfork(None, None, Some(forget)) } == 0 {
        KNOWN.store(id, Ordering::Release);
    }
    id
}

#[cfg(not(unix))]
pub use std::process::id as process_id;

/// A chain with a link for each process from the first down to this one. A process only ever adds
/// its own link, so no lock that another thread held at the fork can stop a child.
pub(crate) struct PerProcess<T> {
    process: u32,
    value: Option<T>,
    in_child: OnceLock<Box<Self>>,
}

impl<T> PerProcess<T> {
    pub fn new(value: T) -> Self {
        Self { process: process_id(), value: Some(value), in_child: OnceLock::new() }
    }

    pub fn get_or_make(&self, make: impl FnOnce() -> T) -> &T {
        let newest = std::iter::successors(Some(self), |link| link.in_child.get().map(Box::as_ref))
            .last()
            .unwrap_or(self);
        let ours = match newest.process == process_id() {
            true => newest,
            false => newest.in_child.get_or_init(|| Box::new(Self::new(make()))),
        };
        ours.value.as_ref().expect("it is taken only on drop")
    }
}

/// Dropping a parent's value would wake or wait for threads that did not survive the fork.
impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if self.process != process_id() {
            let _leaked = ManuallyDrop::new(self.value.take());
        }
    }
}
