//! Runs and their plan cards. They act on the whole conversation, whichever turn began the card.

use serde_json::{Value, json};

use super::Effects;
use super::approvals::summarise_input;
use crate::json::{LooseJson, without_nulls};
use crate::snapshot::{ActivityKind, Plan, PlanStatus, PlanStep};

const RUN_ERROR_NOTICE: &str = "The agent could not finish that. Please try again.";

impl Effects<'_> {
    pub fn start_run(&mut self, run_id: &str) {
        self.record_once(run_id, "start", ActivityKind::RunStart { run_id: run_id.to_owned() });
    }

    pub fn finish_run(&mut self, run_id: &str, outcome: Option<String>) {
        let is_paused = outcome.as_deref() == Some("paused");
        self.record_once(run_id, "finish", ActivityKind::RunFinish { run_id: run_id.to_owned(), outcome });
        if !is_paused {
            self.close_run(PlanStatus::Finished);
        }
    }

    /// A replay is recorded once, but posts its notice again.
    pub fn fail_run(&mut self, run_id: &str, message: Option<String>, code: Option<String>) {
        let is_silent = code.as_deref() == Some("session_expired");
        self.record_once(
            run_id,
            "error",
            ActivityKind::RunError { run_id: run_id.to_owned(), message, code },
        );
        if is_silent || self.check_agent_active().and_then(|()| self.post_notice(RUN_ERROR_NOTICE)).is_ok() {
            self.close_run(PlanStatus::Failed);
        } else {
            self.thread.note_dropped("run-error: its notice could not be posted");
        }
    }

    /// Adds a step to the running plan card, or gives a step its input.
    pub fn show_tool(&mut self, event: &Value, input: Option<&Value>) {
        let (Some(id), Some(name)) = (event["toolUseId"].non_empty(), event["toolName"].non_empty()) else {
            return self.thread.note_dropped("tool event: it has no toolUseId or toolName");
        };
        self.add_tool_row(id, name, input);
        if !self.thread.channel.plans {
            return;
        }
        let plan = &mut self.thread.conversation.plan;
        if plan.take_if(|plan| plan.status != PlanStatus::Running).is_some() {
            self.thread.plan_steps.clear();
        }
        let Plan { steps, .. } = plan.get_or_insert_default();
        let position = *self.thread.plan_steps.entry(id.to_owned()).or_insert_with(|| {
            steps.push(PlanStep { tool_call_id: id.to_owned(), name: name.to_owned(), input: None });
            steps.len() - 1
        });
        if input.is_some() {
            steps[position].input = input.cloned();
        }
    }

    /// With a plan card, a call's input goes into the row of its start. Without one it takes another.
    fn add_tool_row(&mut self, id: &str, name: &str, input: Option<&Value>) {
        let details = input.and_then(summarise_input);
        let payload = without_nulls(
            json!({"toolUseId": id, "toolName": name, "status": "in_progress", "details": details}),
        );
        match self.thread.raw_rows.tool_use(id).filter(|_| self.thread.channel.plans && input.is_some()) {
            Some(earlier) => *earlier = payload,
            None => {
                let data = json!({"type": "tool-use", "payload": payload});
                self.thread.raw_rows.add_signal(format!("Tool: {name} (in_progress)"), data);
            }
        }
    }

    /// Release 3.19 keeps no record of runs.
    fn record_once(&mut self, run_id: &str, moment: &str, kind: ActivityKind) {
        if !self.switches.is_3_19()
            && self.ledger.claim(&format!("run_{run_id}_{moment}"), &self.thread.conversation.id)
        {
            self.thread.record(kind);
        }
    }

    fn close_run(&mut self, status: PlanStatus) {
        if let Some(plan) = &mut self.thread.conversation.plan
            && plan.status == PlanStatus::Running
        {
            plan.status = status;
        }
        self.stop_typing();
    }
}
