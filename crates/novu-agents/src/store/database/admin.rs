//! What the command `novu-agents store` does.

use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use uuid::Uuid;

use super::connection::{Row, Sql, take_text};
use super::operation::Script;
use super::{Database, Location};
use crate::store::{Added, NewDelivery, Place, Signed, Store};
use crate::{ErrorKind, NovuError, Overlap, Result};

/// An operator's view of a database store. It needs no secret key, and runs no turn.
pub struct Admin(Database);

/// How many deliveries a store holds in each state.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Those that wait or run.
    pub unfinished: u64,
    /// Those that were given up on or set aside.
    pub failed: u64,
    /// Those that have run, within the retention.
    pub done: u64,
    /// When the oldest unfinished one arrived, in ISO 8601.
    pub oldest_unfinished: Option<String>,
}

/// A delivery that was given up on or set aside.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FailedDelivery {
    /// What `retry` takes.
    pub id: String,
    /// The agent that it was for.
    pub agent_id: String,
    /// Its conversation.
    pub conversation_id: String,
    /// When it failed, in ISO 8601.
    pub failed_at: String,
    /// Why.
    pub reason: String,
}

fn timestamp(millis: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(millis)).to_string()
}

impl Admin {
    /// Checks the URL. The first call connects.
    pub fn new(url: &str) -> Result<Self> {
        let location = Location::parse(url)?.ok_or_else(|| {
            NovuError::config("Only its own process can read a store in memory. Name a database.")
        })?;
        Ok(Self(Database::new(location, None)))
    }

    async fn select(&self, sql: Sql) -> Result<Vec<Row>> {
        self.0.run(Script::of([sql])).await
    }

    /// Counts the deliveries.
    pub async fn status(&self) -> Result<Status> {
        let select = "SELECT state, count(*), min(updated_at) FROM novu_agents_deliveries GROUP BY state";
        let rows = self.select(Sql::new(select)).await?;
        let number = |state: &str, column: usize| rows.iter().find(|row| row[0] == state)?[column].as_u64();
        Ok(Status {
            unfinished: number("waiting", 1).unwrap_or_default(),
            failed: number("failed", 1).unwrap_or_default(),
            done: number("done", 1).unwrap_or_default(),
            oldest_unfinished: number("waiting", 2).map(timestamp),
        })
    }

    /// Oldest first.
    pub async fn failed(&self) -> Result<Vec<FailedDelivery>> {
        let select = "SELECT id, agent_id, conversation_id, updated_at, reason FROM novu_agents_deliveries \
                      WHERE state = 'failed' ORDER BY updated_at";
        let rows = self.select(Sql::new(select)).await?.into_iter().map(|mut row| FailedDelivery {
            id: take_text(&mut row[0]),
            agent_id: take_text(&mut row[1]),
            conversation_id: take_text(&mut row[2]),
            failed_at: timestamp(row[3].as_u64().unwrap_or_default()),
            reason: take_text(&mut row[4]),
        });
        Ok(rows.collect())
    }

    /// Puts a failed delivery at the back of its conversation. Its journal still holds.
    pub async fn retry(&self, id: &str) -> Result<()> {
        let unknown = || {
            NovuError::new(
                ErrorKind::NotFound,
                "No failed delivery has this id. `novu-agents store failed` lists them.",
            )
        };
        let id: Uuid = id.trim().parse().map_err(|_| unknown())?;
        let select = "SELECT conversation_id, agent_id, signature, body FROM novu_agents_deliveries \
                      WHERE state = 'failed' AND id = ";
        let mut row = self.select(Sql::new(select).value(id.to_string())).await?.pop().ok_or_else(unknown)?;
        let signed = Signed { signature: take_text(&mut row[2]), body: take_text(&mut row[3]) };
        let mut place = Place::new(id, take_text(&mut row[1]), signed.body.len(), Overlap::Queue);
        place.is_retry = true;
        let conversation_id = take_text(&mut row[0]);
        let new = NewDelivery {
            conversation_id,
            place,
            signed,
            quiet: Duration::ZERO,
            most_waiting: Some(usize::MAX),
        };
        if self.0.add(new).get().await? == Added::Unfinished { Ok(()) } else { Err(unknown()) }
    }

    /// Erases a conversation, and says how many deliveries it had.
    pub async fn forget(&self, conversation_id: &str) -> Result<usize> {
        crate::transport::path::check_id("conversationId", conversation_id)?;
        Ok(self.0.forget(conversation_id).get().await?.len())
    }
}
