//! The runtime for callers who have none: the blocking client and the bindings.

use std::sync::{PoisonError, RwLock};

use tokio::runtime::{Builder, Runtime};

/// This process's runtime. A forked child gets its own, because threads do not survive a fork.
///
/// A runtime is never dropped: at exit that would wait for its tasks, and in a child for its threads.
pub fn runtime() -> &'static Runtime {
    static CURRENT: RwLock<Option<(u32, &Runtime)>> = RwLock::new(None);
    let process = std::process::id();
    let ours = |current: &Option<(u32, &'static Runtime)>| current.filter(|(owner, _)| *owner == process);
    if let Some((_, runtime)) = ours(&CURRENT.read().unwrap_or_else(PoisonError::into_inner)) {
        return runtime;
    }
    let mut current = CURRENT.write().unwrap_or_else(PoisonError::into_inner);
    let started = ours(&current).unwrap_or_else(|| (process, Box::leak(Box::new(start()))));
    current.insert(started).1
}

/// The work is waiting on sockets, which one thread does with the fewest wake-ups.
fn start() -> Runtime {
    let runtime =
        Builder::new_multi_thread().worker_threads(1).thread_name("novu-agents").enable_all().build();
    runtime.expect("the system can start a thread and poll sockets")
}
