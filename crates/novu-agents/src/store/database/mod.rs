//! A store in SQLite or PostgreSQL. Both run the same SQL, and the database's own locks keep processes apart.

mod admin;
mod claiming;
mod connection;
mod journal_rows;
mod location;
mod operation;
#[cfg(feature = "postgres")]
mod postgres;
mod round;
mod schema;
#[cfg(feature = "sqlite")]
mod sqlite;
mod worker;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc;
use uuid::Uuid;

pub use admin::{Admin, FailedDelivery, Status};
pub(crate) use journal_rows::JournalRows;
pub(crate) use location::Location;

use super::turns::{OLDER_BYTES, OLDER_TURNS};
use super::{Added, Claimed, Ending, Lease, NewDelivery, Reply, Store, Wanted};
use crate::Result;
use connection::{Row, Sql, text};
use operation::{Operation, Script};
use worker::Worker;

/// Clones are the same connection, which the first call opens.
#[derive(Clone)]
pub(crate) struct Database(Arc<Inner>);

struct Inner {
    location: Location,
    /// `None` is for an operator, who must neither make a store nor sweep it.
    retention: Option<Duration>,
    operations: OnceLock<mpsc::UnboundedSender<Operation>>,
}

impl Database {
    pub fn new(location: Location, retention: Option<Duration>) -> Self {
        Self(Arc::new(Inner { location, retention, operations: OnceLock::new() }))
    }

    /// One whose worker runs on the current runtime, by `clock`.
    #[cfg(test)]
    pub fn simulated(path: &std::path::Path, clock: Arc<std::sync::atomic::AtomicU64>) -> Self {
        let database = Self::new(Location::Sqlite(path.into()), Some(Duration::MAX));
        let (sender, operations) = mpsc::unbounded_channel();
        let worker = Worker::new(database.0.location.clone(), database.0.retention).with_clock(clock);
        tokio::spawn(worker.run(operations));
        database.0.operations.get_or_init(|| sender);
        database
    }

    /// The worker has a thread of its own, so a blocked runtime loses no lease and a slow disk blocks no turn.
    #[cfg_attr(
        not(any(feature = "sqlite", feature = "postgres")),
        allow(unreachable_code, unused_variables, reason = "there is then no location")
    )]
    fn send(&self, operation: Operation) {
        let operations = self.0.operations.get_or_init(|| {
            let (sender, operations) = mpsc::unbounded_channel();
            let (location, retention) = (self.0.location.clone(), self.0.retention);
            let work = move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                runtime.block_on(Worker::new(location, retention).run(operations));
                std::io::Result::Ok(())
            };
            // Without a worker, every reply says that its task has died.
            let _ = std::thread::Builder::new().name("novu-agents store".into()).spawn(work);
            sender
        });
        let _ = operations.send(operation);
    }

    /// Gives the rows of the script's last statement, once it is committed.
    fn run(&self, script: Script) -> impl Future<Output = Result<Vec<Row>>> + use<> {
        let (answer, reply) = Reply::channel();
        self.send(Operation::Run(script, answer));
        reply.get()
    }

    /// Connects, and makes or checks the schema.
    pub fn open(&self) -> impl Future<Output = Result<()>> + use<> {
        self.run(Script::of([])).map(|rows| rows.map(drop))
    }

    /// Closes the connection after the calls so far. A later call opens another.
    pub async fn disconnect(&self) {
        if self.0.operations.get().is_some() {
            let (answer, reply) = Reply::channel();
            self.send(Operation::Disconnect(answer));
            let _ = reply.get().await;
        }
    }

    /// Those of these deliveries that still wait or run, in any process.
    pub async fn unfinished(&self, ids: &[Uuid]) -> Result<Vec<Uuid>> {
        let select = Sql::new("SELECT id FROM novu_agents_deliveries WHERE state = 'waiting' AND id IN ");
        let rows = self.run(Script::of([select.list(ids.iter().map(Uuid::to_string))])).await?;
        Ok(ids_of(&rows))
    }

    /// A conversation's last turns, oldest first, each as the JSON of its entries.
    pub async fn older_turns(&self, conversation_id: &str) -> Result<Vec<String>> {
        let select = Sql::new("SELECT entries FROM novu_agents_deliveries WHERE conversation_id = ")
            .value(conversation_id)
            .then(" AND entries IS NOT NULL ORDER BY updated_at DESC, turn DESC LIMIT ")
            .value(OLDER_TURNS);
        let (rows, mut bytes) = (self.run(Script::of([select])).await?, 0);
        let turns = rows.iter().map(|row| text(&row[0])).filter(|entries| entries.len() <= OLDER_BYTES);
        let newest = Vec::from_iter(turns.take_while(|entries| {
            bytes += entries.len();
            bytes <= OLDER_BYTES
        }));
        Ok(newest.into_iter().rev().map(String::from).collect())
    }
}

fn ids_of(rows: &[Row]) -> Vec<Uuid> {
    rows.iter().filter_map(|row| text(&row[0]).parse().ok()).collect()
}

impl Store for Database {
    fn add(&self, new: NewDelivery) -> Reply<Added> {
        let (answer, reply) = Reply::channel();
        self.send(Operation::Add(new, answer));
        reply
    }

    fn claim(&self, wanted: Wanted) -> Reply<Claimed> {
        let (answer, reply) = Reply::channel();
        self.send(Operation::Claim(wanted, answer));
        reply
    }

    fn end(&self, lease: Arc<Lease>, ending: Ending) -> Reply<()> {
        let (answer, reply) = Reply::channel();
        self.send(Operation::End(lease, ending, answer));
        reply
    }

    /// Its lease is no longer renewed, so the turn will run again.
    fn abandon(&self, lease: &Lease) -> Vec<Uuid> {
        lease.lose();
        Vec::new()
    }

    /// A delivery's id stays, so that a repeat of it does not bring the conversation back.
    fn forget(&self, conversation_id: &str) -> Reply<Vec<Uuid>> {
        let of_it = |sql: &str| Sql::new(sql).value(Value::from(conversation_id));
        let statements = [
            of_it("DELETE FROM novu_agents_conversations WHERE id = "),
            of_it("DELETE FROM novu_agents_journal WHERE conversation_id = "),
            of_it(
                "UPDATE novu_agents_deliveries SET conversation_id = '', state = 'done', signature = NULL, \
                 body = NULL, entries = NULL, reason = NULL WHERE conversation_id = ",
            )
            .then(" RETURNING id"),
        ];
        let script =
            Script { conversation_id: Some(conversation_id.into()), erases: true, ..Script::of(statements) };
        Reply::Later(self.run(script).map(|rows| Ok(ids_of(&rows?))).boxed())
    }
}
