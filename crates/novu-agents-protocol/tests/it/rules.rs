//! The rules and normalisations that the conformance cases leave out.

use serde_json::{Value, json};

use crate::support::{broken, request, sent, signal};

fn human(kind: &str, card: Value) -> Value {
    signal(json!({ "type": "human", "kind": kind, "requestId": "hr_1", "card": card }))
}

#[test]
fn a_null_member_is_left_out_but_free_form_json_keeps_its_nulls() {
    let results =
        json!([{ "toolCallId": "1", "output": null }, { "toolCallId": "2", "output": { "a": null } }]);
    let given = json!({ "reply": { "markdown": "Hi", "card": null }, "edit": null, "toolResults": results });
    assert_eq!(
        sent(request(given)),
        request(json!({ "reply": { "markdown": "Hi" }, "toolResults": results }))
    );
}

#[test]
fn a_card_without_children_gets_an_empty_list() {
    let wire = sent(request(json!({ "reply": { "card": { "type": "card", "title": "Hi" } } })));
    assert_eq!(wire["reply"]["card"], json!({ "type": "card", "title": "Hi", "children": [] }));
}

#[test]
fn a_human_prompt_goes_out_with_a_card_too() {
    let mut choice = json!({ "type": "human", "kind": "choose", "requestId": "1", "prompt": "Size?", "options": ["S", "M"] });
    let wire = sent(signal(choice.clone()));
    choice["card"] = json!({ "title": "Size?", "options": ["S", "M"] });
    assert_eq!(wire, signal(choice));
}

#[test]
fn a_human_request_that_novu_would_drop_is_refused() {
    let buttons = |ids: &[&str]| {
        let buttons: Value =
            ids.iter().map(|id| json!({ "type": "button", "id": id, "label": "L" })).collect();
        json!({ "type": "card", "title": "T", "children": [{ "type": "actions", "children": buttons }] })
    };
    let extras = |actions: Value| json!({ "title": "T", "extraActions": actions });
    for (kind, card, rule, member) in [
        ("ask", json!({ "title": " " }), "human-card", "title"),
        ("tell", json!({ "type": "card" }), "human-card", "title"),
        ("approve", extras(json!(["1", "2", "3", "4", "5"])), "human-card", "extraActions"),
        ("approve", extras(json!([{ "id": "deny", "label": "No" }])), "human-card", "extraActions[0]"),
        ("approve", buttons(&["1", "2", "3", "4", "5"]), "human-card", "children"),
        ("choose", json!({ "title": "T", "options": ["a", " "] }), "human-choose-options", "options[1]"),
        ("choose", buttons(&["human:1:opt:a"]), "human-choose-options", "children"),
    ] {
        assert_eq!(broken(human(kind, card)), [format!("{rule} $.signals[0].card.{member}")]);
    }
    let most = buttons(&["human:1:approve", "human:1:deny", "1", "2", "3", "4"]);
    assert_eq!(broken(human("approve", most)), [""; 0]);
}

#[test]
fn an_approval_card_takes_no_files_and_no_part_in_an_edit() {
    let with_files = json!({
        "toolApprovalRequest": { "approvalId": "a", "toolCallId": "c", "name": "n" },
        "reply": { "toolApprovalCard": {}, "files": [{ "filename": "a", "data": "YQ==" }] },
    });
    assert_eq!(broken(request(with_files)), ["approval-card-files $.reply.files"]);
    let edit = json!({ "edit": { "messageId": "1", "content": { "toolApprovalCard": {} } } });
    assert_eq!(broken(request(edit)), ["approval-card-needs-request $.edit.content.toolApprovalCard"]);
}

#[test]
fn one_approval_action_id_without_the_other_is_refused_because_novu_would_drop_it() {
    for (given, missing) in [("approveActionId", "denyActionId"), ("denyActionId", "approveActionId")] {
        let approval =
            json!({ "approvalId": "a", "toolCallId": "c", "name": "n", given: "x", missing: null });
        let found = broken(request(json!({ "toolApprovalRequest": approval })));
        assert_eq!(found, [format!("required $.toolApprovalRequest.{missing}")]);
    }
}

#[test]
fn base64_is_read_as_novu_reads_it() {
    let check = |data: &str| {
        broken(request(
            json!({ "reply": { "markdown": "Hi", "files": [{ "filename": "a", "data": data }] } }),
        ))
    };
    for good in ["YQ==", "YQ", "YQ=", "YWI", "YWJj", "YW\r\nJj", "YWJj\u{feff}", "+/+/"] {
        for groups in 0..40 {
            assert_eq!(check(&("aZ9/".repeat(groups) + good)), [""; 0], "{good:?} after {groups} groups");
        }
    }
    for (place, bad) in (0..200).flat_map(|place| "=-_.:@[`{ñ".chars().map(move |bad| (place, bad))) {
        let data = format!("{}{bad}{}", "A".repeat(place), "A".repeat(203 - place));
        assert_eq!(check(&data), ["file-base64 $.reply.files[0].data"], "{bad} at {place}");
    }
    for bad in ["Y", "YR==", "YQ===", "YWJj=", "YQ==YQ==", "==", " ", "-_-_", "YWJj\u{85}", "ñ"] {
        assert_eq!(check(bad), ["file-base64 $.reply.files[0].data"], "{bad:?}");
    }
}

#[test]
fn metadata_is_measured_after_all_of_the_operations() {
    let set = |key| json!({ "type": "metadata", "key": key, "value": "x".repeat(40_000) });
    let check = |signals| broken(request(json!({ "signals": signals })));
    assert_eq!(check(json!([set("a"), set("b")])), ["metadata-size $.signals"]);
    assert_eq!(check(json!([set("a"), set("a")])), [""; 0]);
    assert_eq!(check(json!([set("a"), { "type": "metadata", "action": "clear" }, set("b")])), [""; 0]);
    assert_eq!(
        check(json!([set("a"), set("b"), { "type": "metadata", "action": "delete", "key": "a" }])),
        [""; 0]
    );
}
