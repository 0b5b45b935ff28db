//! Keeps the bridge's status current, and gives each agent that it serves a conversation.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::commands::with_own_id;
use super::handler::Report;
use super::probe::{probe, unresponsive};
use super::restarts::until_gone;
use crate::bridge::{BridgeStatus, Health, Target};
use crate::json::timestamp;
use crate::state::Shared;
use crate::world::{NewConversation, SeededAgent};

const TICK: Duration = Duration::from_millis(500);
/// After this long with no answer, the page says so.
const PATIENCE: Duration = Duration::from_millis(1500);
/// A probe leaves lines in the agent's log, so one that has not restarted is seldom asked.
const PROBE_INTERVAL: Duration = Duration::from_secs(60);

struct Watcher<'a> {
    shared: &'a Shared,
    target: &'a Target,
    report: Option<Report>,
    status: BridgeStatus,
}

/// Runs until the future is dropped.
pub(crate) async fn watch(shared: Arc<Shared>, report: Option<Report>) {
    let Some(target) = &shared.seed.bridge else { return };
    let mut watcher = Watcher { shared: &shared, target, report, status: BridgeStatus::default() };
    loop {
        let failures = shared.peek().dispatcher.log.failures();
        watcher.probe().await;
        let is_gone = match watcher.status.health {
            Health::Down => true,
            Health::Unresponsive => false,
            _ => tokio::select! {
                () = until_gone(target, &shared.secret_key) => true,
                () = watcher.keep_up(failures) => false,
                () = sleep(PROBE_INTERVAL) => false,
            },
        };
        if is_gone {
            shared.lock().dispatcher.log.lose_turns();
            if watcher.status.health != Health::Down {
                watcher.status.restarted_at = Some(timestamp());
            }
            sleep(if watcher.status.health == Health::Down { TICK } else { TICK / 5 }).await;
        }
    }
}

impl Watcher<'_> {
    async fn probe(&mut self) {
        let mut probing = pin!(probe(self.target, &self.shared.secret_key));
        let found = match timeout(PATIENCE, &mut probing).await {
            Ok(found) => found,
            Err(_) => {
                self.announce(unresponsive(self.target));
                probing.await
            }
        };
        self.announce(found);
    }

    fn announce(&mut self, mut found: BridgeStatus) {
        let seed = &self.shared.seed;
        if found.health == Health::Ready
            && seed.agent == SeededAgent::Named
            && !found.agents.contains(&seed.agent_id)
        {
            found.advice += &format!(" It has no agent {}, which --agent names.", seed.agent_id);
        }
        if found.agents.is_empty() {
            found.agents.clone_from(&self.status.agents);
        }
        if let Some(report) = self.report.as_ref().filter(|_| found.advice != self.status.advice) {
            report(&found.advice);
        }
        self.status = BridgeStatus { restarted_at: self.status.restarted_at.take(), ..found };
        self.publish();
    }

    /// Ends when a delivery fails. Until then it makes up for a reset, and lets the page see a turn's silence grow.
    async fn keep_up(&self, failures: u64) {
        while self.shared.peek().dispatcher.log.failures() == failures {
            self.publish();
            sleep(TICK).await;
        }
    }

    fn publish(&self) {
        let (mut state, seed, served) = (self.shared.peek(), &self.shared.seed, &self.status.agents);
        let mut has_changed = std::mem::replace(&mut state.bridge, self.status.clone()) != self.status;
        let is_made_up = seed.agent == SeededAgent::MadeUp && !served.contains(&seed.agent_id);
        for (position, agent) in served.iter().enumerate() {
            if state.world.add_agent(agent, Some(self.target.clone())).is_ok() {
                let has_inherited =
                    position == 0 && is_made_up && state.world.hand_over(&seed.agent_id, agent);
                if !has_inherited {
                    state.world.open_conversation(with_own_id(NewConversation::on("slack").agent_id(agent)));
                }
                has_changed = true;
            }
        }
        if has_changed || state.dispatcher.log.awaits_a_call() {
            self.shared.touch();
        }
    }
}
