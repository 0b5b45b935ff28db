//! The bridge's log, on standard error.

use std::io;

use tracing::Level;
use tracing::subscriber::DefaultGuard;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::output;

/// Logs until the guard is dropped. It is for this thread, which runs all of the command's tasks,
/// because the wheel and the npm package have a global subscriber of their own.
pub fn start() -> DefaultGuard {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_ansi(false).with_writer(|| Line);
    let ours = Targets::new().with_target("novu_agents", Level::INFO);
    tracing::subscriber::set_default(tracing_subscriber::registry().with(lines).with(ours))
}

/// The subscriber writes each event in one piece.
struct Line;

impl io::Write for Line {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // A line break in quoted text would let its author forge a line.
        output::print_error(&String::from_utf8_lossy(event).trim_end().replace('\n', "\\n"));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
