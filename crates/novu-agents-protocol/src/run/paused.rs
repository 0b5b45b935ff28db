//! A run that waits for the user. It is kept in the conversation's metadata, so that it outlasts the
//! process with no store, and its names are a format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::message::{NoResult, json_bytes};
use super::record::Record;
use crate::delivery::{Approvals, BridgePayload};
use crate::limits::METADATA_BYTES;

/// Where in the metadata.
pub const PAUSED_KEY: &str = "novu-agents:run";
const FORMAT_VERSION: u32 = 1;
/// Half of the metadata stays for the agent's own use.
const MOST_BYTES: usize = METADATA_BYTES / 2;
/// For the key and the members beside the record.
const ENVELOPE_BYTES: usize = 256;

/// Something that a run needs from the user.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Interrupt {
    id: String,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<String>,
    /// The user has seen it by the time that this is kept.
    #[serde(skip_serializing)]
    message: Option<String>,
}

impl Interrupt {
    /// The call, if the answer is yes or no.
    pub(super) fn call_to_approve(&self) -> Option<&str> {
        self.tool_call_id.as_deref().filter(|_| self.reason != "input_required")
    }

    /// Its id and its words, if the user's next message is the answer.
    pub(super) fn question(&self) -> Option<(&str, &str)> {
        let words = self.message.as_deref().unwrap_or("I need your answer before I can go on.");
        self.call_to_approve().is_none().then_some((&self.id, words))
    }
}

/// How the user answered an interrupt.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// The call may run.
    Approved,
    /// It may not.
    Denied,
    /// They wrote again instead of deciding.
    Cancelled,
    /// Their reply to a question.
    Text(String),
}

/// An interrupt and its answer.
#[derive(Clone, Debug)]
pub struct Resume {
    interrupt: Interrupt,
    /// The answer.
    pub answer: Answer,
}

impl Resume {
    /// The call that waits for it.
    pub fn call_id(&self) -> Option<&str> {
        self.interrupt.tool_call_id.as_deref()
    }

    /// What is known of the call while it has no result, given whether a run has been let loose on it.
    pub fn no_result(&self, may_have_run: bool) -> NoResult {
        match self.answer {
            Answer::Denied => NoResult::Denied,
            Answer::Cancelled => NoResult::Undecided,
            Answer::Approved if !may_have_run => NoResult::Approved,
            Answer::Approved | Answer::Text(_) => NoResult::Unknown,
        }
    }

    /// Its entry in a run's `resume`.
    pub fn entry(&self) -> Value {
        let id = &self.interrupt.id;
        let payload = match &self.answer {
            Answer::Cancelled => return json!({ "interruptId": id, "status": "cancelled" }),
            Answer::Text(text) => json!(text),
            decision => json!({ "approved": *decision == Answer::Approved }),
        };
        json!({ "interruptId": id, "status": "resolved", "payload": payload })
    }
}

/// The last run that ended with interrupts.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    version: u32,
    interrupts: Vec<Interrupt>,
    /// Its turn's record, with as much as fits.
    pub record: Record,
    /// The calls that were approved may have run, so they are never handed to a run again.
    pub is_resumed: bool,
}

impl Paused {
    /// One that fits beside the rest of this metadata.
    pub fn new(interrupts: &[Interrupt], record: Record, metadata: &Map<String, Value>) -> Self {
        let taken = json_bytes(metadata).saturating_sub(metadata.get(PAUSED_KEY).map_or(0, json_bytes));
        let room = MOST_BYTES.min(METADATA_BYTES.saturating_sub(taken));
        let record = record.within(room.saturating_sub(json_bytes(&interrupts) + ENVELOPE_BYTES));
        Self { version: FORMAT_VERSION, interrupts: interrupts.into(), record, is_resumed: false }
    }

    /// Reads one. A newer release's is not guessed at.
    pub fn read(json: &Value) -> Option<Self> {
        Self::deserialize(json).ok().filter(|paused| paused.version == FORMAT_VERSION)
    }

    /// The one in a delivery's metadata.
    pub fn of(payload: &BridgePayload) -> Option<Self> {
        Self::read(payload.conversation.metadata.get(PAUSED_KEY)?)
    }

    /// The calls that it waits to have approved.
    pub fn calls_to_approve(&self) -> impl Iterator<Item = &str> {
        self.interrupts.iter().filter_map(Interrupt::call_to_approve)
    }

    /// The answers with which this delivery resumes the run, or none if it does not.
    ///
    /// A message answers a question and cancels every approval. A click resumes the run if it is the last
    /// decision, and then cancels any question.
    pub fn resume(&self, payload: &BridgePayload, approvals: &Approvals) -> Vec<Resume> {
        let message = payload.new_message();
        let ids = Vec::from_iter(self.calls_to_approve());
        let mut decisions = match message {
            _ if self.is_resumed => return Vec::new(),
            Some(_) => Vec::new(),
            None => match approvals.completed_by(payload, &ids, &self.record.at) {
                Some(decisions) => decisions,
                None => return Vec::new(),
            },
        }
        .into_iter();
        let resume = |interrupt: &Interrupt| {
            let answer = match interrupt.call_to_approve() {
                Some(_) => {
                    decisions.next().flatten().map(|yes| if yes { Answer::Approved } else { Answer::Denied })
                }
                None => message.map(|message| Answer::Text(message.text.clone())),
            };
            Resume { interrupt: interrupt.clone(), answer: answer.unwrap_or(Answer::Cancelled) }
        };
        self.interrupts.iter().map(resume).collect()
    }
}
