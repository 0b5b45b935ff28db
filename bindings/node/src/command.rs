//! The `novu-agents` command.

use napi_derive::napi;

/// Blocks until the command ends, and returns its exit code. The first argument is its name.
#[napi(catch_unwind)]
pub fn run_command(arguments: Vec<String>) -> u8 {
    novu_agents_cli::run(arguments)
}
