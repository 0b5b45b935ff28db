//! Pairs requests with their answers by sequence, since models reuse ids from one turn to the next.

use std::collections::BTreeMap;

use serde_json::Value;

use super::sets::ChatPartState;

/// What a request and its answer have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Tool(String),
    Approval(String),
    McpConnection(String),
}

#[derive(Clone)]
pub(super) struct Answer {
    pub state: ChatPartState,
    /// A tool's output, or the message of an MCP result.
    pub detail: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Request {
    /// It has a part of its own, which shows the answer.
    Shown,
    /// A tool call that is known from its approval.
    Implied,
}

/// Everything about one subject, by sequence.
#[derive(Default)]
pub(super) struct Exchange {
    pub requests: BTreeMap<u64, Request>,
    pub answers: BTreeMap<u64, Answer>,
}

impl Exchange {
    /// The last of the answers that follow a request, before the subject is raised anew.
    pub fn answer(&self, request: u64) -> Option<&Answer> {
        let (&first, _) = self.answers.range(request..).next()?;
        let end = self.requests.range(first..).next().map_or(u64::MAX, |(&next, _)| next);
        self.answers.range(first..end).next_back().map(|(_, answer)| answer)
    }

    /// The first of them. Release 3.19.0 stores every click on an approval, and only the first counts.
    pub fn first_answer(&self, request: u64) -> Option<&Answer> {
        self.answers.range(request..).next().map(|(_, answer)| answer)
    }

    /// An answer that was stored ahead of the subject's first request.
    pub fn early_answer(&self, request: u64) -> Option<&Answer> {
        let is_first = self.requests.range(..request).next().is_none();
        self.answers.range(..request).next_back().filter(|_| is_first).map(|(_, answer)| answer)
    }

    /// Whether a request that shares this one's answer has a part to show it in.
    pub fn is_shown(&self, request: u64) -> bool {
        self.between_answers(request, request).any(|(_, request)| *request == Request::Shown)
    }

    /// The requests whose answer an event at `sequence` may have changed.
    pub fn affected_by(&self, sequence: u64) -> Vec<u64> {
        let next = self.requests.range(sequence + 1..).next();
        if next.is_none() && self.answers.range(sequence..).next().is_none() {
            return Vec::new();
        }
        let previous = self.requests.range(..sequence).next_back().map_or(sequence, |(&at, _)| at);
        self.between_answers(previous, sequence).chain(next).map(|(&at, _)| at).collect()
    }

    /// The requests from the last answer before `first` to the first answer after `last`.
    fn between_answers(&self, first: u64, last: u64) -> impl Iterator<Item = (&u64, &Request)> {
        let start = self.answers.range(..first).next_back().map_or(0, |(&at, _)| at);
        let end = self.answers.range(last + 1..).next().map_or(u64::MAX, |(&at, _)| at);
        self.requests.range(start..end)
    }
}
