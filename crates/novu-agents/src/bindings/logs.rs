//! Hands the core's log lines to the host's logger.

use std::io;

use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

/// Is given `error`, `warn` or `info`, and the line. It runs on any thread, so it must not block.
pub type LogSink = fn(level: &'static str, line: &str);

/// Each binding is its own library with its own global subscriber, so this touches no other code's.
/// Only the first call counts.
pub fn forward_logs(sink: LogSink) {
    let lines =
        tracing_subscriber::fmt::layer().without_time().with_level(false).with_target(false).with_ansi(false);
    let ours = Targets::new().with_target("novu_agents", Level::INFO);
    let subscriber =
        tracing_subscriber::registry().with(lines.with_writer(Line { sink, level: "info" })).with(ours);
    let _ = tracing::subscriber::set_global_default(subscriber);
}

#[derive(Clone, Copy)]
struct Line {
    sink: LogSink,
    level: &'static str,
}

impl MakeWriter<'_> for Line {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        *self
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        let level = match *event.level() {
            Level::ERROR => "error",
            Level::WARN => "warn",
            _ => "info",
        };
        Self { level, ..*self }
    }
}

/// The subscriber writes each event in one piece.
impl io::Write for Line {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        (self.sink)(self.level, String::from_utf8_lossy(event).trim());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
