//! An agent's bridge, as this machine sees it. It gets signatures, and never the key.

use std::error::Error;
use std::time::{SystemTime, UNIX_EPOCH};

use http_body_util::{BodyExt, Limited};
use novu_agents::{AgentRecord, BoxError};
use novu_agents_protocol::probe::{Answers, Request, Verdict, probe};
use novu_agents_protocol::signature;
use novu_agents_protocol::text::excerpt;
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Body, Url};

use super::Novu;
use super::report::{Finding, argument, quoted};

/// `discover` holds the code of each workflow.
const ANSWER_BYTES: usize = 16 * 1024 * 1024;

pub async fn check(novu: &Novu, agent: &AgentRecord) -> Vec<Finding> {
    let id = argument(&agent.identifier);
    let set_bridge = format!("`novu-agents agents set-bridge {id} URL`");
    let dev_url = agent
        .dev_bridge_url
        .as_deref()
        .filter(|url| agent.dev_bridge_active == Some(true) && !url.is_empty());
    let Some(url) = dev_url.or(agent.bridge_url.as_deref()).and_then(|url| Url::parse(url).ok()) else {
        let fix = format!(
            "Run {set_bridge}. Do not use `novu sync` for this: it deletes the environment's code-first workflows."
        );
        return vec![Finding::problem("bridge", "It has no bridge URL.", fix)];
    };
    let mut findings = Vec::new();
    if dev_url.is_some() {
        let fix = format!("When you are done, run `novu-agents agents set-bridge {id} --dev-active false`.");
        findings.push(Finding::note(
            "dev-bridge",
            "Novu calls its dev bridge, in place of its bridge URL.",
            fix,
        ));
    }
    // The query may hold a secret.
    let place = excerpt(&format!("{}{}", url.origin().ascii_serialization(), url.path()), 200);
    let set_bridge =
        dev_url.map_or(set_bridge, |_| format!("`novu-agents agents set-bridge {id} --dev-url URL`"));
    match probe(|request| ask(novu, &url, request)).await {
        Ok(answers) => {
            findings.push(judge(&answers, agent, &place, &set_bridge));
            findings.extend(was_synced(novu, &url, &answers));
        }
        Err(error) => findings.push(Finding::problem(
            "bridge",
            format!("Its bridge at {place} does not answer this machine: {}.", cause(&*error)),
            format!("Start your agent, and its tunnel if it has one. If it has moved, run {set_bridge}."),
        )),
    }
    findings
}

fn judge(answers: &Answers, agent: &AgentRecord, place: &str, set_bridge: &str) -> Finding {
    let problem =
        |fault: &str, fix: &str| Finding::problem("bridge", format!("Its bridge at {place} {fault}."), fix);
    match &answers.verdict {
        Verdict::Unauthorized(code) => match code.as_deref() {
            Some("SignatureExpiredError") => problem(
                "finds a new signature too old",
                "Set the clock right, on the bridge's machine and on this one.",
            ),
            Some("SignatureNotFoundError") => problem(
                "gets no signature",
                "Have the proxy in front of it pass the novu-signature header on.",
            ),
            Some(_) => problem(
                "has another secret key",
                "Restart your agent with this NOVU_SECRET_KEY. If it has that already, mount the bridge before any JSON parser.",
            ),
            None => problem(
                "answers 401",
                "Novu cannot sign in, so let this path past any authentication. Then check the bridge's NOVU_SECRET_KEY.",
            ),
        },
        Verdict::NoAgents(status @ 300..400) | Verdict::EventRefused(status @ 300..400) => problem(
            &format!("redirects with {status}, which loses a delivery"),
            &format!("Give the final address to {set_bridge}."),
        ),
        Verdict::NoAgents(status @ 500..) | Verdict::EventRefused(status @ 500..) => problem(
            &format!("answers {status}"),
            "Check that your agent is running behind its tunnel or proxy, and read its log.",
        ),
        Verdict::NoAgents(status) => problem(
            &format!("answers {status}, and names no agent"),
            &format!(
                "The URL needs the path at which the bridge is mounted, such as /api/novu. Run {set_bridge}."
            ),
        ),
        Verdict::EventRefused(status) => problem(
            &format!("refuses an event with {status}"),
            "Let POST requests reach the bridge, past any CSRF check or firewall.",
        ),
        _ if !answers.agents.contains(&agent.identifier) => {
            let served = Vec::from_iter(answers.agents.iter().take(10).map(|agent| quoted(agent)));
            problem(
                &format!("does not serve it, only {}", served.join(", ")),
                &format!("Name the agent {} in your code, or run {set_bridge}.", quoted(&agent.identifier)),
            )
        }
        Verdict::VerifiesNothing => Finding::warning(
            "bridge",
            format!("Its bridge at {place} serves it, but takes events from anyone, so its key is unknown."),
            "With @novu/framework, set NOVU_STRICT_AUTHENTICATION_ENABLED=true.",
        ),
        Verdict::SameKey => {
            Finding::ok("bridge", format!("Its bridge at {place} serves it, and has the same key."))
        }
    }
}

/// Syncing makes the URL the environment's workflow bridge.
fn was_synced(novu: &Novu, url: &Url, answers: &Answers) -> Option<Finding> {
    let workflow_bridge = Url::parse(novu.environment["bridge"]["url"].as_str()?).ok()?;
    (workflow_bridge == *url && !answers.agents.is_empty() && !answers.has_workflows).then(|| {
        Finding::warning(
            "sync",
            "This bridge has no workflows, yet it is the environment's workflow bridge. `novu sync` does that, and deletes every code-first workflow.",
            "If you had any, sync again with the URL of the app that defines them. For agents, use `novu-agents agents set-bridge`.",
        )
    })
}

async fn ask(novu: &Novu, url: &Url, request: Request) -> Result<(u16, bytes::Bytes), BoxError> {
    let mut target = url.clone();
    let own = url.query_pairs().filter(|(name, _)| request.query.iter().all(|(ours, _)| name != ours));
    target.query_pairs_mut().clear().extend_pairs(own).extend_pairs(request.query);
    let http = reqwest::Client::builder().timeout(novu.timeout).redirect(Policy::custom(follow)).build()?;
    let mut call = match &request.body {
        Some(body) => http.post(target).header("content-type", "application/json").body(body.clone()),
        None => http.get(target),
    };
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as u64;
    let body = request.body.unwrap_or_default().into_bytes();
    let wrong = request.key.map(|key| signature::sign(key, now, &body));
    if let Some(header) = wrong.or_else(|| novu.client.sign(now, &body)) {
        call = call.header(signature::HEADER, header);
    }
    let response = http::Response::<Body>::from(call.send().await.map_err(reqwest::Error::without_url)?);
    let status = response.status().as_u16();
    Ok((status, Limited::new(response.into_body(), ANSWER_BYTES).collect().await?.to_bytes()))
}

/// Only the redirects over which Novu repeats a delivery.
fn follow(attempt: Attempt<'_>) -> reqwest::redirect::Action {
    let is_repeated = matches!(attempt.status().as_u16(), 307 | 308)
        && attempt.previous().len() <= 3
        && attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
    if is_repeated { attempt.follow() } else { attempt.stop() }
}

fn cause(error: &(dyn Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    excerpt(&root.to_string(), 200)
}
