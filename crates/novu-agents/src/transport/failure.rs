//! Reads an attempt's result: what it means for a resend, and what to tell the caller.

use std::error::Error;
use std::time::{Duration, SystemTime};

use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, StatusCode};
use novu_agents_protocol::replay::Failure;
use novu_agents_protocol::text::excerpt;
use novu_agents_protocol::{ErrorBody, parse_response};
use serde::Deserialize;
use serde_json::Value;

use super::attempt::{ExchangeError, Response};
use super::pool::REQUESTS_IN_FLIGHT;
use super::route_group::provider_failure;
use super::{CallOptions, RouteGroup, Token, Transport, platform};
use crate::secret::Secret;
use crate::{ErrorKind, NovuError, Violation};

const QUOTED_CHARS: usize = 300;

pub(super) struct FailedAttempt {
    pub failure: Failure,
    pub error: NovuError,
}

/// The request that an attempt sent.
pub(super) struct SentRequest<'a> {
    pub url: &'a str,
    pub is_write: bool,
    /// Its bearer token, if that was its credential.
    pub token: Option<&'a Secret>,
    pub transport: &'a Transport,
    pub options: &'a CallOptions,
}

pub(super) fn interpret(
    exchange: Result<Response, ExchangeError>,
    sent: &SentRequest,
) -> Result<Value, FailedAttempt> {
    let SentRequest { url, is_write, .. } = *sent;
    let Response { head, body } = exchange.map_err(|broken| no_response(broken, url))?;
    let (status, headers) = (head.status(), head.headers());
    // A wrong URL or a proxy answers 200 too, and the write would be lost in silence.
    let is_text = headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/"));
    let body = match body {
        Ok(body) => body,
        // The status is proof enough that a write succeeded.
        Err(_) if status.is_success() && is_write && !is_text => Vec::new(),
        Err(broken) => {
            let FailedAttempt { failure, mut error } = no_response(broken, url);
            error.0.status = Some(status.as_u16());
            // The lost body may have been any error, so a write must assume the worst of them.
            return Err(FailedAttempt {
                failure: if is_write { Failure::PostUnsure } else { failure },
                error,
            });
        }
    };
    let text = String::from_utf8_lossy(&body);
    match parse_response(&text) {
        Ok(json) if status.is_success() && (json.is_object() || !is_text) => Ok(json),
        Err(_) if status.is_success() && text.is_empty() && !is_text => Ok(Value::Null),
        _ if status.is_success() && is_write => {
            let page = refusal(status, headers, text.trim().into(), sent);
            Err(FailedAttempt { failure: Failure::PostUnsure, ..page })
        }
        json => Err(refusal(status, headers, json.unwrap_or_else(|_| text.trim().into()), sent)),
    }
}

fn no_response(broken: ExchangeError, url: &str) -> FailedAttempt {
    let (failure, kind, message) = match broken {
        ExchangeError::TimedOut(timeout) => (
            Failure::NoResponse,
            ErrorKind::Timeout,
            format!("{url} did not answer within the timeout of {timeout:?}."),
        ),
        ExchangeError::NoSlot(timeout) => (
            Failure::NotConnected,
            ErrorKind::Timeout,
            format!(
                "The request was not sent, as {REQUESTS_IN_FLIGHT} others were waiting for {url} for {timeout:?}."
            ),
        ),
        ExchangeError::TooLarge => {
            (Failure::Rejected, ErrorKind::Api, format!("{url} sent over 64 MiB. Check the API URL."))
        }
        ExchangeError::NotBuilt(cause) => {
            (Failure::Refused, ErrorKind::Config, format!("Cannot form the request: {cause}."))
        }
        ExchangeError::Network(error) => {
            let (is_connect, is_timeout, cause) = (error.is_connect(), error.is_timeout(), root_cause(error));
            if !is_connect {
                (
                    Failure::NoResponse,
                    ErrorKind::Connection,
                    format!("The connection to {url} broke: {cause}."),
                )
            } else if cause.contains("certificate") {
                let advice = "If a private authority signed it, name that authority's file as the CA file or, on Linux, in SSL_CERT_FILE";
                (Failure::Refused, ErrorKind::Connection, format!("Cannot trust {url}: {cause}. {advice}."))
            } else {
                let kind = if is_timeout { ErrorKind::Timeout } else { ErrorKind::Connection };
                let advice = "Check the API URL, the network and any proxy variables";
                (Failure::NotConnected, kind, format!("Cannot connect to {url}: {cause}. {advice}."))
            }
        }
    };
    FailedAttempt { failure, error: NovuError::new(kind, message) }
}

/// Without the URL, whose query may be private.
pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn refusal(status: StatusCode, headers: &HeaderMap, json: Value, sent: &SentRequest) -> FailedAttempt {
    let SentRequest { token, transport, options, .. } = *sent;
    let settings = &transport.settings;
    let fixed_token = settings.bearer_token.as_ref().and_then(Token::fixed);
    let secrets = [settings.secret_key.as_ref(), token.or(fixed_token), options.body_secret.as_ref()];
    let secrets = || secrets.into_iter().flatten().chain(&transport.hidden);
    let redact = |text: &str| secrets().fold(text.to_owned(), |text, secret| secret.redact(&text));
    let quote = |text: &str| excerpt(&redact(text), QUOTED_CHARS);
    let body = ErrorBody::deserialize(&json).ok().filter(|_| json.is_object()).unwrap_or_default();
    let server_message = match body.message.as_ref().unwrap_or(&json) {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let is_replay = headers.contains_key("idempotency-replay");
    let of_provider = provider_failure(status.as_u16(), &body);
    let (failure, kind, advice) = of_provider.unwrap_or_else(|| {
        let (failure, kind, advice) = diagnose(status.as_u16(), &body, &server_message, is_replay);
        // The chat route has no other conflict than a post that is still being worked on.
        let is_busy = options.group == RouteGroup::Chat && status == StatusCode::CONFLICT;
        let failure = if is_busy { Failure::InProgress } else { failure };
        let own_advice = options.group.advice(status.as_u16(), &server_message, token.is_some());
        (failure, kind, own_advice.filter(|_| kind != ErrorKind::Delivery).unwrap_or(advice))
    });

    let violations = server_violations(&body, quote);
    let details: Vec<_> = violations.iter().take(3).map(|violation| violation.message.as_str()).collect();
    let said = if details.is_empty() { quote(&server_message) } else { details.join("; ") };
    let said = if said.is_empty() { status.canonical_reason().unwrap_or("no reason") } else { &said };
    let subject = match kind {
        _ if of_provider.is_some() => format!(
            "The provider `{}` answered",
            quote(body.provider_id.as_deref().unwrap_or("of the model"))
        ),
        ErrorKind::Delivery => "Delivery failed with".into(),
        _ => "Novu answered".into(),
    };
    let error_id = body.error_id.as_deref().map(quote);
    let reference = error_id.as_ref().map(|id| format!(" (error id {id})")).unwrap_or_default();

    let message =
        format!("{subject} {}: {}{reference}. {advice}", status.as_u16(), said.trim_end_matches('.'));
    let mut error = NovuError::new(kind, message.trim_end());
    error.0.status = Some(status.as_u16());
    error.0.error_id = error_id;
    error.0.retry_after = retry_after(headers).or(platform::retry_after(&server_message));
    error.0.violations = violations;
    FailedAttempt { failure, error }
}

/// A number of seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    value.parse().map(Duration::from_secs).or_else(|_| httpdate::parse_http_date(value).map(until)).ok()
}

fn diagnose(
    status: u16,
    body: &ErrorBody,
    message: &str,
    is_replay: bool,
) -> (Failure, ErrorKind, &'static str) {
    use ErrorKind as Kind;
    use Failure::*;
    let error = body.error.as_deref().unwrap_or_default();
    let status = match (status, error) {
        (502, "delivery_failed") => platform::status(message).unwrap_or(status),
        _ => status,
    };
    match (status, error) {
        // These statuses are the platform's own: Slack's 401 says nothing of the secret key.
        (429, "delivery_failed") => {
            (PostRateLimited, Kind::Delivery, "The chat platform's rate limit was reached; slow down.")
        }
        // With 409, Telegram had taken the first part of a long message.
        (408 | 409 | 500.., "delivery_failed") => (PostUnsure, Kind::Delivery, "The chat platform failed."),
        (_, "delivery_failed") => {
            (PostRefused, Kind::Delivery, "The chat platform refused; check the content and the integration.")
        }
        (_, "attachment_failed") => {
            (PostRefused, Kind::Delivery, "Check the files, and that this channel takes files.")
        }
        (200..300, _) => (Refused, Kind::Api, "That is not JSON; check the API URL."),
        (300..400, _) => (
            Refused,
            Kind::Api,
            "Redirects are not followed with the secret key; set the API URL to the final address.",
        ),
        (400, _) if message.contains("exceeds 64KB") => {
            (MetadataTooLarge, Kind::Validation, "Delete some metadata, or store less.")
        }
        (400, _) => (Rejected, Kind::Validation, ""),
        (401, _) => (
            Refused,
            Kind::Authentication,
            "Check the secret key, and that the region or API URL is the key's own.",
        ),
        (402, _) => (
            PlanLimit,
            Kind::PlanLimit,
            "A new conversation needs a larger plan, or the next billing period.",
        ),
        (403, _) if body.code.as_deref() == Some("agent_paused") => {
            (Refused, Kind::Permission, "Resume the agent in Novu.")
        }
        (403, _) => (Refused, Kind::Permission, "Check that the conversation belongs to this agent."),
        (404, _) => {
            (Refused, Kind::NotFound, "Check the ids, and that the secret key is of their environment.")
        }
        (409, _) if message.contains("currently being processed") => (InProgress, Kind::Conflict, ""),
        (409, _) if body.limit.is_some() => {
            (Refused, Kind::PlanLimit, "Remove something, or ask Novu to raise the limit.")
        }
        (409, _) => (Refused, Kind::Conflict, ""),
        (413, _) => (Refused, Kind::Validation, "Shorten the request, or send large files by URL."),
        (422, _) if message.contains("different body") => {
            (Refused, Kind::Conflict, "Use a new idempotency key for a new request.")
        }
        (422, _) if lacks_human_signals(body) => (
            Refused,
            Kind::Validation,
            "This server has no human requests: they came after Novu 3.19.0. Nothing else in the request \
             was applied; send it without them, and ask with a card's buttons.",
        ),
        (422, _) if body.errors.as_ref().is_some_and(|errors| errors.get("general").is_some()) => {
            (Refused, Kind::Validation, "")
        }
        (422, _) if body.errors.is_some() => (Rejected, Kind::Validation, ""),
        (422, _) => {
            (Rejected, Kind::Api, "Check in Novu that the agent is active and its integration is connected.")
        }
        (429, _) => (RateLimited, Kind::RateLimit, "Send fewer requests, or allow more retries."),
        // Release 3.19.0 replays every stored error as 503, and the later server every 5xx as 500.
        (500.., _) if is_replay => (
            PostUnsure,
            Kind::Api,
            "An earlier request with this idempotency key failed, perhaps midway, and Novu replays that for \
             a day without its cause. Another try needs a new key.",
        ),
        (408 | 500.., _) => (ServerFailed, Kind::Api, ""),
        _ => (Refused, Kind::Api, "Check the API URL."),
    }
}

/// Our rules pass no type of signal but these two and `human`.
fn lacks_human_signals(body: &ErrorBody) -> bool {
    let messages = body.errors.as_ref().and_then(|errors| errors["general"]["messages"].as_array());
    let is_of_type =
        |message: &str| message.starts_with("signals.") && message.ends_with(": metadata, trigger");
    messages.into_iter().flatten().filter_map(Value::as_str).any(is_of_type)
}

/// Novu also returns each rejected value, which may be large or private, so it is left out.
fn server_violations(body: &ErrorBody, quote: impl Fn(&str) -> String) -> Vec<Violation> {
    let members = body.errors.iter().filter_map(Value::as_object).flatten();
    let messages = members.flat_map(|(name, error)| {
        error["messages"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(move |message| Some((name, message.as_str()?)))
    });
    let path = |name: &str| if name == "general" { "$".into() } else { format!("$.{}", quote(name)) };
    messages.map(|(name, message)| Violation::new("server", path(name), quote(message))).collect()
}
