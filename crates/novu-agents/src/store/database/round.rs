//! One transaction: lock the conversations that its operations name, apply the lanes' rules, and write the result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use uuid::Uuid;

use super::connection::{Connection, Row, Sql, take_text, text};
use super::operation::{Operation, Outcome};
use crate::store::lane::Lane;
use crate::store::{Added, Ending, Lease, Memory, NewDelivery, Signed};
use crate::{ErrorKind, NovuError, Result};

/// With the time until the next poll, a lost turn runs again within 15 seconds.
pub(super) const LEASE: Duration = Duration::from_secs(14);
const SWEPT_ROWS: usize = 1000;

pub(super) struct Round<'a> {
    pub connection: &'a mut dyn Connection,
    pub now: u64,
    /// For the leases that it gives or renews, by this process's clock.
    pub held_until: Instant,
    /// The conversations that it has locked.
    pub lanes: HashMap<String, Lane>,
    /// Those to write, with their new memory. An empty text keeps the old.
    pub changed: BTreeMap<String, String>,
    /// The state of each delivery that is being added and is known.
    states: HashMap<String, String>,
    inserted: Vec<[Value; 7]>,
    ended: Vec<[Value; 5]>,
    /// The bodies that it has stored, which a claim need not read back.
    pub bodies: HashMap<String, Signed>,
    /// The conversations whose turns it has handed back. A claim that their closing process asked earlier must not take them.
    pub handed_back: Vec<String>,
    /// Statements whose rows nobody needs. They go with the next query.
    deferred: Vec<Sql>,
}

impl<'a> Round<'a> {
    pub fn new(connection: &'a mut dyn Connection, now: u64, held_until: Instant) -> Self {
        let (lanes, changed, states, inserted, ended, bodies, handed_back, deferred) = Default::default();
        Self {
            connection,
            now,
            held_until,
            lanes,
            changed,
            states,
            inserted,
            ended,
            bodies,
            handed_back,
            deferred,
        }
    }

    pub async fn query(&mut self, sql: Sql) -> Result<Vec<Row>> {
        Ok(self.query_all(vec![sql]).await?.pop().unwrap_or_default())
    }

    async fn query_all(&mut self, wanted: Vec<Sql>) -> Result<Vec<Vec<Row>>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let mut statements = std::mem::take(&mut self.deferred);
        let first_wanted = statements.len();
        statements.extend(wanted);
        Ok(self.connection.query_all(&statements).await?.split_off(first_wanted))
    }

    pub fn expiry(&self) -> u64 {
        self.now + LEASE.as_millis() as u64
    }

    pub async fn apply(&mut self, operations: &[Operation]) -> Result<Vec<Outcome>> {
        self.lock(operations).await?;
        let mut outcomes = Vec::new();
        for operation in operations {
            outcomes.push(match operation {
                Operation::Add(new, _) => Outcome::Added(self.add(new)?),
                Operation::End(lease, ..) | Operation::Check { lease, .. } if !self.holds(lease) => {
                    Outcome::LeaseIsLost
                }
                Operation::Run(script, _)
                    if script.fence.as_ref().is_some_and(|lease| !self.holds(lease)) =>
                {
                    Outcome::LeaseIsLost
                }
                Operation::End(lease, ending, _) => self.end(lease, ending),
                Operation::Check { lease, renews: true } => self.renew(lease),
                _ => Outcome::Nothing,
            });
        }
        self.write_deliveries();
        self.write_lanes();
        self.run_scripts(operations, &mut outcomes).await?;
        for (operation, outcome) in operations.iter().zip(&mut outcomes) {
            if let Operation::Claim(wanted, _) = operation {
                *outcome = Outcome::Claimed(self.claim(wanted).await?);
            }
        }
        Ok(outcomes)
    }

    /// Each script that its fence lets through gives the rows of its last statement.
    async fn run_scripts(&mut self, operations: &[Operation], outcomes: &mut [Outcome]) -> Result<()> {
        let scripts = operations.iter().zip(outcomes).filter_map(|pair| match pair {
            (Operation::Run(script, _), outcome @ Outcome::Nothing) => Some((script, outcome)),
            _ => None,
        });
        let scripts = Vec::from_iter(scripts);
        let statements = scripts.iter().flat_map(|(script, _)| script.statements.clone()).collect();
        let mut results = self.query_all(statements).await?.into_iter();
        for (script, outcome) in scripts {
            *outcome =
                Outcome::Rows(results.by_ref().take(script.statements.len()).last().unwrap_or_default());
        }
        Ok(())
    }

    /// Gives the leases whose turns a newer message should interrupt.
    pub async fn commit(mut self) -> Result<Vec<Uuid>> {
        self.query(Sql::new("COMMIT")).await?;
        Ok(self.lanes.values().filter(|lane| lane.is_overtaken()).filter_map(Lane::lease).collect())
    }

    /// Every process locks in the order of the ids, so none waits for one that waits for it.
    async fn lock(&mut self, operations: &[Operation]) -> Result<()> {
        let adds = operations.iter().filter_map(|operation| match operation {
            Operation::Add(new, _) => Some(new),
            _ => None,
        });
        let adds = Vec::from_iter(adds);
        if !adds.is_empty() {
            let new = BTreeSet::from_iter(adds.iter().map(|new| new.conversation_id.as_str()));
            let insert = Sql::new("INSERT INTO novu_agents_conversations (id, agent_id, updated_at) ")
                .rows(new.into_iter().map(|id| [id.into(), "".into(), self.now.into()]))
                .then(" ON CONFLICT (id) DO NOTHING");
            self.deferred.push(insert);
        }
        let ids = BTreeSet::from_iter(operations.iter().filter_map(Operation::conversation_id));
        let mut selects = Vec::new();
        if !ids.is_empty() {
            let select = Sql::new("SELECT id, lane FROM novu_agents_conversations WHERE id IN ").list(ids);
            selects.push(select.then(" ORDER BY id").then(self.connection.row_locks()[0]));
        }
        if !adds.is_empty() {
            let select = Sql::new("SELECT id, state FROM novu_agents_deliveries WHERE id IN ");
            selects.push(select.list(adds.iter().map(|new| new.place.id.to_string())));
        }
        let mut results = self.query_all(selects).await?.into_iter();
        for mut row in results.next().unwrap_or_default() {
            self.read_lane(take_text(&mut row[0]), &row[1]);
        }
        self.states.extend(results.flatten().map(|row| (text(&row[0]).into(), text(&row[1]).into())));
        Ok(())
    }

    /// A lane that cannot be read starts anew, and what waited in it is set aside.
    pub fn read_lane(&mut self, id: String, json: &Value) {
        let read = json.as_str().map(|json| serde_json::from_str(json).ok().filter(Lane::is_sound));
        if let Some(None) = read {
            let set_aside = Sql::new(
                "UPDATE novu_agents_deliveries SET state = 'failed', reason = 'Its conversation''s row could not be read.' \
                 WHERE state = 'waiting' AND conversation_id = ",
            );
            self.deferred.push(set_aside.value(id.as_str()));
            self.changed.entry(id.clone()).or_default();
        }
        self.lanes.insert(id, read.flatten().unwrap_or_default());
    }

    fn holds(&self, lease: &Lease) -> bool {
        self.lanes.get(&lease.conversation_id).and_then(Lane::lease) == Some(lease.token)
    }

    fn add(&mut self, new: &NewDelivery) -> Result<Added> {
        let id = new.place.id.to_string();
        match self.states.get(&id).map(String::as_str) {
            Some("waiting") => return Ok(Added::Unfinished),
            Some("failed") if new.place.is_retry => {}
            Some(_) => return Ok(Added::Finished),
            None => {}
        }
        let lane = self.lanes.get_mut(&new.conversation_id).ok_or_else(|| {
            NovuError::new(
                ErrorKind::Unavailable,
                "A conversation was erased just as a delivery came for it.",
            )
        })?;
        if !lane.add(new, self.now) {
            return Ok(Added::ConversationIsFull);
        }
        self.changed.entry(new.conversation_id.clone()).or_default();
        self.states.insert(id.clone(), "waiting".into());
        self.bodies.insert(id.clone(), new.signed.clone());
        self.inserted.push([
            id.into(),
            new.conversation_id.as_str().into(),
            new.place.agent_id.as_str().into(),
            "waiting".into(),
            self.now.into(),
            new.signed.signature.as_str().into(),
            new.signed.body.as_str().into(),
        ]);
        Ok(Added::Unfinished)
    }

    fn renew(&mut self, lease: &Lease) -> Outcome {
        let expiry = self.expiry();
        self.lanes.get_mut(&lease.conversation_id).expect("it holds the lease").renew(expiry);
        self.changed.entry(lease.conversation_id.clone()).or_default();
        Outcome::Nothing
    }

    fn end(&mut self, lease: &Lease, ending: &Ending) -> Outcome {
        let lane = self.lanes.get_mut(&lease.conversation_id).expect("it holds the lease");
        let finished = lane.end(ending, self.now);
        let stored = self.changed.entry(lease.conversation_id.clone()).or_default();
        if let Ending::Finished { memory, .. } | Ending::Interrupted(memory) = ending {
            *stored = match lane.first() {
                Some(_) => json!(memory),
                // A later delivery will show the rest by itself.
                None => json!({ "approvals": memory.approvals }),
            }
            .to_string();
        }
        if let Ending::HandedBack = ending {
            self.handed_back.push(lease.conversation_id.clone());
        }
        if let Ending::Finished { entries, failed, .. } = ending {
            for id in &finished {
                let reason =
                    failed.iter().find(|(failed, _)| failed == id).map(|(_, reason)| reason.as_str());
                let has_entries = Some(id) == finished.last() && !entries.is_empty();
                self.ended.push([
                    id.to_string().into(),
                    if reason.is_some() { "failed" } else { "done" }.into(),
                    lane.finished_turns().into(),
                    reason.unwrap_or_default().into(),
                    if has_entries { json!(entries).to_string() } else { String::new() }.into(),
                ]);
            }
        }
        Outcome::Nothing
    }

    fn write_deliveries(&mut self) {
        if !self.inserted.is_empty() {
            let insert = Sql::new(
                "INSERT INTO novu_agents_deliveries (id, conversation_id, agent_id, state, updated_at, signature, body) ",
            )
            .rows(std::mem::take(&mut self.inserted))
            .then(" ON CONFLICT (id) DO UPDATE SET state = 'waiting', reason = NULL, entries = NULL");
            self.deferred.push(insert);
        }
        let ended = std::mem::take(&mut self.ended);
        // A failed delivery keeps its body and its journal, for a retry.
        let done = Vec::from_iter(ended.iter().filter(|row| row[1] == "done").map(|row| row[0].clone()));
        if !done.is_empty() {
            self.deferred.push(Sql::new("DELETE FROM novu_agents_journal WHERE delivery_id IN ").list(done));
        }
        if !ended.is_empty() {
            let update = Sql::new("WITH given (id, state, turn, reason, entries) AS (")
                .rows(ended)
                .then(
                    ") UPDATE novu_agents_deliveries AS stored SET state = given.state, turn = given.turn, \
                     reason = NULLIF(given.reason, ''), entries = NULLIF(given.entries, ''), \
                     signature = CASE WHEN given.state = 'failed' THEN stored.signature END, \
                     body = CASE WHEN given.state = 'failed' THEN stored.body END, updated_at = ",
                )
                .value(self.now)
                .then(" FROM given WHERE stored.id = given.id");
            self.deferred.push(update);
        }
    }

    pub fn write_lanes(&mut self) {
        if self.changed.is_empty() {
            return;
        }
        let rows = std::mem::take(&mut self.changed).into_iter().map(|(id, memory)| {
            let lane = &self.lanes[&id];
            let agent_id = lane.first().map_or("", |first| &first.agent_id);
            let ready_at = lane.ready_at().map_or(Value::from(-1), Value::from);
            [id.into(), agent_id.into(), ready_at, json!(lane).to_string().into(), memory.into()]
        });
        let update = Sql::new("WITH given (id, agent_id, ready_at, lane, memory) AS (")
            .rows(rows)
            .then(
                ") UPDATE novu_agents_conversations AS stored SET agent_id = given.agent_id, \
                 ready_at = NULLIF(given.ready_at, -1), lane = given.lane, \
                 memory = COALESCE(NULLIF(given.memory, ''), stored.memory), updated_at = ",
            )
            .value(self.now)
            .then(" FROM given WHERE stored.id = given.id");
        self.deferred.push(update);
    }

    /// Deletes some of what is older than `retention`, and says whether there may be more.
    pub async fn sweep(&mut self, retention: Duration) -> Result<bool> {
        let before = u128::from(self.now).saturating_sub(retention.as_millis()) as u64;
        let is_finished =
            "NOT EXISTS (SELECT 1 FROM novu_agents_deliveries WHERE id = delivery_id AND state = 'waiting')";
        let mut has_more = false;
        for (table, key, condition) in [
            ("deliveries", "id", "state <> 'waiting'"),
            ("conversations", "id", "ready_at IS NULL"),
            ("journal", "delivery_id, step", is_finished),
        ] {
            let table = format!("novu_agents_{table}");
            let delete = format!(
                "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE {condition} AND updated_at < "
            );
            let limit =
                format!(" LIMIT {SWEPT_ROWS}{}) RETURNING updated_at", self.connection.row_locks()[1]);
            has_more |= self.query(Sql::new(&delete).value(before).then(&limit)).await?.len() == SWEPT_ROWS;
        }
        Ok(has_more)
    }
}

/// What cannot be read is done without: a history alone shows most of it.
pub(super) fn read_memory(json: &Value) -> Memory {
    serde_json::from_str(text(json)).unwrap_or_default()
}
