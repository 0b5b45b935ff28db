//! Deliveries to the bridge and requests from it, in the order in which they began.

use std::time::SystemTime;

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use super::brief::brief;
use super::secrets::{hide, hide_in};
use crate::bridge::{DeliveryRecord, DeliveryStatus};
use crate::error::ControlError;
use crate::json::{LooseJson, iso, without_nulls};
use crate::playground::handler::{ControlResult, Playground};
use crate::playground::update::ViewUpdate;
use crate::request_log::RecordedRequest;
use crate::state::{self, Shared};
use crate::trace::{Subject, Trace};
use crate::world::Thread;

impl Subject {
    fn of(body: &[u8]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let events: Vec<_> = body["events"].items().iter().map(|envelope| &envelope["event"]).collect();
        let members = body.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str));
        let members =
            members.filter(|name| !matches!(*name, "events" | "conversationId" | "integrationIdentifier"));
        let parts: Vec<_> = events.iter().filter_map(|event| event["type"].as_str()).chain(members).collect();
        let mut contents = events.iter().copied().chain([&body["reply"], &body["edit"]["content"]]);
        let conversation_id =
            body["conversationId"].as_str().or(body["events"][0]["conversationId"].as_str());
        Self {
            conversation_id: brief(conversation_id.unwrap_or_default()).to_ascii_lowercase(),
            has_files: contents.any(|content| !content["files"].items().is_empty()),
            parts: brief(&parts.join(", ")),
        }
    }
}

/// A request, and how it ended.
pub(in crate::playground) struct Exchange<'a> {
    pub subject: &'a Subject,
    number: usize,
    request: &'a RecordedRequest,
    bytes: &'a [u8],
    trace: &'a Trace,
}

/// JSON where it is that, else text, and null for nothing.
fn readable(bytes: &[u8]) -> Value {
    let text = || json!((!bytes.is_empty()).then(|| String::from_utf8_lossy(bytes)));
    serde_json::from_slice(bytes).unwrap_or_else(|_| text())
}

impl Exchange<'_> {
    pub fn body(&self) -> Value {
        readable(self.bytes)
    }

    pub fn response(&self) -> Value {
        self.trace.completion.get().map_or(Value::Null, |completion| readable(completion.response.as_bytes()))
    }

    fn row(&self) -> Value {
        let (RecordedRequest { method, path, status, fault, .. }, completion) =
            (self.request, self.trace.completion.get());
        let (outcome, tone) = match (status, completion) {
            (Some(status), _) => (status.to_string(), if *status < 400 { "good" } else { "bad" }),
            (None, Some(_)) => ("no response".to_owned(), "bad"),
            (None, None) => ("waiting".to_owned(), "busy"),
        };
        let refusal =
            status.filter(|status| *status >= 400).and_then(|status| refusal(status, &self.response()));
        let fault = fault
            .map(|fault| format!("Injected fault: {}.", json!(fault)["type"].as_str().unwrap_or_default()));
        json!({
            "direction": "request",
            "title": format!("{method} {}", path.strip_prefix("/v1/agents").filter(|rest| rest.starts_with('/')).unwrap_or(path)),
            "summary": self.subject.parts,
            "outcome": outcome,
            "tone": tone,
            "milliseconds": completion.map(|completion| completion.took.as_millis() as u64),
            "problem": fault.into_iter().chain(refusal).collect::<Vec<_>>().join(" "),
        })
    }
}

fn refusal(status: u16, response: &Value) -> Option<String> {
    // A validation error keeps its reasons apart from its message.
    let reasons = response["errors"]["general"]["messages"].items().iter().filter_map(Value::as_str);
    let message = response["message"].as_str().into_iter().chain(reasons).collect::<Vec<_>>().join(". ");
    match status {
        401 => Some(format!("{message}. Send the NOVU_SECRET_KEY that `novu-agents dev` printed.")),
        _ => (!message.is_empty()).then_some(message),
    }
}

/// Oldest first.
pub(in crate::playground) fn requests(state: &state::State) -> impl DoubleEndedIterator<Item = Exchange<'_>> {
    state.log.numbered().filter_map(|(number, request, bytes)| {
        let trace = request.trace.as_deref()?;
        Some(Exchange {
            subject: trace.subject.get_or_init(|| Subject::of(bytes)),
            number,
            request,
            bytes,
            trace,
        })
    })
}

fn delivery_row(record: &DeliveryRecord) -> Value {
    let status = record.attempts.last().and_then(|attempt| attempt.status).map(|status| status.to_string());
    let (outcome, tone) = match record.status {
        DeliveryStatus::Sending => ("sending".to_owned(), "busy"),
        DeliveryStatus::Acknowledged => (status.unwrap_or("played".to_owned()), "good"),
        DeliveryStatus::Failed => (status.unwrap_or("failed".to_owned()), "bad"),
    };
    let turn = match (&record.outcome, record.repeats) {
        _ if record.status != DeliveryStatus::Acknowledged => None,
        (_, Some(_)) => Some("redelivery".to_owned()),
        (outcome, None) => Some(format!("turn {}", outcome.as_deref().unwrap_or("running"))),
    };
    let attempts = (record.attempts.len() > 1).then(|| format!("{} attempts", record.attempts.len()));
    let crash = (record.outcome.as_deref() == Some("error"))
        .then(|| "The turn failed. Your agent's log has the error.".to_owned());
    json!({
        "direction": "delivery",
        "title": record.event,
        "summary": turn.into_iter().chain(attempts).collect::<Vec<_>>().join(", "),
        "outcome": outcome,
        "tone": tone,
        "milliseconds": record.attempts.iter().map(|attempt| attempt.duration_ms).reduce(u64::saturating_add),
        "problem": record.failure.as_ref().map(ToString::to_string).or(crash),
    })
}

enum Entry<'a> {
    Delivery(&'a DeliveryRecord),
    Request(Exchange<'a>),
}

fn key((_, entry): &(SystemTime, Entry)) -> String {
    match entry {
        Entry::Delivery(record) => format!("delivery-{}", record.id),
        Entry::Request(exchange) => format!("request-{}", exchange.number),
    }
}

/// A request that names no known conversation shows in each, or its refusal would show nowhere.
pub(super) fn list(update: &mut ViewUpdate, shared: &Shared, state: &state::State, thread: &Thread) {
    let id = &thread.conversation.id;
    let deliveries = state.dispatcher.log.timed().filter(|(_, record)| record.conversation_id == *id);
    let requests = requests(state).filter(|request| {
        request.subject.conversation_id == *id
            || !state.world.threads.contains_key(&request.subject.conversation_id)
    });
    let mut entries: Vec<_> = deliveries.map(|(at, record)| (at, Entry::Delivery(record))).collect();
    entries.extend(requests.map(|request| (request.trace.arrived, Entry::Request(request))));
    entries.sort_by_key(|(at, _)| *at);
    let item = |timed: &(SystemTime, Entry)| {
        let mut row = match &timed.1 {
            Entry::Delivery(record) => delivery_row(record),
            Entry::Request(exchange) => exchange.row(),
        };
        (row["at"], row["path"]) = (iso(timed.0).into(), format!("traffic/{}", key(timed)).into());
        row
    };
    let finish = |mut row: Value| {
        for name in ["title", "summary", "problem"] {
            row[name] = brief(&hide_in(row[name].as_str().unwrap_or_default(), shared)).into();
        }
        row
    };
    update.list("entries", &entries, key, item, finish);
}

pub(in crate::playground) async fn detail(
    State(Playground { shared, .. }): State<Playground>,
    Path(key): Path<String>,
) -> ControlResult {
    let state = shared.peek();
    let sections = match key.split_once('-') {
        Some(("delivery", id)) => id
            .parse()
            .ok()
            .and_then(|id| state.dispatcher.log.get(id))
            .map(|record| json!({"Payload": record.payload, "Attempts": record.attempts})),
        Some(("request", number)) => {
            let number = number.parse().ok();
            requests(&state).rfind(|exchange| Some(exchange.number) == number).map(|exchange| {
                let RecordedRequest { method, path, idempotency_key, user_agent, fault, .. } = exchange.request;
                let head = json!({
                    "method": method, "path": path, "idempotencyKey": idempotency_key, "userAgent": user_agent, "fault": fault,
                });
                without_nulls(json!({"Response": exchange.response(), "Body": exchange.body(), "Request": without_nulls(head)}))
            })
        }
        _ => None,
    };
    let sections = sections.ok_or_else(|| ControlError::new(404, "the emulator no longer has this entry"))?;
    Ok(Json(hide(sections, &shared)))
}
