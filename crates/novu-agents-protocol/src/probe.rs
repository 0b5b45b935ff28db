//! Asks a bridge which agents it serves and whether it has our key, without running a handler.

use serde_json::{Value, json};

/// No bridge has this agent.
const NO_AGENT: &str = "novu-agents-key-check";
/// No bridge knows this event.
const NO_EVENT: &str = "onKeyCheck";

/// A request for the caller to make.
pub struct Request {
    /// To set on the bridge's URL.
    pub query: &'static [(&'static str, &'static str)],
    /// The JSON of a POST. A GET has none.
    pub body: Option<String>,
    /// A wrong key to sign it with, in place of the caller's own.
    pub key: Option<&'static str>,
}

/// What a bridge's answers showed.
#[derive(Debug, PartialEq, Eq)]
pub struct Answers {
    /// Those that `discover` listed.
    pub agents: Vec<String>,
    /// Whether it listed a workflow too.
    pub has_workflows: bool,
    /// Whether it would take a delivery.
    pub verdict: Verdict,
}

/// Whether a bridge would take a delivery.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It accepted the signature.
    SameKey,
    /// It takes a wrong signature too, so its key is unknown.
    VerifiesNothing,
    /// It answered 401, with a code such as `SignatureMismatchError` if it is a bridge at all.
    Unauthorized(Option<String>),
    /// It answered `discover` with this status, and with no agent.
    NoAgents(u16),
    /// It answered the event with this status.
    EventRefused(u16),
}

/// Probes a bridge through `ask`, which gives each response's status and body.
pub async fn probe<Exchange, Body: AsRef<[u8]>, Error>(
    ask: impl Fn(Request) -> Exchange,
) -> Result<Answers, Error>
where
    Exchange: Future<Output = Result<(u16, Body), Error>>,
{
    let (status, found) =
        parsed(ask(Request { query: &[("action", "discover")], body: None, key: None }).await?);
    let listed = found["agents"].as_array().into_iter().flatten();
    let agents = Vec::from_iter(listed.filter_map(|agent| agent["agentId"].as_str().map(String::from)));
    let verdict = match agents.first() {
        _ if status == 401 => unauthorized(&found),
        None => Verdict::NoAgents(status),
        // A bridge may serve `discover` unsigned, so only an event shows whose key it has.
        Some(agent) => match parsed(ask(event(agent, None)).await?) {
            (200..300, _) => Verdict::SameKey,
            (401, refusal) => unauthorized(&refusal),
            // Novu's framework, which verifies nothing in development.
            (404, _) => match ask(event(agent, Some("not-the-key"))).await?.0 {
                401 => Verdict::SameKey,
                _ => Verdict::VerifiesNothing,
            },
            (status, _) => Verdict::EventRefused(status),
        },
    };
    Ok(Answers { agents, has_workflows: found["workflows"].get(0).is_some(), verdict })
}

/// Our bridge reads the body, and acknowledges an unknown event in silence. Novu's framework would
/// post an error for one, but it reads the query, where it finds no agent of its own and stops.
fn event(agent: &str, key: Option<&'static str>) -> Request {
    let body =
        json!({"event": NO_EVENT, "agentId": agent, "conversationId": NO_AGENT, "deliveryId": NO_AGENT});
    let query = &[("action", "agent-event"), ("agentId", NO_AGENT), ("event", NO_EVENT)];
    Request { query, body: Some(body.to_string()), key }
}

fn parsed((status, body): (u16, impl AsRef<[u8]>)) -> (u16, Value) {
    (status, serde_json::from_slice(body.as_ref()).unwrap_or_default())
}

fn unauthorized(refusal: &Value) -> Verdict {
    Verdict::Unauthorized(refusal["code"].as_str().filter(|code| code.starts_with("Sign")).map(String::from))
}
