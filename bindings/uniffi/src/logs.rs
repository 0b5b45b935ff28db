//! Hands the core's log lines to the host. Those of a handler's turn come as steps of its bridge instead.

use std::sync::Arc;

use novu_agents::host::{Log, install_logs};

/// Is called on any thread, and must neither block nor throw.
#[uniffi::export(with_foreign)]
pub trait LogSink: Send + Sync {
    fn write(&self, level: String, line: String);
}

/// Only the first call counts: each host keeps the user's callback behind its one sink.
#[uniffi::export]
fn install_log_sink(sink: Arc<dyn LogSink>) {
    install_logs(Log::new(move |level, line| sink.write(level.into(), line.into())));
}
