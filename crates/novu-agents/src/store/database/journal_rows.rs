//! The rows of one delivery's journal.

use std::sync::Arc;

use uuid::Uuid;

use super::Database;
use super::connection::{Row, Sql, text};
use super::operation::Script;
use crate::clock::now_millis;
use crate::store::{Lease, Steps};
use crate::{ErrorKind, NovuError, Outcome, Result};

const ATTEMPT: &str = "attempt:";
const INSERT: &str =
    "INSERT INTO novu_agents_journal (delivery_id, step, conversation_id, writer, updated_at, result) ";

pub(crate) struct JournalRows {
    database: Database,
    delivery_id: String,
    conversation_id: String,
    /// A turn that a queue runs has none.
    pub lease: Option<Arc<Lease>>,
    /// Tells this attempt's rows from another's, when a commit has to be tried again.
    writer: String,
}

pub(super) fn select_steps(delivery_ids: impl IntoIterator<Item = String>) -> Sql {
    Sql::new("SELECT delivery_id, step, result FROM novu_agents_journal WHERE delivery_id IN ")
        .list(delivery_ids)
}

/// A step that has only begun has an empty result.
pub(super) fn step(row: &Row) -> (String, Option<String>) {
    (text(&row[1]).into(), Some(text(&row[2])).filter(|result| !result.is_empty()).map(String::from))
}

impl JournalRows {
    pub fn new(
        database: &Database,
        delivery_id: Uuid,
        conversation_id: &str,
        lease: Option<Arc<Lease>>,
    ) -> Self {
        Self {
            database: database.clone(),
            delivery_id: delivery_id.to_string(),
            conversation_id: conversation_id.into(),
            lease,
            writer: Uuid::new_v4().to_string(),
        }
    }

    /// For a turn that a queue runs: counts this attempt, and gives its number and the steps so far.
    pub async fn open(&self) -> Result<(u32, Steps)> {
        let attempt = self.insert([(format!("{ATTEMPT}{}", self.writer), "null".into())]);
        let rows = self.database.run(Script::of([attempt, select_steps([self.delivery_id.clone()])])).await?;
        let steps = Steps::from_iter(rows.iter().map(step));
        Ok((steps.keys().filter(|name| name.starts_with(ATTEMPT)).count() as u32, steps))
    }

    /// Says that these steps are about to be taken. Fails if the lease is lost, or another attempt has one of them.
    pub async fn begin(&self, names: &[String]) -> Result<()> {
        let names = std::collections::BTreeSet::from_iter(names);
        let insert = self.insert(names.iter().map(|name| (name.to_string(), String::new()))).then(
            " ON CONFLICT (delivery_id, step) DO UPDATE SET result = '' \
             WHERE novu_agents_journal.writer = excluded.writer RETURNING step",
        );
        let fence = self.lease.clone();
        let conversation_id = fence.as_ref().map(|lease| lease.conversation_id.clone());
        let script = Script { conversation_id, fence, is_patient: true, ..Script::of([insert]) };
        if self.database.run(script).await?.len() == names.len() {
            return Ok(());
        }
        let message =
            "Another worker is running this delivery, and has taken this step. Give each job to one worker.";
        Err(NovuError::new(ErrorKind::Conflict, message).with_outcome(Outcome::Unknown))
    }

    /// Needs no lease: what happened is worth knowing whoever runs the turn now.
    pub async fn finish(&self, results: Steps) -> Result<()> {
        let results = results.into_iter().map(|(name, result)| (name, result.unwrap_or_default()));
        let upsert = " ON CONFLICT (delivery_id, step) DO UPDATE SET result = excluded.result";
        self.write(self.insert(results).then(upsert)).await
    }

    /// Takes back steps that began and had no effect.
    pub async fn withdraw(&self, names: &[String]) -> Result<()> {
        let delete = Sql::new("DELETE FROM novu_agents_journal WHERE delivery_id = ")
            .value(self.delivery_id.as_str())
            .then(" AND writer = ")
            .value(self.writer.as_str())
            .then(" AND step IN ");
        self.write(delete.list(names.iter().map(String::as_str))).await
    }

    fn insert(&self, steps: impl IntoIterator<Item = (String, String)>) -> Sql {
        let now = now_millis();
        let Self { delivery_id, conversation_id, writer, .. } = self;
        Sql::new(INSERT).rows(steps.into_iter().map(|(name, result)| {
            [
                delivery_id.as_str().into(),
                name.into(),
                conversation_id.as_str().into(),
                writer.as_str().into(),
                now.into(),
                result.into(),
            ]
        }))
    }

    async fn write(&self, statement: Sql) -> Result<()> {
        self.database.run(Script { is_patient: true, ..Script::of([statement]) }).await.map(drop)
    }
}
