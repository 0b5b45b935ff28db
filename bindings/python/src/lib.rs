//! `novu_agents._native`: converts values between Python and the core, and waits for its futures.
//!
//! No Rust thread ever takes the GIL, so none can be caught inside an interpreter that is ending.

mod bridge;
mod call;
mod client;
mod command;
mod error;
mod files;
mod from_python;
mod logs;
mod mailbox;
mod pages;
mod steps;
mod testing;
mod to_python;
mod token;
mod turn;
mod waiting;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Quicker than glibc's where one thread frees what another took. On macOS it is not safe in a fork.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::bridge::Bridge;
    #[pymodule_export]
    use crate::call::Call;
    #[pymodule_export]
    use crate::client::{Client, validate_reply};
    #[pymodule_export]
    use crate::command::run_command;
    #[cfg(debug_assertions)]
    #[pymodule_export]
    use crate::error::panic_for_tests;
    #[pymodule_export]
    use crate::files::{file_from_bytes, file_from_path, read_skill};
    #[pymodule_export]
    use crate::logs::{after_fork, before_fork};
    #[pymodule_export]
    use crate::mailbox::{Mailbox, Task};
    #[pymodule_export]
    use crate::pages::Pages;
    #[pymodule_export]
    use crate::steps::{End, Invocation};
    #[pymodule_export]
    use crate::testing::TestKit;
    #[pymodule_export]
    use crate::token::TokenRequest;
    #[pymodule_export]
    use crate::turn::{Event, OwnTurn, Stream, Turn};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn start() {
        novu_agents::bindings::forward_logs(crate::logs::keep);
    }
}

/// No lock here guards a state that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
