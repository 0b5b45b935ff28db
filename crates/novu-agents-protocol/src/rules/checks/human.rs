//! Human requests. Novu answers 200 to most of these mistakes, and drops the request.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{elements, text};
use crate::limits::{HUMAN_EXTRA_ACTIONS, HUMAN_OPTIONS, HUMAN_RECIPIENTS, HUMAN_TTL_SECONDS};
use crate::rules::report::{Path, Report};
use crate::rules::shape::Object;
use crate::text::{is_blank, is_space};

pub(crate) fn human_request(signal: &mut Object, path: &Path, report: &mut Report) {
    if text(signal, "requestId").is_some_and(is_blank) {
        report.add(
            "human-request-id",
            &path.member("requestId"),
            "is blank; give the request an id of your own",
        );
    }
    let ttl = signal.get("ttlSeconds").and_then(Value::as_f64);
    if ttl.is_some_and(|seconds| !HUMAN_TTL_SECONDS.contains(&(seconds as i64))) {
        report.add("human-ttl", &path.member("ttlSeconds"), "must be from 60 to 432000 (five days)");
    }
    if let Some(to) = signal.get("to") {
        recipients(to, &path.member("to"), report);
    }
    match signal.get("card") {
        Some(card) => card_content(card, text(signal, "kind"), &path.member("card"), report),
        None => card_from_prompt(signal, path, report),
    }
}

fn recipients(to: &Value, path: &Path, report: &mut Report) {
    let ids = to.as_array().map_or(std::slice::from_ref(to), Vec::as_slice).iter().filter_map(Value::as_str);
    let distinct: HashSet<_> = ids.map(|id| id.trim_matches(is_space)).filter(|id| !id.is_empty()).collect();
    if (to.is_array() || to.is_string()) && !HUMAN_RECIPIENTS.contains(&distinct.len()) {
        let message = format!("names {} subscribers; name 1 to 50, or leave it out", distinct.len());
        report.add("human-to", path, message);
    }
}

/// Older servers take `prompt` and `options`, and newer ones only `card`, so both are sent.
fn card_from_prompt(signal: &mut Object, path: &Path, report: &mut Report) {
    let Some(prompt) = text(signal, "prompt").filter(|prompt| !is_blank(prompt)) else {
        return report.add(
            "human-card",
            &path.member("card"),
            "is missing; add `{\"title\": \"Your question\"}`",
        );
    };
    let mut card = json!({ "title": prompt });
    let labels = elements(signal.get("options"));
    if text(signal, "kind") == Some("choose") {
        options(labels, &path.member("options"), report);
        if labels.iter().all(Value::is_string) {
            card["options"] = labels.into();
        }
    }
    signal.insert("card".into(), card);
}

fn card_content(card: &Value, kind: Option<&str>, path: &Path, report: &mut Report) {
    let is_whole_card = card["type"] == "card";
    // A prompt that lacks its title is reported with its other members.
    if card["title"].as_str().map_or(is_whole_card && card["title"].is_null(), is_blank) {
        report.add("human-card", &path.member("title"), "must have text, or Novu drops the request");
    }
    match kind {
        Some("choose") if is_whole_card => option_count(own_buttons(card), &path.member("children"), report),
        Some("approve") if is_whole_card => extra_count(own_buttons(card), &path.member("children"), report),
        Some("choose") if card.is_object() => {
            options(elements(card.get("options")), &path.member("options"), report)
        }
        Some("approve") => {
            extra_actions(elements(card.get("extraActions")), &path.member("extraActions"), report)
        }
        _ => {}
    }
}

fn options(choices: &[Value], path: &Path, report: &mut Report) {
    option_count(choices.len(), path, report);
    for (index, _) in choices.iter().enumerate().filter(|(_, choice)| is_blank_choice(choice)) {
        report.add("human-choose-options", &path.element(index), "is blank; give it text");
    }
}

fn option_count(count: usize, path: &Path, report: &mut Report) {
    if !HUMAN_OPTIONS.contains(&count) {
        report.add("human-choose-options", path, format!("must offer 2 to 10 choices, not {count}"));
    }
}

fn extra_actions(choices: &[Value], path: &Path, report: &mut Report) {
    extra_count(choices.len(), path, report);
    for (index, choice) in choices.iter().enumerate() {
        if is_blank_choice(choice) || choice["id"].as_str().is_some_and(is_decision) {
            let message = "needs a label, and an id that is not blank, `approve` or `deny`";
            report.add("human-card", &path.element(index), message);
        }
    }
}

fn extra_count(count: usize, path: &Path, report: &mut Report) {
    if count > HUMAN_EXTRA_ACTIONS {
        report.add(
            "human-card",
            path,
            format!("has {count} buttons beside approve and deny; keep at most 4"),
        );
    }
}

fn is_blank_choice(choice: &Value) -> bool {
    [choice, &choice["id"], &choice["label"]].into_iter().filter_map(Value::as_str).any(is_blank)
}

fn is_decision(id: &str) -> bool {
    matches!(id, "approve" | "deny")
}

/// How many buttons a card has beside approve and deny.
fn own_buttons(element: &Value) -> usize {
    let id = element["id"].as_str().unwrap_or_default();
    let action =
        id.strip_prefix("human:").and_then(|rest| rest.split_once(':')).map_or(id, |(_, action)| action);
    let is_own = element["type"] == "button" && !is_decision(action);
    usize::from(is_own) + elements(element.get("children")).iter().map(own_buttons).sum::<usize>()
}
