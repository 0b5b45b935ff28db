//! Leasing the turns that are ready. The cost depends on how many are taken, and not on how many wait.

use std::collections::HashMap;
use std::time::Duration;

use super::connection::{Sql, take_text, text};
use super::journal_rows::{select_steps, step};
use super::round::{Round, read_memory};
use crate::Result;
use crate::store::{Among, Claim, Claimed, Lease, Signed, Wanted};

/// Other processes get their share of a backlog.
const MOST_AT_ONCE: usize = 64;

impl Round<'_> {
    pub async fn claim(&mut self, wanted: &Wanted) -> Result<Claimed> {
        let (column, names) = match &wanted.among {
            Among::Agents(ids) => (" AND agent_id IN ", &ids[..]),
            Among::Conversations(ids) => (" AND id IN ", &ids[..]),
        };
        if names.is_empty() {
            return Ok(Claimed::default());
        }
        let most = wanted.turns.min(MOST_AT_ONCE);
        let select = Sql::new("SELECT id, lane, memory FROM novu_agents_conversations WHERE ready_at <= ")
            .value(self.now)
            .then(column)
            .list(names.iter().map(String::as_str))
            .then(&format!(" ORDER BY ready_at LIMIT {most}"))
            .then(self.connection.row_locks()[1]);
        let rows = self.query(select).await?;
        let next_in = (rows.len() == most).then_some(Duration::ZERO);

        let (mut claims, mut held_bytes, expiry) = (Vec::new(), 0, self.expiry());
        for mut row in rows {
            let id = take_text(&mut row[0]);
            if held_bytes >= wanted.held_bytes {
                break;
            }
            if self.handed_back.contains(&id) {
                continue;
            }
            self.read_lane(id.clone(), &row[1]);
            self.changed.entry(id.clone()).or_default();
            if let Some(lane) = self.lanes.get_mut(&id).filter(|lane| lane.first().is_some()) {
                let lease = Lease::new(id, uuid::Uuid::new_v4(), Some(self.held_until));
                let attempt = lane.claim(lease.token, expiry);
                held_bytes += attempt.last().held_bytes;
                let (bodies, steps) = Default::default();
                claims.push(Claim { lease, attempt, bodies, memory: read_memory(&row[2]), steps });
            }
        }
        self.write_lanes();
        self.read_bodies(&mut claims).await?;
        self.read_steps(&mut claims).await?;
        Ok(Claimed { claims, next_in })
    }

    /// A body that is missing is empty, and the turn sets it aside.
    async fn read_bodies(&mut self, claims: &mut [Claim]) -> Result<()> {
        let places = claims.iter().flat_map(|claim| &claim.attempt.places);
        let mut bodies = std::mem::take(&mut self.bodies);
        let ids =
            Vec::from_iter(places.map(|place| place.id.to_string()).filter(|id| !bodies.contains_key(id)));
        for ids in ids.chunks(1000) {
            let select = Sql::new("SELECT id, signature, body FROM novu_agents_deliveries WHERE id IN ");
            for mut row in self.query(select.list(ids.iter().map(String::as_str))).await? {
                let signed = Signed { signature: take_text(&mut row[1]), body: take_text(&mut row[2]) };
                bodies.insert(take_text(&mut row[0]), signed);
            }
        }
        for Claim { attempt, bodies: own, .. } in claims {
            own.extend(
                attempt.places.iter().map(|place| bodies.remove(&place.id.to_string()).unwrap_or_default()),
            );
        }
        Ok(())
    }

    async fn read_steps(&mut self, claims: &mut [Claim]) -> Result<()> {
        let reruns = claims.iter_mut().filter(|claim| claim.attempt.number > 1);
        let mut reruns: HashMap<_, _> =
            reruns.map(|claim| (claim.attempt.last().id.to_string(), claim)).collect();
        if !reruns.is_empty() {
            for row in self.query(select_steps(reruns.keys().cloned())).await? {
                if let Some(claim) = reruns.get_mut(text(&row[0])) {
                    claim.steps.extend([step(&row)]);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use crate::Overlap;
    use crate::store::{Among, Database, Ending, NewDelivery, Place, Signed, Store, Wanted};

    #[tokio::test]
    async fn a_claim_does_not_take_a_turn_that_its_own_round_hands_back() {
        let folder = tempfile::tempdir().unwrap();
        let store = Database::simulated(&folder.path().join("agent.db"), Arc::default());
        let claim = || {
            let among = Among::Conversations(vec!["c".into()]);
            store.claim(Wanted { turns: 1, held_bytes: 1, among, is_closing: false })
        };
        let (place, signed) =
            (Place::new(uuid::Uuid::nil(), "a".into(), 0, Overlap::Queue), Signed::default());
        let new = NewDelivery {
            conversation_id: "c".into(),
            place,
            signed,
            quiet: Duration::ZERO,
            most_waiting: Some(1),
        };
        store.add(new).get().await.unwrap();
        let lease = claim().get().await.unwrap().claims.remove(0).lease;

        // The worker runs on this thread, so it finds both at once.
        let (earlier, _ended) = (claim(), store.end(lease, Ending::HandedBack));
        assert!(earlier.get().await.unwrap().claims.is_empty());
        assert_eq!(claim().get().await.unwrap().claims[0].attempt.number, 2);
    }
}
