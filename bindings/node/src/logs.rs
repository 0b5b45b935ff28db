//! The core's log records.

use std::sync::LazyLock;

use napi_derive::napi;
use novu_agents::host::{self, Detail, LogBuffer};
use serde_json::Value;

use crate::convert::encode;

/// The records that belong to no work, such as the bridge's refusal of a request.
pub(crate) static LOOSE_RECORDS: LazyLock<LogBuffer> = LazyLock::new(LogBuffer::default);

/// One entry of the log.
#[napi(object, object_from_js = false)]
#[expect(missing_docs, reason = "documented in the core")]
pub struct Record {
    pub level: String,
    pub name: String,
    pub line: String,
    pub fields: String,
    pub failure: Option<String>,
}

impl From<host::Record> for Record {
    fn from(host::Record { level, name, line, fields, error }: host::Record) -> Self {
        let fields = Value::Object(fields).to_string();
        Self { level: level.into(), name: name.into(), line, fields, failure: error.map(encode) }
    }
}

/// The records that belong to no work, if there are any.
#[napi(catch_unwind)]
pub fn loose_records() -> Option<Vec<Record>> {
    let records = LOOSE_RECORDS.take();
    (!records.is_empty()).then(|| records.into_iter().map(Record::from).collect())
}

/// From now on, the core also makes each `turn.end`, or all its debug records.
#[napi(catch_unwind)]
pub fn log_also(is_debug: bool) {
    host::log_also(if is_debug { Detail::Debug } else { Detail::Reports });
}

/// What the core logs when a hook of the user's has failed.
#[napi(catch_unwind)]
pub fn hook_failed(hook: String, description: String) -> Vec<Record> {
    let records = LogBuffer::default();
    records.log().enter(|| host::hook_failed(&hook, &description));
    records.take().into_iter().map(Record::from).collect()
}
