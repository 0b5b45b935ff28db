//! Hands each of the core's log lines to the [`Log`] of the work that wrote it.

use std::io;
use std::sync::{Arc, Mutex};

use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

use super::Log;
use crate::sync::lock;

/// Lines that belong to no [`Log`] go to `fallback`. Each binding is its own library with its own
/// global subscriber, so this touches no other code's. Only the first call counts.
pub fn install_logs(fallback: Log) {
    let lines =
        tracing_subscriber::fmt::layer().without_time().with_level(false).with_target(false).with_ansi(false);
    let ours = Targets::new().with_target("novu_agents", Level::INFO);
    let subscriber = tracing_subscriber::registry().with(lines.with_writer(Writers(fallback))).with(ours);
    let _ = tracing::subscriber::set_global_default(subscriber);
}

/// A hook of the user's, such as `waitUntil`, failed. That harms no request or turn, and is logged.
pub fn hook_failed(hook: &str, description: &str) {
    tracing::error!("the hook `{hook}` failed: {description}");
}

/// Keeps the lines of one call or turn, for a host whose logger runs only on its own threads.
#[derive(Clone, Default)]
pub struct LogBuffer(Arc<Mutex<Vec<(&'static str, String)>>>);

impl LogBuffer {
    /// What to run the work in.
    pub fn log(&self) -> Log {
        let buffer = self.clone();
        Log::new(move |level, line| lock(&buffer.0).push((level, line.into())))
    }

    /// The level and text of each line since the last call.
    pub fn take(&self) -> Vec<(&'static str, String)> {
        std::mem::take(&mut lock(&self.0))
    }
}

struct Writers(Log);

struct Line<'a> {
    fallback: &'a Log,
    level: &'static str,
}

impl<'a> MakeWriter<'a> for Writers {
    type Writer = Line<'a>;

    fn make_writer(&'a self) -> Line<'a> {
        Line { fallback: &self.0, level: "info" }
    }

    fn make_writer_for(&'a self, event: &Metadata<'_>) -> Line<'a> {
        let level = match *event.level() {
            Level::ERROR => "error",
            Level::WARN => "warn",
            _ => "info",
        };
        Line { fallback: &self.0, level }
    }
}

/// The subscriber writes each event in one piece.
impl io::Write for Line<'_> {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(event);
        if !Log::current().write(self.level, line.trim()) {
            self.fallback.write(self.level, line.trim());
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
