//! The runtime for callers who have none: the blocking client and the bindings.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::per_process::PerProcess;

/// This process's runtime. A forked child gets its own, because threads do not survive a fork.
pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<PerProcess<Runtime>> = LazyLock::new(|| PerProcess::new(start()));
    RUNTIME.get_or_make(start)
}

/// The work is waiting on sockets, which one thread does with the fewest wake-ups.
fn start() -> Runtime {
    let runtime =
        Builder::new_multi_thread().worker_threads(1).thread_name("novu-agents").enable_all().build();
    runtime.expect("the system can start a thread and poll sockets")
}
