//! Watches the bridge: whether it is up, which agents it serves, and whether it has the emulator's key.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use novu_agents_protocol::probe::{self, Answers, Verdict};
use tokio::time::{sleep, timeout};
use url::Position;

use crate::bridge::{BridgeStatus, DeliveryFailure, Health, Target, call, sign};
use crate::state::Shared;
use crate::world::{NewConversation, is_agent_identifier};

const PAUSE: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(3);
/// Between these probes a healthy bridge only gets connections, which leave no line in its log.
const PROBE_INTERVAL: Duration = Duration::from_secs(60);

/// Is told of each change in the bridge's status.
pub(crate) type Report = Arc<dyn Fn(&str) + Send + Sync>;

pub(crate) async fn probe(target: &Target, secret_key: &str) -> BridgeStatus {
    // The query may hold a secret.
    let place = &target.url[..Position::AfterPath];
    let status = |health, advice, agents| BridgeStatus { health, advice, agents };
    let down = |failure| {
        let advice = match failure {
            DeliveryFailure::Timeout => {
                format!("The bridge at {place} does not answer. Resume or restart your agent.")
            }
            _ => format!(
                "The bridge is down: nothing answers at {place}. Start your agent, or check the port."
            ),
        };
        status(Health::Down, advice, Vec::new())
    };
    let Answers { mut agents, verdict, .. } =
        match probe::probe(|request| ask(target, secret_key, request)).await {
            Ok(answers) => answers,
            Err(failure) => return down(failure),
        };
    agents.retain(|id| is_agent_identifier(id));
    match verdict {
        Verdict::Unauthorized(_) => {
            let advice = format!(
                "The bridge at {place} has another key. Restart your agent with the NOVU_SECRET_KEY that \
                 `novu-agents dev` printed."
            );
            status(Health::OtherKey, advice, agents)
        }
        _ if agents.is_empty() => {
            let code = if let Verdict::NoAgents(code) = verdict { code } else { 200 };
            let advice = format!(
                "{place} answers, but names no agent (status {code}). Check the path, and that the bridge has an agent."
            );
            status(Health::NoAgents, advice, agents)
        }
        _ if target.is_function() => status(Health::Ready, format!("Serving {}.", agents.join(", ")), agents),
        _ => status(Health::Ready, format!("The bridge at {place} serves {}.", agents.join(", ")), agents),
    }
}

async fn ask(
    target: &Target,
    secret_key: &str,
    request: probe::Request,
) -> Result<(u16, Bytes), DeliveryFailure> {
    let body = request.body.map(Bytes::from);
    // For a request with no body, Novu signs an empty object.
    let signed = body.as_deref().unwrap_or(b"{}");
    let signature = sign(request.key.unwrap_or(secret_key), signed);
    let call = call(target, request.query, signature, body.as_ref());
    let response = timeout(TIMEOUT, call).await.unwrap_or(Err(DeliveryFailure::Timeout))?;
    Ok((response.status().as_u16(), response.into_body()))
}

/// Keeps the status current until the future is dropped.
pub(crate) async fn watch(shared: Arc<Shared>, report: Option<Report>) {
    let Some(target) = &shared.seed.bridge else { return };
    let (mut status, mut probed, mut failures) = (BridgeStatus::default(), Instant::now(), 0);
    loop {
        let failures_before = std::mem::replace(&mut failures, shared.peek().dispatcher.log.failures());
        let seems_well = status.health == Health::Ready
            && failures == failures_before
            && probed.elapsed() < PROBE_INTERVAL
            && timeout(TIMEOUT, target.is_listening()).await == Ok(true);
        if !seems_well {
            let mut found = probe(target, &shared.secret_key).await;
            if found.agents.is_empty() {
                found.agents.clone_from(&status.agents);
            }
            if let Some(report) = report.as_ref().filter(|_| found != status) {
                report(&found.advice);
            }
            (status, probed) = (found, Instant::now());
        }
        publish(&shared, target, &status);
        sleep(PAUSE).await;
    }
}

/// Also adds the agents that the emulator lacks, as it does again after a reset.
fn publish(shared: &Shared, target: &Target, status: &BridgeStatus) {
    let mut state = shared.peek();
    let mut has_changed = std::mem::replace(&mut state.bridge, status.clone()) != *status;
    for agent in &status.agents {
        if state.world.add_agent(agent, Some(target.clone())).is_ok() {
            state.world.open_conversation(NewConversation::on("slack").agent_id(agent));
            has_changed = true;
        }
    }
    if has_changed {
        shared.touch();
    }
}
