//! The reply route's field rules, which fail with 422 before anything is done.

use novu_agents_protocol::limits::{FILES_PER_MESSAGE, HUMAN_OPTIONS, HUMAN_TTL_SECONDS};
use serde_json::Value;

use super::fields::{Field, Problems};
use crate::api_error::ApiError;
use crate::effects::{is_human_kind, recipients};
use crate::json::LooseJson;
use crate::release::Release;
use crate::text::{is_metadata_key, is_space};

const INLINE_DATA_CHARS: usize = 7_000_000;

pub(super) fn check(body: &Value, release: Release) -> Result<(), ApiError> {
    let (mut problems, body) = (Problems::default(), Field::new("", body));
    problems.ids(&body, &["conversationId", "integrationIdentifier"]);
    problems.optional_object(&body.member("reply"), content);
    problems.optional_object(&body.member("edit"), |problems, edit| {
        problems.ids(edit, &["messageId"]);
        problems.object(&edit.member("content"), content);
    });
    problems.optional_object(&body.member("resolve"), |problems, resolve| {
        problems.optional_strings(resolve, &["summary"]);
    });
    problems.optional_objects(&body.member("signals"), |problems, field| signal(problems, field, release));
    problems.optional_objects(&body.member("toolResults"), |problems, result| {
        problems.ids(result, &["toolCallId"]);
        problems.optional_strings(result, &["toolName", "preview"]);
    });
    problems.optional_object(&body.member("toolApprovalRequest"), |problems, request| {
        approval_request(problems, request, release)
    });
    problems.optional_objects(&body.member("addReactions"), |problems, reaction| {
        problems.ids(reaction, &["messageId", "emojiName"]);
    });
    problems.optional_objects(&body.member("deleteMessages"), |problems, message| {
        problems.ids(message, &["messageId"]);
    });
    problems.optional(
        &body.member("typing"),
        is_typing,
        "must be \"stop\" or an object with an optional status",
    );
    problems.optional_boolean(&body.member("error"));
    if problems.crashed { Err(ApiError::internal()) } else { problems.into_result() }
}

fn is_typing(typing: &Value) -> bool {
    typing == "stop" || (typing.is_object() && typing.get("status").is_none_or(Value::is_string))
}

pub(super) fn content(problems: &mut Problems, content: &Field) {
    // Here, unlike elsewhere, a member that is null is present.
    let kinds = ["markdown", "card", "toolApprovalCard"].map(|kind| content.value.get(kind));
    let is_one_kind = kinds.iter().flatten().count() == 1;
    problems.require(content, is_one_kind, "must have exactly one of markdown, card or toolApprovalCard");
    let [markdown, card, _] = kinds;
    let has_text = markdown.is_none_or(|markdown| markdown.non_blank().is_some());
    problems.require(&content.member("markdown"), has_text, "must be a string that is not blank");
    let is_card = card.is_none_or(|card| card["type"] == "card");
    problems.require(&content.member("card"), is_card, "must be an object with type \"card\"");
    problems.optional(&content.member("toolApprovalCard"), Value::is_object, "must be an object");

    let files = content.member("files");
    problems.crashed |= files.value.is_object() || files.value.items().iter().any(Value::is_null);
    problems.require(&files, files.value.items().len() <= FILES_PER_MESSAGE, "must have at most 15 elements");
    problems.optional_objects(&files, file);
}

fn file(problems: &mut Problems, file: &Field) {
    problems.ids(file, &["filename"]);
    problems.optional_strings(file, &["mimeType", "data", "url"]);
    let (data, url) = (file.value["data"].non_empty(), file.value["url"].non_empty());
    problems.require(file, data.is_some() != url.is_some(), "must have exactly one of data or url");
    let fits = data.is_none_or(|data| {
        data.len() <= INLINE_DATA_CHARS || data.chars().filter(|c| !is_space(*c)).count() <= INLINE_DATA_CHARS
    });
    problems.require(&file.member("data"), fits, "must be 5 MB or smaller");
}

pub(super) fn approval_request(problems: &mut Problems, request: &Field, release: Release) {
    problems.ids(request, &["approvalId", "toolCallId", "name"]);
    problems.optional(&request.member("input"), Value::is_object, "must be an object");
    if release == Release::V3_19 {
        return;
    }
    problems.optional_strings(request, &["approveActionId", "denyActionId", "mcpServerName", "from"]);
    let is_integer = |ttl: &Value| ttl.as_f64().is_some_and(|ttl| ttl.fract() == 0.0);
    problems.optional(&request.member("ttlSeconds"), is_integer, "must be an integer number");
}

fn signal(problems: &mut Problems, signal: &Field, release: Release) {
    match signal.value["type"].as_str() {
        Some("metadata") => metadata(problems, signal, release),
        Some("trigger") => trigger(problems, signal),
        _ if release == Release::V3_19 => {
            problems.require(
                &signal.member("type"),
                false,
                "must be one of the following values: metadata, trigger",
            );
        }
        Some("human") => human(problems, signal),
        _ => problems.require(&signal.member("type"), false, "must be one of metadata, trigger, human"),
    }
}

fn metadata(problems: &mut Problems, signal: &Field, release: Release) {
    let (action, key, value) = (signal.member("action"), signal.member("key"), signal.member("value"));
    let name = action.value.given().map_or(Some("set"), Value::as_str);
    problems.require(
        &action,
        matches!(name, Some("set" | "delete" | "clear")),
        "must be one of set, delete, clear",
    );
    if matches!(name, Some("set" | "delete")) {
        let rule = "must be 1 to 128 letters and digits, with single -, _ or : between them";
        problems.require(&key, key.value.as_str().is_some_and(is_metadata_key), rule);
    }
    let has_value =
        signal.value.get("value").is_some_and(|value| !value.is_null() || release == Release::V3_19);
    problems.require(&value, name != Some("set") || has_value, "should not be null or undefined");
}

fn trigger(problems: &mut Problems, signal: &Field) {
    let is_subscriber = |to: &Value| to.non_empty().is_some() || to["subscriberId"].non_blank().is_some();
    let is_topic = |to: &Value| to["type"].non_empty().is_some() && to["topicKey"].non_empty().is_some();
    let is_audience = |to: &Value| match to.items() {
        [] => is_subscriber(to),
        listed => listed.iter().all(|to| is_subscriber(to) || is_topic(to)),
    };
    problems.ids(signal, &["workflowId"]);
    let rule = "must be a subscriber, or a non-empty array of subscribers and topics";
    problems.optional(&signal.member("to"), is_audience, rule);
    problems.optional(&signal.member("payload"), Value::is_object, "must be an object");
}

fn human(problems: &mut Problems, signal: &Field) {
    let (kind, request_id) = (signal.member("kind"), signal.member("requestId"));
    problems.require(&kind, is_human_kind(kind.value), "must be one of ask, approve, choose, tell");
    problems.require(
        &request_id,
        request_id.value.non_blank().is_some(),
        "must be a string that is not blank",
    );
    problems.object(&signal.member("card"), |problems, card| {
        problems.optional(&card.member("type"), |name| name == "card", "must be \"card\" or absent");
        if kind.value == "choose" && card.value["type"].is_null() {
            let options = card.member("options");
            let fits = HUMAN_OPTIONS.contains(&options.value.items().len());
            problems.require(&options, fits, "must have 2 to 10 elements");
        }
    });
    problems.optional_strings(signal, &["actionIdentifier", "from"]);
    let is_ttl = |ttl: &Value| ttl.as_i64().is_some_and(|ttl| HUMAN_TTL_SECONDS.contains(&ttl));
    problems.optional(&signal.member("ttlSeconds"), is_ttl, "must be an integer from 60 to 432000");
    problems.optional(&signal.member("to"), |to| recipients(to).is_some(), "must name 1 to 50 subscribers");
}
