//! `novu_agents._native`: converts values between Python and the core, and waits for its futures.
//!
//! No Rust thread ever takes the GIL, so none can be caught inside an interpreter that is ending.

mod bridge;
mod call;
mod client;
mod error;
mod files;
mod from_python;
mod link;
mod logs;
mod mailbox;
#[rustfmt::skip]
#[path = "generated/option_sets.rs"]
mod option_sets;
mod options;
mod runs;
mod testing;
mod to_python;
mod token;
mod turn;
mod waiting;
mod writer;

use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

/// Quicker than glibc's where one thread frees what another took. On macOS it is not safe in a fork.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[cfg(debug_assertions)]
    #[pymodule_export]
    use crate::error::panic_for_tests;
    #[pymodule_export]
    use crate::{
        bridge::{Bridge, Request},
        call::Call,
        client::{Client, Pages, validate_reply},
        files::{file_from_bytes, file_from_path, read_skill},
        link::{Invocation, Link},
        logs::{log, log_debug, log_reports},
        mailbox::{Mailbox, Task},
        run_command,
        runs::{RemoteRunner, card_schema},
        testing::TestKit,
        token::TokenRequest,
        turn::{Stream, Turn},
        writer::Writer,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn start(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        let to_stderr =
            |record: novu_agents::host::Record| crate::logs::to_stderr(record.level, &record.line);
        novu_agents::host::install_logs(novu_agents::host::Log::new(to_stderr));
        crate::call::has_gevent(module.py()).map(drop)
    }
}

/// The `novu-agents` command. Returns the exit code. The first argument is the program's name.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> error::Result<u8> {
    py.detach(|| error::guarded(|| Ok(novu_agents_cli::run(arguments))))
}

/// No lock here guards a state that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
