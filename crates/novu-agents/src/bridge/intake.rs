//! Reads a request to the bridge: what it asks for, and whether Novu sent it.

use http::{Method, Request, StatusCode};
use novu_agents_protocol::channels::Generation;
use novu_agents_protocol::delivery::{Received, without_inline_files};
use novu_agents_protocol::signature::{self, Refusal};
use novu_agents_protocol::text::{excerpt, is_web_url};
use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use super::Bridge;
use super::builder::Setup;
use super::job::{Job, answer_url};
use super::response::{FRAMEWORK_VERSION, Rejection};
use super::scheduler::CLOSED;
use crate::clock::now_millis;
use crate::secret::Secret;
use crate::store::Signed;

#[derive(PartialEq, Eq)]
pub(super) enum Action {
    Preflight,
    HealthCheck,
    /// Only the server's own call, during a sync, names the environment's type.
    Discover {
        is_sync: bool,
    },
    Event,
}

pub(super) enum Intake {
    /// All that the request needs is this JSON.
    Answered(Value),
    Event(Job, Signed),
}

pub(super) fn acknowledgement() -> Value {
    json!({ "status": "ack" })
}

pub(super) fn signature_of<B>(request: &Request<B>) -> Option<&str> {
    request.headers().get(signature::HEADER)?.to_str().ok()
}

impl Action {
    pub fn of<B>(request: &Request<B>) -> Result<Self, Rejection> {
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let action = query.filter(|(name, _)| name == "action").last().map(|(_, action)| action);
        match (request.method(), action.as_deref()) {
            (&Method::OPTIONS, _) => Ok(Self::Preflight),
            (&Method::GET | &Method::HEAD, None | Some("health-check")) => Ok(Self::HealthCheck),
            (&Method::GET, Some("discover")) => {
                Ok(Self::Discover { is_sync: query.any(|(name, _)| name == "environmentType") })
            }
            (&Method::POST, None | Some("agent-event")) => Ok(Self::Event),
            (&Method::GET | &Method::POST, _) => {
                let message = "This bridge serves GET health-check, GET discover and POST agent-event, and no workflows.";
                Err(Rejection::new(StatusCode::BAD_REQUEST, "InvalidActionError", message))
            }
            _ => Err(Rejection::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "MethodNotAllowedError",
                "Use GET or POST.",
            )),
        }
    }
}

impl Bridge {
    pub(super) fn read(&self, request: &Request<impl AsRef<[u8]>>) -> Result<Intake, Rejection> {
        let setup = &self.0.setup;
        Ok(Intake::Answered(match Action::of(request)? {
            Action::Preflight => json!({}),
            Action::HealthCheck if self.0.scheduler.closed.is_cancelled() => {
                return Err(Rejection::unavailable(CLOSED));
            }
            Action::HealthCheck => json!({
                "status": "ok",
                "sdkVersion": env!("CARGO_PKG_VERSION"),
                "frameworkVersion": FRAMEWORK_VERSION,
                "discovered": { "workflows": 0, "steps": 0 },
            }),
            // `novu dev` and `novu sync` ask this without a signature.
            Action::Discover { is_sync } => {
                if is_sync {
                    tracing::warn!(
                        "Novu seems to be syncing with this bridge. It serves no workflows, so `novu sync` deletes \
                         the environment's code-first ones. Sync again with their own bridge, and set an agent's \
                         URL with `novu-agents agents apply`"
                    );
                }
                json!({ "workflows": [], "agents": Value::from_iter(setup.agent_ids.iter().map(|id| json!({ "agentId": id }))) })
            }
            Action::Event => {
                let (body, header) = (request.body().as_ref(), signature_of(request));
                match setup.job(body, header, Some(now_millis()))? {
                    Some(job) => {
                        setup.note_size(&job, body.len());
                        let signed = setup.to_store(&job, body, header);
                        return Ok(Intake::Event(job, signed));
                    }
                    None => acknowledgement(),
                }
            }
        }))
    }
}

impl Setup {
    /// Verifies and parses a body. `None` is an event to ignore. The query is not signed, so it has no say.
    pub fn job(
        &self,
        body: &[u8],
        header: Option<&str>,
        now_millis: Option<u64>,
    ) -> Result<Option<Job>, Rejection> {
        if body.len() > self.options.max_delivery_bytes {
            return Err(Rejection::too_large(self.options.max_delivery_bytes));
        }
        self.verify(header, body, now_millis)?;
        let text = str::from_utf8(body).map_err(|_| Rejection::invalid_body("is not UTF-8"))?;
        let Received { payload, generation, inline_bytes, held_bytes, playground } =
            Received::parse(text).map_err(|problem| Rejection::invalid_body(&excerpt(&problem, 200)))?;
        let agent = self.agents.iter().find(|agent| agent.id == payload.agent_id).ok_or_else(|| {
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
        if !self.client.transport.settings.has_own_url {
            let url =
                answer_url(&payload).0.filter(|url| is_web_url(url)).and_then(|url| Url::parse(url).ok());
            self.warn_of_a_foreign_host(
                &url.ok_or_else(|| Rejection::invalid_body("names no URL to answer at"))?,
            );
        }
        // An id alone will not do: every resolve of a conversation has the same one.
        let identity = json!([payload.agent_id, payload.delivery_id, payload.timestamp]).to_string();
        Ok(Some(Job {
            agent: agent.clone(),
            event,
            key: Uuid::new_v5(&Uuid::NAMESPACE_OID, identity.as_bytes()),
            payload,
            generation,
            held_bytes,
            had_inline_files: inline_bytes > 0,
            playground: playground.map(Box::new),
        }))
    }

    fn verify(&self, header: Option<&str>, body: &[u8], now_millis: Option<u64>) -> Result<(), Refusal> {
        let mut results =
            self.secret_keys.iter().map(|key| signature::verify(key.expose(), header, body, now_millis));
        results.find(|result| *result != Err(Refusal::Mismatch)).unwrap_or(Err(Refusal::Mismatch))
    }

    /// Tells the client how near a conversation's deliveries are to the limit.
    pub fn note_size(&self, job: &Job, body_bytes: usize) {
        let repeats_files = job.generation != Generation::Later || job.had_inline_files;
        let limit = self.options.max_delivery_bytes;
        self.client.inline_files.delivered(&job.payload.conversation_id, body_bytes, limit, repeats_files);
    }

    /// The signature and body as they came. A body that loses its inline files is signed again, with every
    /// key, since a process that has only the old one may run it.
    fn to_store(&self, job: &Job, body: &[u8], header: Option<&str>) -> Signed {
        let body = str::from_utf8(body).expect("it has been parsed");
        match job.had_inline_files.then(|| without_inline_files(body)) {
            Some(Ok(body)) => Signed {
                signature: signature::sign_with_each(
                    self.secret_keys.iter().map(Secret::expose),
                    now_millis(),
                    body.as_bytes(),
                ),
                body,
            },
            _ => Signed { signature: header.unwrap_or_default().into(), body: body.into() },
        }
    }

    fn warn_of_a_foreign_host(&self, url: &Url) {
        if let Some(host) = url.host_str().filter(|host| !host.ends_with(".novu.co")) {
            self.foreign_host.call_once(|| {
                tracing::warn!(
                    "a delivery asks for its answer, and so for the secret key, at `{host}`, which is not Novu Cloud. \
                     If you host Novu there, set NOVU_API_URL, and answers will go nowhere else"
                );
            });
        }
    }
}
