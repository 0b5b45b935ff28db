//! Asks the bridge whether it is up, which agents it serves, and whether it has the emulator's key.

use std::time::Duration;

use bytes::Bytes;
use novu_agents_protocol::probe::{self, Answers, Verdict};
use tokio::time::timeout;
use url::Position;

use crate::bridge::{BridgeStatus, DeliveryFailure, Health, Target, call, sign};
use crate::world::is_agent_identifier;

/// A reloading server keeps a request until its next worker is up.
const TIMEOUT: Duration = Duration::from_secs(30);

/// The query may hold a secret.
fn place(target: &Target) -> &str {
    &target.url[..Position::AfterPath]
}

fn status(health: Health, advice: String, agents: Vec<String>) -> BridgeStatus {
    BridgeStatus { health, advice, agents, restarted_at: None }
}

pub(super) fn unresponsive(target: &Target) -> BridgeStatus {
    let advice = format!(
        "The bridge at {} does not answer. Your agent may be starting or paused, or have failed to load: see its log.",
        place(target)
    );
    status(Health::Unresponsive, advice, Vec::new())
}

pub(crate) async fn probe(target: &Target, secret_key: &str) -> BridgeStatus {
    let place = place(target);
    let Answers { mut agents, verdict, .. } =
        match probe::probe(|request| ask(target, secret_key, request)).await {
            Ok(answers) => answers,
            Err(DeliveryFailure::Timeout) => return unresponsive(target),
            Err(DeliveryFailure::Blocked { reason }) => {
                return status(Health::NoAgents, format!("{place} cannot be used: {reason}."), Vec::new());
            }
            Err(_) => {
                let advice = format!(
                    "The bridge is down: nothing answers at {place}. Start your agent, or check the port."
                );
                return status(Health::Down, advice, Vec::new());
            }
        };
    agents.retain(|id| is_agent_identifier(id));
    let (health, advice) = match verdict {
        Verdict::Unauthorized(None) => (
            Health::Refusing,
            format!(
                "{place} answers 401, and not as a bridge does. Check the path, and that no login guards it."
            ),
        ),
        Verdict::Unauthorized(Some(_)) => (
            Health::OtherKey,
            format!(
                "The bridge at {place} has another key. Restart your agent with the NOVU_SECRET_KEY that \
                 `novu-agents dev` printed."
            ),
        ),
        Verdict::NoAgents(code @ 500..) | Verdict::EventRefused(code @ 500..) => (
            Health::Refusing,
            format!("{place} fails with the status {code}. Your server's log has the cause."),
        ),
        Verdict::EventRefused(code) => (
            Health::Refusing,
            format!(
                "{place} answers an event with {code}. Check that the route takes POST, with no CSRF check or body parser."
            ),
        ),
        _ if agents.is_empty() => {
            let code = if let Verdict::NoAgents(code) = verdict { code } else { 200 };
            let advice = format!(
                "{place} answers, but names no agent (status {code}). Check the path, and that the bridge has an agent."
            );
            (Health::NoAgents, advice)
        }
        _ if target.is_function() => (Health::Ready, format!("Serving {}.", agents.join(", "))),
        _ => (Health::Ready, format!("The bridge at {place} serves {}.", agents.join(", "))),
    };
    status(health, advice, agents)
}

pub(super) async fn ask(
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
