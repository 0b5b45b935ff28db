//! The facts, by topic. Each is a function that is named for what it shows.

use std::fmt;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use novu_agents::{Context, HistoryEntry};

use crate::Novu;

/// Lists a topic's facts. One that is left out is reported as dead code.
macro_rules! facts {
    ($($fact:ident),* $(,)?) => {
        pub(super) const FACTS: &[super::Fact] = &[$(super::Fact {
            path: concat!(module_path!(), "::", stringify!($fact)),
            check: |novu| Box::pin($fact(novu)),
        }),*];
    };
}

mod approvals;
mod dashboard_token;
mod history;
mod management;
mod own_turns;
mod sign_in;
mod streams;
mod verbs;
mod web_chat;

pub(crate) fn all() -> impl Iterator<Item = &'static Fact> {
    let topics = [
        // First, since Novu Cloud's token lasts about a minute.
        dashboard_token::FACTS,
        management::FACTS,
        sign_in::FACTS,
        web_chat::FACTS,
        verbs::FACTS,
        own_turns::FACTS,
        approvals::FACTS,
        history::FACTS,
        streams::FACTS,
    ];
    topics.into_iter().flatten()
}

pub(crate) struct Fact {
    path: &'static str,
    pub check: for<'a> fn(&'a Novu) -> LocalBoxFuture<'a, Result<()>>,
}

impl Fact {
    pub fn name(&self) -> &'static str {
        self.path.trim_start_matches(concat!(module_path!(), "::"))
    }
}

/// Why a fact cannot be checked on this server.
#[derive(Debug)]
pub(crate) struct Skipped(pub &'static str);

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

/// The history's rows of one type.
fn rows<'a, Subject>(context: &'a Context<Subject>, type_: &str) -> Vec<&'a HistoryEntry> {
    context.history().iter().filter(|row| row.type_.as_str() == type_).collect()
}

/// What a model is given, as `role: content`.
fn prompt<Subject>(context: &Context<Subject>) -> Vec<String> {
    context.llm_messages().iter().map(|message| format!("{}: {}", message.role, message.content)).collect()
}
