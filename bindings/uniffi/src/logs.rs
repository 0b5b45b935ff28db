//! Hands the core's log records to the host. Those of a handler's turn come as steps of its bridge instead.

use std::sync::Arc;

use novu_agents::host::{Detail, Failure, Log, Record, install_logs, log_also};
use serde_json::Value;

use crate::error::ErrorDetails;

/// The core's [`Record`]. Its failure is either `error`, or the host's own exception of the number `thrown`.
#[derive(uniffi::Record)]
pub struct NativeRecord {
    level: String,
    name: String,
    line: String,
    fields_json: String,
    error: Option<ErrorDetails>,
    thrown: Option<u64>,
}

impl From<Record> for NativeRecord {
    fn from(Record { level, name, line, fields, error }: Record) -> Self {
        let (error, thrown) = match error {
            Some(Failure::Novu(error)) => (Some(error.into()), None),
            Some(Failure::Thrown(number)) => (None, Some(number)),
            Some(Failure::Kit(_)) | None => (None, None),
        };
        let fields_json = Value::Object(fields).to_string();
        Self { level: level.into(), name: name.into(), line, fields_json, error, thrown }
    }
}

/// Is called on any thread, and must neither block nor throw.
#[uniffi::export(with_foreign)]
pub trait LogSink: Send + Sync {
    fn write(&self, record: NativeRecord);
}

/// Without a sink, records go to the one that is installed.
pub fn log_to(sink: Option<Arc<dyn LogSink>>) -> Log {
    sink.map(|sink| Log::new(move |record| sink.write(record.into()))).unwrap_or_default()
}

/// Only the first call counts: each host keeps the user's callback behind its one sink.
#[uniffi::export]
fn install_log_sink(sink: Arc<dyn LogSink>) {
    install_logs(log_to(Some(sink)));
}

/// From now on, every sink gets debug records too.
#[uniffi::export]
fn log_debug_records() {
    log_also(Detail::Debug);
}
