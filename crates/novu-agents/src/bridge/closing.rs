//! Ends a scheduler's work: lets its turns finish, and cuts off those that take too long.

use std::sync::Arc;
use std::time::Duration;

use novu_agents_protocol::delivery::BridgePayload;
use novu_agents_protocol::text::excerpt;
use tokio::time::timeout;

use super::scheduler::Scheduler;
use super::waiter::Done;
use crate::log::Log;
use crate::sync::lock;

/// A turn that ends within this is not worth a line in the log.
const QUIET_WAIT: Duration = Duration::from_secs(1);
/// How long turns that were cut off get to tell their users.
const GRACE: Duration = Duration::from_secs(5);
const NAMED_TURNS: usize = 50;

/// A delivery that was acknowledged, and whose turn [`Bridge::close`](super::Bridge::close) had to cut off.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CutOff {
    /// The agent that it was for.
    pub agent_id: String,
    /// Its conversation.
    pub conversation_id: String,
    /// Novu's id of the delivery.
    pub delivery_id: String,
}

impl CutOff {
    pub(super) fn of(payload: &BridgePayload) -> Self {
        Self {
            agent_id: payload.agent_id.clone(),
            conversation_id: payload.conversation_id.clone(),
            delivery_id: payload.delivery_id.clone(),
        }
    }
}

/// A delivery's id starts with its conversation's.
fn names(turns: &[(CutOff, Done)]) -> String {
    let named = turns.iter().take(NAMED_TURNS).map(|(turn, _)| excerpt(&turn.delivery_id, 100));
    Vec::from_iter(named.chain((turns.len() > NAMED_TURNS).then(|| "…".into()))).join(", ")
}

impl Scheduler {
    /// Refuses new deliveries from this call on, not from the first poll.
    pub fn close(self: &Arc<Self>, limit: Option<Duration>) -> impl Future<Output = Vec<CutOff>> + use<> {
        self.closed.cancel();
        let (scheduler, limit) = (self.clone(), limit.unwrap_or(Duration::MAX));
        async move {
            // Those that wait for their user to pause.
            scheduler.fill();
            let cut = scheduler.drain(limit).await;
            scheduler.drained.cancel();
            if scheduler.database.is_some() {
                let mut state = lock(&scheduler.state);
                let left = state.waiters.iter().filter(|(_, waiter)| waiter.is_stored && !waiter.is_running);
                Vec::from_iter(left.map(|(id, _)| *id)).iter().for_each(|id| state.end_waiter(id, Ok(())));
            }
            cut
        }
    }

    async fn drain(&self, limit: Duration) -> Vec<CutOff> {
        if timeout(limit.min(QUIET_WAIT), self.idle()).await.is_ok() {
            return Vec::new();
        }
        if limit > QUIET_WAIT {
            // A host hands over a turn's lines as they come, and this process may be killed before `close` returns.
            let (open, log) = (self.open_turns(), self.log_of_a_turn());
            log.enter(|| {
                tracing::warn!("the bridge is closing, and waits for {} turns: {}", open.len(), names(&open))
            });
            if timeout(limit - QUIET_WAIT, self.idle()).await.is_ok() {
                return Vec::new();
            }
        }
        let mut cut = self.open_turns();
        self.cutting_off.cancel();
        let _ = timeout(GRACE, self.idle()).await;
        // One that was only sending its last requests may have finished after all.
        cut.retain(|(_, done)| !done.has_succeeded());
        match self.database {
            _ if cut.is_empty() => {}
            Some(_) => tracing::warn!(
                "closing the bridge handed {} turns back to the store: {}",
                cut.len(),
                names(&cut)
            ),
            None => tracing::error!("closing the bridge cut off {} turns: {}", cut.len(), names(&cut)),
        }
        cut.into_iter().map(|(turn, _)| turn).collect()
    }

    /// Those that would end with this process, in the order of their arrival.
    fn open_turns(&self) -> Vec<(CutOff, Done)> {
        let state = lock(&self.state);
        if self.database.is_some() {
            let turns = state.running.values();
            return turns
                .flat_map(|(turns, done)| turns.iter().map(|turn| (turn.clone(), done.clone())))
                .collect();
        }
        let mut waiters = Vec::from_iter(state.waiters.values());
        waiters.sort_unstable_by_key(|waiter| waiter.serial);
        waiters.into_iter().map(|waiter| (waiter.turn.clone(), Done::of(&waiter.result))).collect()
    }

    fn log_of_a_turn(&self) -> Log {
        let of_a_waiter =
            lock(&self.state).waiters.values().find_map(|waiter| waiter.caller.extensions.get().cloned());
        of_a_waiter.unwrap_or_else(|| self.log())
    }

    async fn idle(&self) {
        loop {
            let progress = self.progress.notified();
            {
                let state = lock(&self.state);
                let none_waits = self.database.is_some() || state.waiters.is_empty();
                if none_waits && state.running.is_empty() && !state.is_claiming {
                    return;
                }
            }
            progress.await;
        }
    }
}
