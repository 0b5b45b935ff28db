//! Tool approvals, which Novu's human-interaction flag turns into human requests.

use serde_json::Value;

use super::humans::{Names, approve_and_deny, build_card};
use super::{Content, Effects};
use crate::ActivityKind;
use crate::api::ApiError;
use crate::json::Loose;
use crate::world::Approval;

impl Effects<'_> {
    /// Records `request` and posts what goes with it; both arguments are in the reply route's shape.
    /// Returns the message's id where Novu tells it to the caller.
    pub fn request_approval(&mut self, request: &Value, reply: &Value) -> Result<Option<String>, ApiError> {
        let approval_id = request["approvalId"].as_str().unwrap_or_default();
        self.thread.record(ActivityKind::ToolApprovalRequest {
            approval_id: approval_id.to_owned(),
            tool_call_id: request["toolCallId"].string().unwrap_or_default(),
            name: request["name"].string().unwrap_or_default(),
            input: request["input"].given().cloned(),
        });
        let posted = self.post_approval(request, reply);
        self.thread.approvals.retain(|pending| pending.id != approval_id);
        self.thread.approvals.push(Approval {
            id: approval_id.to_owned(),
            name: request["name"].string().unwrap_or_default(),
            message_id: posted.clone().ok().flatten(),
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
            let names = Names {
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
        // Its client draws the approval from an event.
        if platform == "web_chat" {
            return None;
        }
        let name = request["name"].as_str().unwrap_or_default();
        let call =
            request["input"].given().map_or_else(|| name.to_owned(), |input| format!("{name}: {input}"));
        let title = labels["title"].non_blank().unwrap_or("Tool approval required");
        let subtitle = labels["subtitle"].non_blank().unwrap_or(&call);
        let body = body.or(labels["body"].non_blank().filter(|_| platform == "slack"));
        if !self.thread.channel.buttons {
            let lines = [Some(title), Some(subtitle), body, Some("Reply yes to approve or no to deny.")];
            return Some(Content::text(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")));
        }
        let approval_id = request["approvalId"].as_str().unwrap_or_default();
        let buttons = approve_and_deny(labels, |verdict| format!("tool-approval:{verdict}:{approval_id}"));
        Some(Content::card(build_card(title, Some(subtitle), body, buttons)))
    }
}
