//! The key, and what the server can do.

use std::time::Duration;

use novu_agents::{Client, ErrorKind, NovuError};
use serde_json::{Value, json};

use super::report::{Finding, quoted};
use super::{Novu, read};
use crate::variable;

const US: &str = "https://api.novu.co";
const EU: &str = "https://eu.api.novu.co";
const KEY_PLACE: &str = "the secret key under API Keys in Novu's dashboard";

pub async fn connect(timeout: Duration) -> Result<Novu, Finding> {
    let client = Client::builder().timeout(timeout).max_retries(1).build().map_err(|error| {
        let fix = format!("Set NOVU_SECRET_KEY to {KEY_PLACE}. Outside the US region, set NOVU_API_URL too.");
        Finding::problem("key", error.to_string(), fix)
    })?;
    if let Err(error) = client.agents().list(None).try_next().await {
        return Err(refused(client.api_url(), &error));
    }
    let environment = read(&client, "/v1/environments/me").await.unwrap_or_default();
    Ok(Novu { client, environment, timeout })
}

/// The other region is only named: the key goes to no host that the user did not choose.
fn refused(url: &str, error: &NovuError) -> Finding {
    if error.kind() != ErrorKind::Authentication {
        let message = match error.status() {
            Some(status @ (200..300 | 404)) => {
                format!("{url} answers {status}, and not with a list of agents.")
            }
            _ => error.to_string(),
        };
        let fix = "NOVU_API_URL must be the API of a running Novu that has agents, and not its dashboard or its socket.";
        return Finding::problem("server", message, fix);
    }
    let region = match url {
        US => format!("If your organisation is in the EU region, set NOVU_API_URL={EU}."),
        EU => "If your organisation is in the US region, unset NOVU_API_URL.".into(),
        _ => format!("If the key is Novu Cloud's, set NOVU_API_URL to {US}, or to {EU} for the EU region."),
    };
    let fix = format!("Set NOVU_SECRET_KEY to {KEY_PLACE}, not the application identifier. {region}");
    Finding::problem("key", format!("{url} refused the secret key."), fix)
}

pub async fn check(novu: &Novu) -> Vec<Finding> {
    let client = &novu.client;
    let environment = novu.environment["name"].as_str();
    let environment = environment.map(|name| format!(" It is of the environment {}.", quoted(name)));
    let key = format!("{} accepts the secret key.{}", client.api_url(), environment.unwrap_or_default());
    let (release, ingest, web_chat, conversations) =
        tokio::join!(release(client), ingest(client), web_chat(client), conversations(client));
    let mut findings = vec![Finding::ok("key", key)];
    findings.extend(other_environment(novu));
    findings.extend([release, ingest, web_chat, conversations]);
    findings
}

fn other_environment(novu: &Novu) -> Option<Finding> {
    let own = novu.environment["_id"].as_str()?;
    (variable("NOVU_ENVIRONMENT_ID")?.trim() != own).then(|| {
        let message =
            "NOVU_ENVIRONMENT_ID is not the key's environment, so a dashboard token would act on another.";
        Finding::warning("environment", message, format!("Unset it, or set it to {}.", quoted(own)))
    })
}

/// The version does not tell the generations apart, because source after a release keeps its number.
async fn release(client: &Client) -> Finding {
    let health = read(client, "/v1/health-check").await.unwrap_or_default();
    let version = health["info"]["apiVersion"]["version"].as_str();
    let version = version.map(|version| format!(" Its version is {}.", quoted(version))).unwrap_or_default();
    // The route takes only a subscriber's token, so it stops nothing.
    let stop = client.raw_request("POST", "/v1/web-chat/conversations/conv_none/cancel", Some(json!({})));
    match stop.await {
        Err(error) if error.status() == Some(401) => {
            Finding::ok("release", format!("The server is of the generation after release 3.19.{version}"))
        }
        Err(error) if error.status() == Some(404) => Finding::note(
            "release",
            format!("The server is of the generation of release 3.19, or older.{version}"),
            "Human requests, quotes, custom events and Stop need a later server.",
        ),
        other => unexpected_answer("release", "the server's generation", other),
    }
}

/// Novu looks at the feature's flag first, and then refuses the empty envelope.
async fn ingest(client: &Client) -> Finding {
    match client.raw_request("POST", "/v1/agents/events/ingest", Some(json!({"events": [{}]}))).await {
        Err(error) if matches!(error.status(), Some(400 | 422)) => {
            Finding::ok("ingest", "Ingest, Novu's newer API for an agent's answers, is on.")
        }
        Err(error) if error.status() == Some(404) => Finding::note(
            "ingest",
            "Ingest, Novu's newer API for an agent's answers, is off. Over the older one, a handler that runs again posts again.",
            "Start the server with IS_AGENT_EVENT_PROTOCOL_ENABLED=true.",
        ),
        other => unexpected_answer("ingest", "whether ingest is on", other),
    }
}

/// Novu looks at this feature's flag only after a subscriber's token, and signing in stores a subscriber.
async fn web_chat(client: &Client) -> Finding {
    match read(client, "/v1/web-chat/conversations").await {
        Err(error) if error.status() == Some(401) => Finding::note(
            "web-chat",
            "The server has web chat. Only a subscriber can see whether it is turned on.",
            "If `novu-agents chat` gets 404, start the server with IS_AGENT_WEB_CHAT_ENABLED=true.",
        ),
        Err(error) if error.status() == Some(404) => Finding::note(
            "web-chat",
            "The server has no web chat.",
            "Run release 3.19 or later, with IS_AGENT_WEB_CHAT_ENABLED=true.",
        ),
        other => unexpected_answer("web-chat", "whether the server has web chat", other),
    }
}

async fn conversations(client: &Client) -> Finding {
    match read(client, "/v1/conversations?limit=1").await {
        Ok(_) => Finding::ok("conversations", "The key can read conversations."),
        Err(error) if error.status() == Some(404) => Finding::note(
            "conversations",
            "The server has no conversation routes. Agents answer without them.",
            "`novu-agents conversations` needs Novu Cloud or Enterprise.",
        ),
        Err(error) if error.status() == Some(401) => Finding::note(
            "conversations",
            "The conversation routes do not take a secret key.",
            "For `novu-agents conversations`, set NOVU_BEARER_TOKEN to a dashboard user's token.",
        ),
        other => unexpected_answer("conversations", "whether conversations can be read", other),
    }
}

fn unexpected_answer(check: &'static str, subject: &str, answer: novu_agents::Result<Value>) -> Finding {
    let cause = match answer.map_err(|error| error.status()) {
        Ok(_) => "it accepted a request that Novu refuses".into(),
        Err(Some(status)) => format!("it answered {status}"),
        Err(None) => "it did not answer".into(),
    };
    let fix = "Run doctor again, and check any proxy in front of Novu.";
    Finding::note(check, format!("Cannot tell {subject}: {cause}."), fix)
}
