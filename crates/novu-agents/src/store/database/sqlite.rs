//! SQLite, for the processes of one machine. One of them writes at a time, so no row needs a lock.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::ready;
use novu_agents_protocol::text::excerpt;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags, params_from_iter};
use serde_json::Value;

use super::connection::{Connection, Row, Sql, Step};
use crate::clock::now_millis;
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Result};

const BUSY_LIMIT: Duration = Duration::from_secs(5);
const BUSY_PAUSE: Duration = Duration::from_millis(1);
/// A commit is on the disk before it is acknowledged, and what is deleted is overwritten.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; \
                        PRAGMA journal_size_limit = 16777216";

/// The files that are open, by process. SQLite's locks do not survive a fork, and it cannot tell.
static OPEN: Mutex<Vec<(u32, PathBuf)>> = Mutex::new(Vec::new());

pub(super) struct Sqlite {
    connection: rusqlite::Connection,
    path: PathBuf,
}

/// The file that `sqlite:` is followed by.
pub(super) fn path(after_scheme: &str) -> Result<PathBuf> {
    let path = Path::new(after_scheme.strip_prefix("//").unwrap_or(after_scheme));
    let problem = match after_scheme {
        "" | "//" => "names no file",
        _ if after_scheme.ends_with(":memory:") => "is not a file, so no other process could share it",
        _ if after_scheme.contains('?') => "takes no options after its path",
        // SQLAlchemy reads this as a relative path, and other tools as an absolute one.
        _ if after_scheme.starts_with("///") && path.parent() == Some(Path::new("/")) => {
            "has ambiguous slashes"
        }
        _ => return std::path::absolute(path).map_err(|cause| unusable(path, &cause.to_string())),
    };
    Err(NovuError::config(format!(
        "The SQLite store {problem}. Write `sqlite:agent.db` or `sqlite:/data/agent.db`."
    )))
}

fn unusable(path: &Path, cause: &str) -> NovuError {
    NovuError::config(format!(
        "The store `{}` cannot be used: {cause}.",
        excerpt(&path.to_string_lossy(), 1000)
    ))
}

fn explain(path: &Path, error: rusqlite::Error) -> NovuError {
    let (kind, cause) = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (
            ErrorKind::Unavailable,
            "it is locked. End the program that holds it, or resume a worker that is paused".into(),
        ),
        Some(ErrorCode::DiskFull) => {
            (ErrorKind::Unavailable, "its disk is full. Free some space, or lower `retention`".into())
        }
        Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            (ErrorKind::Config, "it is read-only. Let this user write to the file and to its folder".into())
        }
        Some(ErrorCode::CannotOpen) => (
            ErrorKind::Config,
            "it cannot be opened. Name a file in a folder that exists, and that this user may write to"
                .into(),
        ),
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => (
            ErrorKind::Config,
            "it is corrupt, or is no SQLite database. Restore it, or move it away to start with an empty one"
                .into(),
        ),
        _ => {
            (ErrorKind::Unavailable, format!("{error}. Check that its disk has room, and is not a network's"))
        }
    };
    NovuError::new(kind, unusable(path, &cause).0.message)
}

/// SQLite's own pauses grow to 100 ms, in which busier processes would take every turn.
fn wait_while_busy(tries: i32) -> bool {
    std::thread::sleep(BUSY_PAUSE);
    BUSY_PAUSE * (tries as u32) < BUSY_LIMIT
}

impl Sqlite {
    pub fn open(path: &Path, may_create: bool) -> Result<Self> {
        let process = std::process::id();
        if lock(&OPEN).iter().any(|(opener, open)| *opener != process && open == path) {
            let cause =
                "it was open when this process was forked. Start the bridge in each worker, after the fork";
            return Err(unusable(path, cause));
        }
        if !may_create && !path.exists() {
            return Err(unusable(path, "there is no such file. Check the path"));
        }
        // It holds what users wrote, so only its owner may read it. SQLite words any failure below.
        let mut file = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        let _ = file.write(true).create_new(true).open(path);

        let connect = || -> rusqlite::Result<_> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let mut connection = rusqlite::Connection::open_with_flags(path, flags)?;
            connection.busy_handler(Some(wait_while_busy))?;
            connection.set_prepared_statement_cache_capacity(128);
            connection.execute_batch(SETTINGS)?;
            Ok(connection)
        };
        // Workers that start together can meet as they switch a new file's journal, where SQLite does not wait.
        let started = Instant::now();
        let connection = loop {
            match connect() {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && started.elapsed() < BUSY_LIMIT =>
                {
                    std::thread::sleep(BUSY_PAUSE * fastrand::u32(1..20))
                }
                result => break result.map_err(|error| explain(path, error))?,
            }
        };
        lock(&OPEN).push((process, path.into()));
        Ok(Self { connection, path: path.into() })
    }

    fn run(&self, sql: &Sql) -> Result<Vec<Row>> {
        let values = sql.values.iter().map(|value| match value {
            Value::String(text) => ValueRef::from(text.as_str()),
            number => ValueRef::Integer(number.as_i64().unwrap_or(i64::MAX)),
        });
        let cell = |value: ValueRef| match value {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
            ValueRef::Null | ValueRef::Real(_) => Value::Null,
        };
        // SQLite numbers `$1` by its first use, which is the order in which `Sql` adds them.
        let rows = self.connection.prepare_cached(&sql.text).and_then(|mut statement| {
            let columns = statement.column_count();
            let row = |row: &rusqlite::Row| (0..columns).map(|index| row.get_ref(index).map(cell)).collect();
            statement.query_map(params_from_iter(values), row)?.collect()
        });
        rows.map_err(|error| explain(&self.path, error))
    }
}

impl Connection for Sqlite {
    fn begin(&mut self) -> Step<'_, u64> {
        ready(self.run(&Sql::new("BEGIN IMMEDIATE")).map(|_| now_millis())).boxed()
    }

    fn query<'a>(&'a mut self, sql: &'a Sql) -> Step<'a, Vec<Row>> {
        ready(self.run(sql)).boxed()
    }

    fn lock_schema(&mut self) -> Step<'_, bool> {
        let tables = self.run(&Sql::new("SELECT 1 FROM sqlite_schema WHERE name = 'novu_agents_schema'"));
        ready(tables.map(|tables| !tables.is_empty())).boxed()
    }

    fn scrub(&mut self) {
        let _ = self.run(&Sql::new("PRAGMA wal_checkpoint(TRUNCATE)"));
    }

    fn row_locks(&self) -> [&'static str; 2] {
        ["", ""]
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        let mut open = lock(&OPEN);
        if let Some(index) =
            open.iter().position(|(opener, path)| *opener == std::process::id() && *path == self.path)
        {
            open.swap_remove(index);
        }
    }
}
