//! Which actions of a reply request go together.

use serde_json::Value;

use super::{elements, signals, text};
use crate::rules::report::{Path, Report, listed};
use crate::rules::shape::{Object, find};
use crate::text::is_database_id;

const ACTIONS: [&str; 10] = [
    "reply",
    "edit",
    "typing",
    "signals",
    "toolResults",
    "toolApprovalRequest",
    "addReactions",
    "deleteMessages",
    "resolve",
    "error",
];

pub(crate) fn reply_request(request: &mut Object, path: &Path, report: &mut Report) {
    conversation_ref(request, path, report);
    combination(request, path, report);
    approval_card(request, path, report);
    if let Some(approval) = request.get("toolApprovalRequest") {
        action_ids(approval, &path.member("toolApprovalRequest"), report);
    }
    signals::metadata_size(elements(request.get("signals")), &path.member("signals"), report);
}

pub(crate) fn conversation_ref(object: &mut Object, path: &Path, report: &mut Report) {
    if text(object, "conversationId").is_some_and(|id| !id.is_empty() && !is_database_id(id)) {
        let message = "must be 24 hexadecimal digits; use the conversation's id, not its `conv_…` identifier";
        report.add("conversation-id-format", &path.member("conversationId"), message);
    }
}

fn combination(request: &Object, path: &Path, report: &mut Report) {
    let has = |action: &str| match find(request, action) {
        None => false,
        Some(Value::Array(elements)) => !elements.is_empty(),
        Some(value) => action != "error" || value != false,
    };
    let present_besides = |allowed: &[&str]| -> Vec<&str> {
        ACTIONS.into_iter().filter(|action| !allowed.contains(action) && has(action)).collect()
    };
    if !ACTIONS.into_iter().any(has) {
        report.add("no-action", path, format!("does nothing; add {}", listed(&ACTIONS, "or")));
    }
    if has("error")
        && let others @ [_, ..] = &present_besides(&["error"])[..]
    {
        let message = format!("must be the only action; send {} in another request", listed(others, "and"));
        report.add("error-exclusive", &path.member("error"), message);
    }
    if has("edit") && has("reply") {
        let message = "cannot go with `reply`; send the edit and the reply as two requests";
        report.add("reply-edit-exclusive", &path.member("edit"), message);
    }
    if has("edit")
        && let others @ [_, ..] = &present_besides(&["edit", "typing", "reply", "error"])[..]
    {
        let message = format!("goes only with `typing`; send {} in another request", listed(others, "and"));
        report.add("edit-exclusive", &path.member("edit"), message);
    }
}

fn action_ids(approval: &Value, path: &Path, report: &mut Report) {
    for (given, missing) in [("approveActionId", "denyActionId"), ("denyActionId", "approveActionId")] {
        if !approval[given].is_null() && approval[missing].is_null() {
            let message = format!("is missing, and Novu drops `{given}` without it; give both or neither");
            report.add("required", &path.member(missing), message);
        }
    }
}

fn approval_card(request: &Object, path: &Path, report: &mut Report) {
    const RULE: &str = "approval-card-needs-request";
    let has_card = |content: &Value| !content["toolApprovalCard"].is_null();
    if request.get("reply").is_some_and(has_card) && !request.contains_key("toolApprovalRequest") {
        let message = "has nothing to approve; add `toolApprovalRequest` to the request";
        report.add(RULE, &path.member("reply").member("toolApprovalCard"), message);
    }
    if request.get("edit").is_some_and(|edit| has_card(&edit["content"])) {
        let message = "would blank the message, as an edit has nothing to approve; use `markdown` or `card`";
        report.add(RULE, &path.member("edit").member("content").member("toolApprovalCard"), message);
    }
}
