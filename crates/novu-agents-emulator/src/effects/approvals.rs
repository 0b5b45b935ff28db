//! Tool approvals, which Novu's human-interaction flag turns into human requests.

use serde_json::{Value, json};

use super::humans::{RequestIds, build_card};
use super::{Content, Effects};
use crate::api_error::ApiError;
use crate::json::LooseJson;
use crate::snapshot::ActivityKind;
use crate::world::Approval;

const SUMMARY_CHARS: usize = 80;

impl Effects<'_> {
    /// Records `request` and posts what goes with it; both arguments are in the reply route's shape.
    /// Returns the message's id where Novu tells it to the caller.
    pub fn request_approval(&mut self, request: &Value, reply: &Value) -> Result<Option<String>, ApiError> {
        let approval_id = request["approvalId"].as_str().unwrap_or_default();
        let position = self.thread.conversation.history.len();
        self.thread.record(ActivityKind::ToolApprovalRequest {
            approval_id: approval_id.to_owned(),
            tool_call_id: request["toolCallId"].string().unwrap_or_default(),
            name: request["name"].string().unwrap_or_default(),
            input: request["input"].given().cloned(),
        });
        let posted = self.post_approval(request, reply);
        self.thread.close_approval(approval_id);
        self.thread.approvals.push(Approval {
            id: approval_id.to_owned(),
            name: request["name"].string().unwrap_or_default(),
            position,
            message_id: posted.clone().ok().flatten(),
            is_pending: true,
        });
        Ok(posted?.filter(|_| !self.switches.human_interactions))
    }

    fn post_approval(&mut self, request: &Value, reply: &Value) -> Result<Option<String>, ApiError> {
        let approval_id = request["approvalId"].as_str().unwrap_or_default();
        let labels = &reply["toolApprovalCard"];
        let own_content = || Some(Content::from_wire(reply, reply["files"].items()));
        if self.switches.human_interactions {
            let content = match reply["card"].given() {
                Some(_) => own_content(),
                None => self.built_in_card(request, labels, reply["markdown"].as_str()),
            };
            let names = RequestIds {
                request_id: approval_id,
                interaction_id: format!("hi_{approval_id}"),
                action_key: approval_id,
            };
            return self.open_interaction(names, "approve", request, content);
        }
        let content = match (reply.given(), labels.given()) {
            (None, _) => None,
            (_, Some(labels)) => self.built_in_card(request, labels, None),
            (_, None) => own_content(),
        };
        content.map(|content| self.post(content.into())).transpose()
    }

    fn built_in_card(&self, request: &Value, labels: &Value, body: Option<&str>) -> Option<Content<'static>> {
        let platform = self.thread.conversation.platform.as_str();
        // On the later server, its client draws the approval from an event.
        if platform == "web_chat" && !self.switches.is_3_19() {
            return None;
        }
        let name = request["name"].as_str().unwrap_or_default();
        let call = summarise_input(&request["input"])
            .map_or_else(|| name.to_owned(), |input| format!("{name}: {input}"));
        let title = labels["title"].non_blank().unwrap_or("Tool approval required");
        let subtitle = labels["subtitle"].non_blank().unwrap_or(&call);
        let body = body.or(labels["body"].non_blank().filter(|_| platform == "slack"));
        if !self.thread.channel.buttons {
            let lines = [Some(title), Some(subtitle), body, Some("Reply yes to approve or no to deny.")];
            return Some(Content::text(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")));
        }
        let approval_id = request["approvalId"].as_str().unwrap_or_default();
        let button = |verdict: &str, label: &str, style: &str| {
            let label = labels[format!("{verdict}Label")].non_blank().unwrap_or(label);
            json!({"type": "button", "id": format!("tool-approval:{verdict}:{approval_id}"), "label": label, "style": style})
        };
        let buttons = vec![button("deny", "Deny", "default"), button("approve", "Approve", "primary")];
        Some(Content::card(build_card(title, Some(subtitle), body, buttons)))
    }
}

/// Novu shows only the first value of a tool's input.
pub(super) fn summarise_input(input: &Value) -> Option<String> {
    let first = input.as_object()?.values().next()?;
    let text = first.string().unwrap_or_else(|| first.to_string());
    match text.chars().count() {
        0 => None,
        1..=SUMMARY_CHARS => Some(text),
        _ => Some(text.chars().take(SUMMARY_CHARS - 3).chain("...".chars()).collect()),
    }
}
