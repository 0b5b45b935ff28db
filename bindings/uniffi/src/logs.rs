//! Hands the core's log lines to the host.

use std::sync::{Arc, OnceLock};

use novu_agents::bindings::forward_logs;

/// Is called on any thread, and must neither block nor throw.
#[uniffi::export(with_foreign)]
pub trait LogSink: Send + Sync {
    fn write(&self, level: String, line: String);
}

/// Only the first call counts: each host keeps the user's callback behind its one sink.
#[uniffi::export]
fn install_log_sink(sink: Arc<dyn LogSink>) {
    static SINK: OnceLock<Arc<dyn LogSink>> = OnceLock::new();
    SINK.get_or_init(|| sink);
    forward_logs(|level, line| {
        if let Some(sink) = SINK.get() {
            sink.write(level.into(), line.into());
        }
    });
}
