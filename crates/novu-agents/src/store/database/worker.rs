//! Owns a database's connection. It commits whatever has been asked meanwhile in one transaction, and renews leases.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use uuid::Uuid;

use super::connection::Connection;
use super::operation::{Operation, Outcome};
use super::round::{LEASE, Round};
use super::{Location, schema};
use crate::store::{Lease, REPEAT_WINDOW};
use crate::turn::outbox::Ended;
use crate::{ErrorKind, NovuError, Result};

/// A process stops sending this long before another may take its turn.
const LEASE_MARGIN: Duration = Duration::from_secs(2);
const RENEW_AFTER: Duration = Duration::from_secs(3);
/// How often leases are looked at, and how long a failure is waited out.
const TICK: Duration = Duration::from_millis(250);
const ROUND_OPERATIONS: usize = 256;
const ROUND_LIMIT: Duration = Duration::from_secs(10);
/// How long a turn waits for a database that is away.
const PATIENCE: Duration = Duration::from_secs(30);
/// A connection that no bridge polls is let go, so that its process may fork.
const IDLE_LIMIT: Duration = Duration::from_secs(5);
const SWEEP_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Worker {
    location: Location,
    retention: Option<Duration>,
    connection: Option<Box<dyn Connection>>,
    /// Each with the time at which it was asked.
    pending: VecDeque<(Instant, Operation)>,
    /// By token, with whether a newer message may interrupt its turn.
    leases: HashMap<Uuid, (Weak<Lease>, bool)>,
    next_sweep: Instant,
    #[cfg(test)]
    clock: Option<Arc<std::sync::atomic::AtomicU64>>,
}

impl Worker {
    pub fn new(location: Location, retention: Option<Duration>) -> Self {
        Self {
            location,
            retention,
            connection: None,
            pending: VecDeque::new(),
            leases: HashMap::new(),
            next_sweep: Instant::now(),
            #[cfg(test)]
            clock: None,
        }
    }

    #[cfg(test)]
    pub fn with_clock(self, clock: Arc<std::sync::atomic::AtomicU64>) -> Self {
        Self { clock: Some(clock), ..self }
    }

    pub async fn run(mut self, mut operations: UnboundedReceiver<Operation>) {
        let mut next_tick = Instant::now();
        loop {
            if self.pending.is_empty() {
                let wake_at = if self.leases.is_empty() { Instant::now() + IDLE_LIMIT } else { next_tick };
                match timeout_at(wake_at, operations.recv()).await {
                    Ok(Some(operation)) => self.pending.push_back((Instant::now(), operation)),
                    Ok(None) => return,
                    Err(_) if self.leases.is_empty() => self.connection = None,
                    Err(_) => {}
                }
            }
            let now = Instant::now();
            self.pending.extend(std::iter::from_fn(|| Some((now, operations.try_recv().ok()?))));
            if now >= next_tick {
                next_tick = now + TICK;
                self.check_leases(now);
            }
            if !self.pending.is_empty() {
                self.take_a_round().await;
            }
        }
    }

    fn check_leases(&mut self, now: Instant) {
        if matches!(self.pending.front(), Some((_, Operation::Check { .. }))) {
            return;
        }
        self.leases.retain(|_, (lease, is_watched)| {
            let Some(lease) = lease.upgrade().filter(|lease| lease.is_held()) else { return false };
            let renews =
                lease.held_until().is_some_and(|end| end + RENEW_AFTER <= now + LEASE - LEASE_MARGIN);
            if renews || *is_watched {
                self.pending.push_front((now, Operation::Check { lease, renews }));
            }
            true
        });
    }

    async fn take_a_round(&mut self) {
        let count = self.pending.len().min(ROUND_OPERATIONS);
        let (asked, operations): (Vec<_>, Vec<_>) = self.pending.drain(..count).unzip();
        // Taken before the database reads its own clock, so a lease ends here first.
        let held_until = Instant::now() + LEASE - LEASE_MARGIN;
        let result = match &operations[..] {
            [Operation::Disconnect(_)] => Ok(vec![Outcome::Nothing]),
            _ => timeout(ROUND_LIMIT, self.commit(&operations, held_until)).await.unwrap_or_else(|_| {
                let message = "The store did not answer within 10 seconds. Check its server and the network.";
                Err(NovuError::new(ErrorKind::Unavailable, message))
            }),
        };
        match result {
            Ok(outcomes) => {
                for (operation, outcome) in operations.into_iter().zip(outcomes) {
                    self.answer(operation, outcome, held_until);
                }
            }
            Err(error) => {
                // That also rolls the transaction back.
                self.connection = None;
                for (asked, operation) in asked.into_iter().zip(operations).rev() {
                    if operation.is_patient()
                        && asked.elapsed() < PATIENCE
                        && error.kind() != ErrorKind::Config
                    {
                        self.pending.push_front((asked, operation));
                    } else {
                        operation.fail(error.clone());
                    }
                }
                sleep(TICK).await;
            }
        }
    }

    /// A connection that was closed while it lay idle is no reason to refuse a delivery.
    async fn begin(&mut self) -> Result<u64> {
        if let Some(connection) = &mut self.connection {
            let now = connection.begin().await;
            if now.is_ok() || !connection.is_closed() {
                return now;
            }
        }
        let may_create = self.retention.is_some();
        let connection = self.connection.insert(self.location.connect(may_create).await?);
        schema::migrate(connection.as_mut(), may_create).await?;
        connection.begin().await
    }

    async fn commit(&mut self, operations: &[Operation], held_until: Instant) -> Result<Vec<Outcome>> {
        let now = self.begin().await?;
        let connection = self.connection.as_deref_mut().expect("it has begun");
        #[cfg(test)]
        let now = self.clock.as_ref().map_or(now, |clock| clock.load(std::sync::atomic::Ordering::Relaxed));
        let mut round = Round::new(connection, now, held_until);
        let outcomes = round.apply(operations).await?;
        if let Some(retention) = self.retention.filter(|_| Instant::now() >= self.next_sweep) {
            let has_more = round.sweep(retention.max(REPEAT_WINDOW)).await?;
            self.next_sweep = Instant::now() + if has_more { TICK } else { SWEEP_EVERY };
        }
        let overtaken = round.commit().await?;
        for lease in overtaken.iter().filter_map(|token| self.leases.get(token)?.0.upgrade()) {
            lease.overtaken.cancel();
        }
        if operations.iter().any(|operation| matches!(operation, Operation::Run(script, _) if script.erases))
        {
            connection.scrub();
        }
        Ok(outcomes)
    }

    fn answer(&mut self, operation: Operation, outcome: Outcome, held_until: Instant) {
        match (operation, outcome) {
            (Operation::Add(_, answer), Outcome::Added(added)) => drop(answer.send(Ok(added))),
            (Operation::Claim(_, answer), Outcome::Claimed(claimed)) => {
                for claim in &claimed.claims {
                    let lease = (Arc::downgrade(&claim.lease), claim.attempt.may_be_interrupted);
                    self.leases.insert(claim.lease.token, lease);
                }
                drop(answer.send(Ok(claimed)));
            }
            (Operation::End(lease, _, answer), outcome) => {
                self.leases.remove(&lease.token);
                let is_lost = matches!(outcome, Outcome::LeaseIsLost);
                drop(answer.send(if is_lost { Err(Ended::LeaseLost.error()) } else { Ok(()) }));
            }
            (Operation::Run(_, answer), Outcome::Rows(rows)) => drop(answer.send(Ok(rows))),
            (Operation::Run(script, answer), _) => {
                script.fence.iter().for_each(|lease| lease.lose());
                drop(answer.send(Err(Ended::LeaseLost.error())));
            }
            (Operation::Check { lease, .. }, Outcome::LeaseIsLost) => lease.lose(),
            (Operation::Check { lease, renews: true }, _) => lease.extend(held_until),
            (Operation::Disconnect(answer), _) => {
                self.connection = None;
                drop(answer.send(Ok(())));
            }
            _ => {}
        }
    }
}
