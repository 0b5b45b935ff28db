//! Takes a bridge's notes on a turn. They are one request, which breaks off if the agent dies.

use std::sync::Arc;
use std::time::SystemTime;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use futures_util::{StreamExt, TryStreamExt};
use novu_agents_protocol::playground::{Line, Note};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::handler::{Playground, Report};
use super::views::secrets::hide_in;
use super::views::turns::{LOST, answers_elsewhere};
use crate::state::Shared;

const LINE_BYTES: usize = 1024 * 1024;

pub(super) async fn take(
    State(Playground { shared, on_failure, .. }): State<Playground>,
    Path((instance, first_id)): Path<(String, u64)>,
    body: Body,
) -> StatusCode {
    // A store may keep a delivery from an earlier run of the command.
    if !shared
        .peek()
        .dispatcher
        .playground_url
        .as_ref()
        .is_some_and(|url| url.ends_with(&format!("/{instance}")))
    {
        return StatusCode::NOT_FOUND;
    }
    let bytes = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other));
    let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LINE_BYTES));
    let mut turn = Followed { shared, on_failure, first_id, id: None, has_failed: false, has_ended: false };
    while let Some(Ok(text)) = lines.next().await {
        // A newer bridge may have kinds of note that this playground lacks.
        if let Ok(line) = serde_json::from_str(&text) {
            turn.add(line, text.len());
        }
    }
    StatusCode::NO_CONTENT
}

struct Followed {
    shared: Arc<Shared>,
    on_failure: Option<Report>,
    first_id: u64,
    /// The delivery or redelivery that the notes are about, which their first decides.
    id: Option<u64>,
    has_failed: bool,
    has_ended: bool,
}

impl Followed {
    fn add(&mut self, line: Line, bytes: usize) {
        let problem = match &line.note {
            Note::Start { answers_at: Some(url), .. } => Some(answers_elsewhere(url)),
            Note::Failure { handler, message, traceback } => {
                Some(format!("{handler} failed.\n{}", traceback.as_ref().unwrap_or(message)))
            }
            Note::End { error, .. } if !self.has_failed => error.clone(),
            _ => None,
        };
        self.has_failed |= matches!(line.note, Note::Failure { .. });
        self.has_ended = matches!(line.note, Note::End { .. });
        {
            let log = &mut self.shared.lock().dispatcher.log;
            self.id = self.id.or_else(|| log.subject_of(self.first_id, &line.note));
            if let Some(id) = self.id {
                log.add_note(id, line, bytes);
            }
        }
        if let Some(problem) = problem {
            self.print(&problem);
        }
    }

    fn print(&self, problem: &str) {
        let state = self.shared.peek();
        let turn = self.id.and_then(|id| state.dispatcher.log.summary(id));
        let text = turn.map(|turn| format!("[{} {}] {problem}", turn.agent_id, turn.conversation_id));
        drop(state);
        if let Some((print, text)) = self.on_failure.as_ref().zip(text) {
            print(&hide_in(&text, &self.shared));
        }
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        let Some(id) = self.id else { return };
        if let Some(trace) = self.shared.lock().dispatcher.log.trace_mut(id) {
            trace.is_followed = false;
            trace.lost_at = (!self.has_ended).then(SystemTime::now);
        }
        if !self.has_ended {
            self.print(LOST);
        }
    }
}
