//! Turns the core's `tracing` events into records, and hands each to the [`Log`] of the work that wrote it.
//!
//! A host builds its turn reports, spans and metrics from three events at the debug level:
//!
//! - `turn.start` has `event`, `attempt` and `waited`, and any `traceparent` and `tracestate` that its request was given.
//! - `request` is one attempt at a request to Novu, once it is over. It has `started`, `duration`, and
//!   OpenTelemetry's attributes for an HTTP client, whose names have a dot.
//! - `turn.end` has `event`, `outcome`, `attempt`, `waited`, `duration`, `requests`, and the error.
//!
//! Times are in seconds. A turn's records also have `agent_id`, `conversation_id` and, from a bridge, `delivery_id`.

use std::error::Error;
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Context, SubscriberExt};

use super::{Failure, Log};
use crate::sync::lock;

/// One entry of the log.
pub struct Record {
    /// `error`, `warn`, `info` or `debug`.
    pub level: &'static str,
    /// The event's name, such as `turn.end`.
    pub name: &'static str,
    /// For people, with the turn's ids and the error's description.
    pub line: String,
    /// Texts, numbers and flags. None holds a secret, or what a user wrote.
    pub fields: Map<String, Value>,
    /// What failed.
    pub error: Option<Failure>,
}

/// Records that are made only once a host has asked for them.
#[derive(Clone, Copy)]
pub enum Detail {
    /// Each `turn.end`.
    Reports = 1,
    /// All at the debug level.
    Debug = 2,
}

static DETAIL: AtomicU8 = AtomicU8::new(0);

/// From now on, every log of this process gets these records too. A second call costs next to nothing.
pub fn log_also(detail: Detail) {
    if DETAIL.fetch_max(detail as u8, Ordering::Relaxed) < detail as u8 {
        tracing::callsite::rebuild_interest_cache();
    }
}

/// Records that belong to no [`Log`] go to `fallback`. Each binding is its own library with its own
/// global subscriber, so this touches no other code's. Only the first call counts.
pub fn install_logs(fallback: Log) {
    let subscriber = tracing_subscriber::registry().with(Records(fallback)).with(filter_fn(is_wanted));
    let _ = tracing::subscriber::set_global_default(subscriber);
}

fn is_wanted(metadata: &Metadata<'_>) -> bool {
    let needed = match *metadata.level() {
        Level::TRACE => return false,
        Level::DEBUG if metadata.name() == "turn.end" => Detail::Reports as u8,
        Level::DEBUG => Detail::Debug as u8,
        _ => 0,
    };
    !metadata.is_span()
        && metadata.target().starts_with("novu_agents")
        && DETAIL.load(Ordering::Relaxed) >= needed
}

/// A hook of the user's, such as `waitUntil`, failed. That harms no request or turn, and is logged.
pub fn hook_failed(hook: &str, description: &str) {
    tracing::error!("the hook `{hook}` failed: {description}");
}

/// Keeps the records of one call or turn, for a host whose logger runs only on its own threads.
#[derive(Clone, Default)]
pub struct LogBuffer(Arc<Mutex<Vec<Record>>>);

impl LogBuffer {
    /// What to run the work in.
    pub fn log(&self) -> Log {
        let buffer = self.clone();
        Log::new(move |record| lock(&buffer.0).push(record))
    }

    /// The records since the last call.
    pub fn take(&self) -> Vec<Record> {
        std::mem::take(&mut lock(&self.0))
    }
}

struct Records(Log);

impl<S: Subscriber> Layer<S> for Records {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = match *event.metadata().level() {
            Level::ERROR => "error",
            Level::WARN => "warn",
            Level::INFO => "info",
            _ => "debug",
        };
        let (log, name) = (Log::current(), event.metadata().name());
        let mut record = Record { level, name, line: String::new(), fields: Map::new(), error: None };
        if let Some(turn) = &log.turn {
            record.line = format!("[{} {}] ", turn.agent_id, turn.conversation_id);
            record.fields.insert("agent_id".into(), turn.agent_id.clone().into());
            record.fields.insert("conversation_id".into(), turn.conversation_id.clone().into());
            record.fields.extend(turn.delivery_id.clone().map(|id| ("delivery_id".into(), id.into())));
        }
        event.record(&mut record);
        record.line = printable(&record.line);
        if let Some(sink) = log.sink.as_ref().or(self.0.sink.as_ref()) {
            sink(record);
        }
    }
}

/// An exception may quote a user, whose text must not steer a terminal.
fn printable(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for character in line.trim().chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            text.extend(character.escape_debug());
        } else {
            text.push(character);
        }
    }
    text
}

impl Record {
    fn add(&mut self, field: &Field, value: Value) {
        // A debug line says in words what its fields hold.
        if self.level != "debug" {
            let _ = write!(self.line, " {field}={value}");
        }
        self.fields.insert(field.name().into(), value);
    }
}

impl Visit for Record {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "message" => _ = write!(self.line, "{value:?}"),
            _ => self.add(field, format!("{value:?}").into()),
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field, value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field, value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.add(field, value.into());
    }

    fn record_error(&mut self, _: &Field, error: &(dyn Error + 'static)) {
        if self.level != "debug" {
            let _ = write!(self.line, ": {error}");
        }
        self.error = Some(Failure::of(error));
    }
}
