//! Tells the playground of a run's tool calls. Novu is told only their names.

use novu_agents_protocol::run::{Call, Change};

use super::Relay;
use crate::ToolResult;

impl Relay {
    pub(super) fn note(&self, change: Option<&Change>) {
        let Some(playground) = self.turn.outbox().playground() else { return };
        match change {
            Some(Change::CallStarted(call)) => playground.tool_call(call, false),
            Some(Change::CallEnded { call, result, has_failed }) => {
                let mut ended = ToolResult::new(&call.id).with_tool_name(&call.name);
                if let Some(result) = result {
                    let whole =
                        self.turn.runs().run(self.index).transcript.call(&call.id).map(Call::to_tool_call);
                    playground.tool_call(whole.as_ref().unwrap_or(call), false);
                    ended.output = Some(result.text().into());
                }
                playground.tool_result(&ended, *has_failed);
            }
            Some(Change::Text(_)) | None => {}
        }
    }

    /// At the run's end, for the calls that wait for approval or were cut off.
    pub(super) fn note_open_calls(&self) {
        let Some(playground) = self.turn.outbox().playground() else { return };
        let mut runs = self.turn.runs();
        let transcript = &runs.run(self.index).transcript;
        for call in transcript.open_calls() {
            playground
                .tool_call(&call.to_tool_call(), transcript.calls_to_approve().any(|asked| asked == call));
        }
    }
}
