//! Reads a request to the bridge: what it asks for, and whether Novu sent it.

use std::time::{SystemTime, UNIX_EPOCH};

use http::{Extensions, Method, Request, StatusCode};
use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::delivery::Received;
use novu_agents_protocol::signature;
use novu_agents_protocol::text::{excerpt, is_web_url};
use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use super::Bridge;
use super::job::{Job, answer_url};
use super::response::{FRAMEWORK_VERSION, Rejection};

pub(super) enum Intake {
    /// All that the request needs is this JSON.
    Answered(Value),
    Event(Job),
}

pub(super) fn acknowledgement() -> Value {
    json!({ "status": "ack" })
}

pub(super) fn signature_of<B>(request: &Request<B>) -> Option<&str> {
    request.headers().get(signature::HEADER)?.to_str().ok()
}

pub(super) fn now_millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

impl Bridge {
    pub(super) fn read(&self, request: &Request<impl AsRef<[u8]>>) -> Result<Intake, Rejection> {
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let action = query.filter(|(name, _)| name == "action").last().map(|(_, action)| action);
        let answer = match (request.method(), action.as_deref()) {
            (&Method::OPTIONS, _) => json!({}),
            (&Method::GET | &Method::HEAD, None | Some("health-check")) => json!({
                "status": "ok",
                "sdkVersion": env!("CARGO_PKG_VERSION"),
                "frameworkVersion": FRAMEWORK_VERSION,
                "discovered": { "workflows": 0, "steps": 0 },
            }),
            // `novu dev` and `novu sync` ask this without a signature.
            (&Method::GET, Some("discover")) => {
                // Only the server's own call, during a sync, has this.
                if query.any(|(name, _)| name == "environmentType") {
                    tracing::warn!(
                        "Novu seems to be syncing with this bridge. It serves no workflows, so `novu sync` deletes \
                         the environment's code-first ones. Sync again with their own bridge, and set an agent's \
                         URL with `novu-agents agents apply`"
                    );
                }
                json!({ "workflows": [], "agents": Value::from_iter(self.0.agents.iter().map(|agent| json!({ "agentId": agent.id }))) })
            }
            (&Method::POST, None | Some("agent-event")) => {
                match self.job(request.body().as_ref(), signature_of(request), Some(now_millis()))? {
                    Some(job) => {
                        return Ok(Intake::Event(Job { extensions: request.extensions().clone(), ..job }));
                    }
                    None => acknowledgement(),
                }
            }
            (&Method::GET | &Method::POST, _) => {
                let message = "This bridge serves GET health-check, GET discover and POST agent-event, and no workflows.";
                return Err(Rejection::new(StatusCode::BAD_REQUEST, "InvalidActionError", message));
            }
            _ => {
                return Err(Rejection::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "MethodNotAllowedError",
                    "Use GET or POST.",
                ));
            }
        };
        Ok(Intake::Answered(answer))
    }

    fn warn_of_a_foreign_host(&self, url: &Url) {
        if let Some(host) = url.host_str().filter(|host| !host.ends_with(".novu.co")) {
            self.0.foreign_host.call_once(|| {
                tracing::warn!(
                    "a delivery asks for its answer, and so for the secret key, at `{host}`, which is not Novu Cloud. \
                     If you host Novu there, set NOVU_API_URL, and answers will go nowhere else"
                );
            });
        }
    }

    /// Verifies and parses a body. `None` is an event to ignore. The query is not signed, so it has no say.
    pub(super) fn job(
        &self,
        body: &[u8],
        header: Option<&str>,
        now_millis: Option<u64>,
    ) -> Result<Option<Job>, Rejection> {
        if body.len() > self.0.max_delivery_bytes {
            return Err(Rejection::too_large(self.0.max_delivery_bytes));
        }
        let settings = &self.0.client.transport.settings;
        signature::verify(self.0.secret_key.expose(), header, body, now_millis)?;
        let text = str::from_utf8(body).map_err(|_| Rejection::invalid_body("is not UTF-8"))?;
        let Received { payload, generation, inline_bytes } =
            Received::parse(text).map_err(|problem| Rejection::invalid_body(&excerpt(&problem, 200)))?;
        let agent = self.0.agents.iter().find(|agent| agent.id == payload.agent_id).ok_or_else(|| {
            let message = format!(
                "This bridge has no agent `{}`. Add it, or check its identifier.",
                excerpt(&payload.agent_id, 100)
            );
            Rejection::new(StatusCode::NOT_FOUND, "AgentNotFoundError", message)
        })?;
        let Some(event) = agent.event_of(&payload) else {
            tracing::debug!("ignoring the event {}", excerpt(&payload.event, 100));
            return Ok(None);
        };
        if !settings.has_own_url {
            let url =
                answer_url(&payload).0.filter(|url| is_web_url(url)).and_then(|url| Url::parse(url).ok());
            self.warn_of_a_foreign_host(
                &url.ok_or_else(|| Rejection::invalid_body("names no URL to answer at"))?,
            );
        }
        let repeats_files = generation != Generation::Later || inline_bytes > 0;
        let files = &self.0.client.inline_files;
        files.delivered(&payload.conversation_id, body.len(), self.0.max_delivery_bytes, repeats_files);
        // An id alone will not do: every resolve of a conversation has the same one.
        let identity = json!([payload.agent_id, payload.delivery_id, payload.timestamp]).to_string();
        Ok(Some(Job {
            agent: agent.clone(),
            event,
            key: Uuid::new_v5(&Uuid::NAMESPACE_OID, identity.as_bytes()),
            payload: Box::new(payload),
            generation,
            body_bytes: body.len() - inline_bytes,
            extensions: Extensions::new(),
            is_final_attempt: true,
        }))
    }
}
