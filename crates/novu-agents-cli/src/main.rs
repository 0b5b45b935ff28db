//! The `novu-agents` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    novu_agents_cli::run(std::env::args_os()).into()
}
