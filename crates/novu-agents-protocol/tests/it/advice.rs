use serde_json::{Value, json};

use crate::support::{broken, request, signal, violations};

#[track_caller]
fn message_at(request: Value, path: &str) -> String {
    let found = violations(request);
    let violation = found.iter().find(|violation| violation.path == path);
    violation.unwrap_or_else(|| panic!("nothing at {path} in {found:?}")).message.clone()
}

#[test]
fn all_violations_come_back_together() {
    let request = json!({
        "conversationId": "conv_1",
        "reply": { "markdown": " ", "files": [{ "filename": "a", "url": "ftp://example.com/a" }] },
        "edit": { "messageId": "", "content": {} },
        "signals": [{ "type": "metadata", "key": "a.b", "value": null }, { "type": "trigger" }],
        "colour": "red",
    });
    let expected = [
        "content-exactly-one $.edit.content",
        "conversation-id-format $.conversationId",
        "edit-exclusive $.edit",
        "file-url $.reply.files[0].url",
        "markdown-blank $.reply.markdown",
        "metadata-key $.signals[0].key",
        "metadata-value $.signals[0].value",
        "reply-edit-exclusive $.edit",
        "required $.edit.messageId",
        "required $.integrationIdentifier",
        "required $.signals[1].workflowId",
        "unknown-field $.colour",
    ];
    assert_eq!(broken(request), expected);
}

#[test]
fn a_misspelt_or_snake_case_member_names_the_right_one() {
    let card = json!({ "type": "card", "image_url": "https://example.com/a.png" });
    for (request, path, right) in [
        (request(json!({ "conversation_id": "1" })), "$.conversation_id", "conversationId"),
        (request(json!({ "add_reactions": [] })), "$.add_reactions", "addReactions"),
        (request(json!({ "Reply": {} })), "$.Reply", "reply"),
        (request(json!({ "signal": [] })), "$.signal", "signals"),
        (request(json!({ "reply": { "markdwon": "Hi" } })), "$.reply.markdwon", "markdown"),
        (request(json!({ "reply": { "card": card } })), "$.reply.card.image_url", "imageUrl"),
        (request(json!({ "edit": { "message-id": "1" } })), "$.edit[\"message-id\"]", "messageId"),
        (signal(json!({ "type": "trigger", "workflow_id": "w" })), "$.signals[0].workflow_id", "workflowId"),
    ] {
        let message = message_at(request, path);
        assert!(message.ends_with(&format!("did you mean `{right}`?")), "{path}: {message}");
    }
}

#[test]
fn a_member_like_no_other_lists_the_known_ones() {
    let message = message_at(request(json!({ "reply": { "text": "Hi" } })), "$.reply.text");
    assert!(message.contains("`markdown`, `card`, `toolApprovalCard` and `files`"), "{message}");
}

#[test]
fn a_wrong_tag_lists_the_right_ones() {
    let message = message_at(signal(json!({ "type": "meta" })), "$.signals[0].type");
    assert_eq!(message, "must be `metadata`, `trigger` or `human`, not the string \"meta\"");
    let message = message_at(signal(json!({ "type": "metadata", "action": "put" })), "$.signals[0].action");
    assert_eq!(message, "must be `set`, `delete` or `clear`, not the string \"put\"");
}

#[test]
fn a_topic_without_its_type_is_told_to_add_it() {
    let trigger = signal(json!({ "type": "trigger", "workflowId": "w", "to": [{ "topicKey": "ops" }] }));
    assert_eq!(broken(trigger.clone()), ["trigger-to $.signals[0].to"]);
    assert!(message_at(trigger, "$.signals[0].to").contains(r#""type": "Topic""#));
}

#[test]
fn a_violation_is_one_short_line_whatever_it_quotes() {
    let noise = "line\n\u{1b}[31m".repeat(10_000);
    let found = violations(request(json!({ "typing": noise, &noise: 1 })));
    assert_eq!(found.len(), 2);
    for text in found.iter().map(ToString::to_string) {
        assert!(text.len() < 500 && !text.contains(char::is_control), "{text}");
    }
}
