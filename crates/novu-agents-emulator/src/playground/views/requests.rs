//! The agent's requests, and how each ended.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::entry::{Entry, Tone};
use crate::json::{LooseJson, without_nulls};
use crate::request_log::RecordedRequest;
use crate::state::State;
use crate::trace::{Completion, Subject, Trace};

pub(in crate::playground) struct Exchange<'a> {
    pub subject: &'a Subject,
    pub(super) number: usize,
    pub(super) trace: &'a Trace,
    request: &'a RecordedRequest,
    bytes: &'a [u8],
}

/// Oldest first.
pub(in crate::playground) fn requests(state: &State) -> impl DoubleEndedIterator<Item = Exchange<'_>> {
    state.log.numbered().filter_map(|(number, request, bytes)| {
        let trace = request.trace.as_deref()?;
        Some(Exchange { subject: trace.subject.get()?, number, request, bytes, trace })
    })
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
        let response = self.trace.completion.get().and_then(|completion| completion.response.as_ref());
        response.map_or(Value::Null, |text| readable(text.as_bytes()))
    }

    pub(super) fn arrived(&self) -> SystemTime {
        self.trace.arrived
    }

    pub(super) fn has_succeeded(&self) -> bool {
        self.request.status.is_some_and(|status| status < 400)
    }

    /// What Novu left undone, in sentences.
    pub(super) fn drops(&self) -> impl Iterator<Item = String> {
        self.trace
            .dropped
            .get()
            .into_iter()
            .flatten()
            .map(|reason| format!("Novu dropped this, and did not say so. {reason}"))
    }

    pub(super) fn entry(&self) -> Entry {
        let (RecordedRequest { method, path, status, .. }, completion) =
            (self.request, self.trace.completion.get());
        let mut problems = Vec::from_iter(self.fault());
        let (outcome, tone) = match (status, completion) {
            (status, Some(Completion { response: None, .. })) => {
                problems.push(match status {
                    Some(status) => {
                        format!("The agent gave up waiting. Novu went on, and ended with {status}.")
                    }
                    None => "The agent gave up waiting.".to_owned(),
                });
                ("no response".to_owned(), Tone::Bad)
            }
            (Some(status @ 400..), _) => {
                problems.extend(refusal(*status, &self.response()));
                (status.to_string(), Tone::Bad)
            }
            (Some(status), _) if self.trace.dropped.get().is_some() => {
                (format!("{status}, dropped"), Tone::Warning)
            }
            (Some(status), _) => (status.to_string(), Tone::Good),
            (None, Some(_)) => ("no response".to_owned(), Tone::Bad),
            (None, None) => ("waiting".to_owned(), Tone::Busy),
        };
        problems.extend(self.drops());
        problems.extend(
            self.subject
                .rounded
                .map(|integer| format!("Novu rounds the integer {integer}. Send it as a string to keep it.")),
        );
        let route = path.strip_prefix("/v1/agents").filter(|rest| rest.starts_with('/')).unwrap_or(path);
        let key = format!("request-{}", self.number);
        let entry = Entry::new("request", key.clone(), self.arrived(), format!("{method} {route}"));
        let entry = Entry {
            summary: self.subject.parts.clone(),
            problems,
            path: Some(format!("traffic/{key}")),
            ..entry
        };
        entry.ending(outcome, tone).taking(completion.map(|completion| completion.took))
    }

    fn fault(&self) -> Option<String> {
        let fault = self.request.fault?;
        let name = json!(fault)["type"].string().unwrap_or_default();
        Some(if self.subject.meets(fault) || self.subject.conversation_id.is_empty() {
            format!("Injected fault: {name}.")
        } else {
            format!("It used up the fault {name}, which strikes only a post.")
        })
    }

    pub(super) fn sections(&self) -> Value {
        let RecordedRequest { method, path, idempotency_key, user_agent, fault, .. } = self.request;
        let head = json!({
            "method": method, "path": path, "idempotencyKey": idempotency_key, "userAgent": user_agent, "fault": fault,
        });
        without_nulls(
            json!({"Response": self.response(), "Body": self.body(), "Request": without_nulls(head)}),
        )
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
