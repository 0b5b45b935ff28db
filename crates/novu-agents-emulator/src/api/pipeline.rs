//! The way of every request: body, authentication, rate limit, idempotency, handler. Faults strike
//! at the stage where their real causes would.

use std::sync::Arc;

use axum::Json;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use novu_agents_protocol::limits::IDEMPOTENCY_KEY_CHARS;
use serde_json::Value;
use tokio::sync::oneshot;

use super::route::Route;
use super::{body, ingest, reply, traced};
use crate::api_error::{self, ApiError, ApiResult};
use crate::fault::Fault;
use crate::idempotency::Claim;
use crate::request_log::RecordedRequest;
use crate::state::{Shared, State};

const IDEMPOTENCY_LINK: &str = "https://docs.novu.co/api-reference/idempotency";

/// Marks a response for which the listener closes the connection.
#[derive(Clone)]
pub(crate) struct CloseConnection;

/// A response that is never sent: the connection closes instead.
fn close_connection() -> Response {
    let mut response = Response::default();
    response.extensions_mut().insert(CloseConnection);
    response
}

pub(super) async fn serve(shared: Arc<Shared>, route: Route, request: Request) -> Response {
    let (head, incoming) = request.into_parts();
    let Ok(bytes) = body::read(incoming).await else { return close_connection() };
    let record = RecordedRequest::from_head(&head);
    let body = body::parse(&head.headers, bytes.as_deref());
    let trace = record.trace.clone();
    let progress = {
        let mut state = shared.lock();
        let body = body.and_then(|body| admit(&shared, &state, &route, &head).map(|()| body));
        let subject = trace
            .as_ref()
            .map(|trace| traced::begin(trace, &mut state, bytes.as_deref().unwrap_or_default()));
        let fault = state.faults.draw(|fault| subject.is_none_or(|subject| subject.meets(fault)));
        let call = Call {
            success_status: route.success_status(body.as_ref().unwrap_or(&Value::Null)),
            secret_key: shared.secret_key.clone(),
            fault,
            path: record.path.clone(),
            key: record
                .idempotency_key
                .clone()
                .filter(|key| state.world.switches.idempotency && !key.is_empty())
                .filter(|_| matches!(head.method, Method::POST | Method::PATCH))
                .filter(|_| !matches!(route, Route::Chat(_))),
            route,
            number: state.log.record(RecordedRequest { fault, ..record }, bytes.unwrap_or_default()),
        };
        traced::apply(trace.as_deref(), &mut state, |state| call.begin(state, body))
    };
    match progress {
        Progress::Answered(response) => response,
        Progress::Hung => std::future::pending().await,
        Progress::Stalled(call, body, released) => {
            // A task of its own, because Novu carries on when the caller gives up.
            let disconnects = matches!(call.fault, Some(Fault::StallMidway { disconnects: true, .. }));
            let rest = tokio::spawn(async move {
                released.await.ok()?;
                let (number, mut state) = (call.number, shared.lock());
                let response = traced::apply(trace.as_deref(), &mut state, |state| call.resume(state, &body));
                if !disconnects {
                    state.log.set_status(number, response.status().as_u16());
                }
                Some(response)
            });
            if disconnects {
                return close_connection();
            }
            rest.await.ok().flatten().unwrap_or_else(close_connection)
        }
    }
}

/// Whether the route exists, and takes the request's credential.
fn admit(shared: &Shared, state: &State, route: &Route, head: &Parts) -> Result<(), ApiError> {
    let path = head.uri.path_and_query().map_or("/", |path| path.as_str());
    let missing = || ApiError::new(404, format!("Cannot {} {path}", head.method));
    let has_key = shared.is_authorised(&head.headers);
    match route {
        Route::Unknown => Err(missing()),
        Route::Chat(endpoint) => endpoint.admit(&state.world),
        Route::Manage(endpoint)
            if state.world.switches.community_edition && !endpoint.is_in_community_edition =>
        {
            Err(missing())
        }
        Route::Manage(_) if shared.is_dashboard(&head.headers) => Ok(()),
        Route::Manage(endpoint) if has_key && endpoint.is_dashboard_only => {
            Err(ApiError::new(401, "API endpoint not accessible"))
        }
        _ if has_key => Ok(()),
        _ => Err(ApiError::new(401, "API Key not found")),
    }
}

struct Call {
    route: Route,
    success_status: u16,
    secret_key: String,
    fault: Option<Fault>,
    path: String,
    /// The idempotency key, where Novu honours it.
    key: Option<String>,
    /// Its place in the request log.
    number: usize,
}

enum Progress {
    Answered(Response),
    Hung,
    Stalled(Box<Call>, Value, oneshot::Receiver<()>),
}

impl Call {
    fn begin(self, state: &mut State, body: ApiResult) -> Progress {
        let response = match (self.fault, body) {
            (Some(Fault::DropRequest), _) => return Progress::Answered(close_connection()),
            (Some(Fault::Hang), _) => return Progress::Hung,
            (Some(Fault::ServerError { status: status @ 501.., applied: false }), _) => gateway_error(status),
            (_, Err(error)) => self.respond(Err(error)),
            (_, Ok(body)) => match self.intercept(state, &body) {
                Some(response) => response,
                None => match self.apply_until_stall(state, &body) {
                    Ok(Some(rest)) => {
                        let (release, released) = oneshot::channel();
                        state.stalled.push(release);
                        return Progress::Stalled(Box::new(self), rest, released);
                    }
                    Ok(None) => self.handle(state, &body),
                    Err(error) => self.conclude(state, Err(error)),
                },
            },
        };
        let response = match self.fault {
            Some(Fault::DropResponse) => return Progress::Answered(close_connection()),
            Some(Fault::HangAfterApplying) => return Progress::Hung,
            Some(Fault::ServerError { status: status @ 501.., .. }) => gateway_error(status),
            _ => response,
        };
        state.log.set_status(self.number, response.status().as_u16());
        Progress::Answered(response)
    }

    /// What is left of a request that stalls. None when it does not, and nothing has been applied.
    fn apply_until_stall(&self, state: &mut State, body: &Value) -> Result<Option<Value>, ApiError> {
        let rest = match (self.fault, &self.route) {
            (Some(Fault::Stall), _) => return Ok(Some(body.clone())),
            (Some(Fault::StallMidway { .. }), Route::Ingest) => {
                ingest::apply_until_post(&mut state.world, body)
            }
            (Some(Fault::StallMidway { .. }), Route::Reply { agent_id }) => {
                reply::apply_until_post(&mut state.world, agent_id, body)
            }
            _ => return Ok(None),
        };
        state.dispatcher.follow_up(&mut state.world);
        rest
    }

    fn resume(mut self, state: &mut State, rest: &Value) -> Response {
        if let Some(Fault::StallMidway { fails, .. }) = self.fault {
            if matches!(self.route, Route::Ingest) {
                ingest::resume(&mut state.world, rest);
            }
            self.fault = fails.then_some(Fault::PlatformFailure { status: 504 });
        }
        self.handle(state, rest)
    }

    /// The response of whichever stage keeps the request from its handler.
    fn intercept(&self, state: &mut State, body: &Value) -> Option<Response> {
        if let Some(Fault::RateLimit { retry_after }) = self.fault {
            let seconds = retry_after.to_string();
            let headers = [
                ("retry-after", seconds.as_str()),
                ("ratelimit-reset", seconds.as_str()),
                ("ratelimit-limit", "150"),
                ("ratelimit-remaining", "0"),
            ];
            return Some((headers, self.respond(Err(ApiError::rate_limit()))).into_response());
        }
        if matches!(self.route, Route::Ingest) && !state.world.switches.ingest {
            return Some(self.respond(Err(ApiError::bare(404))));
        }
        let key = self.key.as_deref()?;
        if key.len() > IDEMPOTENCY_KEY_CHARS {
            let message = format!("The idempotency key is longer than {IDEMPOTENCY_KEY_CHARS} characters");
            return Some(self.respond(Err(ApiError::new(400, message))));
        }
        let refuse = |status, problem: &str| {
            let error = ApiError::new(status, format!("Request with key {key:?} {problem}"));
            ([("link", IDEMPOTENCY_LINK)], self.respond_with_key(Err(error)))
        };
        Some(match state.keys.claim(key, body) {
            Claim::New => return None,
            Claim::InProgress => {
                ([("retry-after", "1")], refuse(409, "is currently being processed")).into_response()
            }
            Claim::DifferentBody => refuse(422, "is being reused for a different body").into_response(),
            Claim::Replay(mut outcome) => {
                if outcome.is_err() && state.world.switches.is_3_19() {
                    // It cannot restore a stored error.
                    outcome = Err(ApiError::bare(503));
                }
                ([("idempotency-replay", "true")], self.respond_with_key(outcome)).into_response()
            }
        })
    }

    fn handle(&self, state: &mut State, body: &Value) -> Response {
        let mut apply = || match &self.route {
            Route::Reply { agent_id } => reply::handle(&mut state.world, agent_id, body, self.fault),
            Route::Ingest => ingest::handle(&mut state.world, body, self.fault),
            Route::Manage(endpoint) => endpoint.handle(
                &mut state.world,
                body,
                self.fault,
                &state.dispatcher.api_url,
                &self.secret_key,
            ),
            Route::Chat(endpoint) => endpoint.handle(state, body, self.fault, &self.secret_key),
            Route::Unknown => Err(ApiError::bare(404)),
        };
        let outcome = match self.fault {
            Some(Fault::ServerError { status: 500, applied }) => {
                drop(applied.then(apply));
                Err(ApiError::internal())
            }
            _ => apply(),
        };
        self.conclude(state, outcome)
    }

    fn conclude(&self, state: &mut State, outcome: ApiResult) -> Response {
        state.dispatcher.follow_up(&mut state.world);
        if let Some(key) = &self.key {
            state.keys.store(key, &outcome);
        }
        self.respond_with_key(outcome)
    }

    fn respond(&self, outcome: ApiResult) -> Response {
        match outcome {
            Ok(_) if self.success_status == 204 => StatusCode::NO_CONTENT.into_response(),
            Ok(body) => (status_code(self.success_status), Json(body)).into_response(),
            Err(error) => {
                let retry_after = error.retry_after().map(|seconds| [("retry-after", seconds)]);
                (status_code(error.status), retry_after, Json(error.to_json(&self.path))).into_response()
            }
        }
    }

    /// The echoed key is the only sign that idempotency is on.
    fn respond_with_key(&self, outcome: ApiResult) -> Response {
        let mut response = self.respond(outcome);
        if let Some(key) = self.key.as_deref().and_then(|key| HeaderValue::from_str(key).ok()) {
            response.headers_mut().insert("idempotency-key", key);
        }
        response
    }
}

/// A proxy's page, which is not JSON.
fn gateway_error(status: u16) -> Response {
    let page = format!("<html><body><h1>{status} {}</h1></body></html>", api_error::reason(status));
    (status_code(status), Html(page)).into_response()
}

fn status_code(status: u16) -> StatusCode {
    StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
