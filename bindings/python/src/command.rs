//! The `novu-agents` command.

use std::ffi::OsString;

use pyo3::prelude::*;

use crate::error::{Result, catching_panics};

/// Returns the exit code. The first argument is the program's name.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> Result<u8> {
    catching_panics(|| Ok(py.detach(|| novu_agents_cli::run(arguments))))
}
