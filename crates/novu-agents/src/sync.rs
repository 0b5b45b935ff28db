use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic elsewhere is reported there. Our state stays usable, since no update of it is left half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
