//! The conversation in each format.

use novu_agents::{FileMode, MessageFormat, MessageOptions};
use novu_agents_emulator::{UserAction, UserFile};
use serde_json::{Value, json};

use super::model::{Model, list};
use super::talk::Talk;
use crate::rig::{Notes, Rig, agent, changed, entry, message, with};
use crate::support::assert_mentions;

fn noting(format: MessageFormat, options: MessageOptions, seen: &Notes<Value>) -> novu_agents::Agent {
    agent().on_run(with!(seen => |ctx| {
        seen.add(ctx.model_messages(format, options).await?);
        Ok(())
    }))
}

async fn messages_for(payload: Value, format: MessageFormat, options: MessageOptions) -> Value {
    let seen = Notes::new();
    Rig::start(noting(format, options, &seen)).await.deliver(payload).await;
    seen.reach(1).await.remove(0)
}

fn tool_row(type_: &str, role: &str, tool: Value) -> Value {
    changed(entry(role, ""), json!({ "type": type_, "toolData": tool }))
}

#[tokio::test]
async fn a_history_with_calls_takes_each_providers_form() {
    let request = |id: &str| {
        let tool =
            json!({ "toolCallId": id, "approvalId": id, "toolName": "refund", "input": { "order": 88 } });
        tool_row("tool_approval_request", "agent", tool)
    };
    let history = json!([
        entry("agent", "Welcome!"),
        entry("subscriber", "Refund 88"),
        entry("agent", "I will."),
        request("c.1"),
        request("c.2"),
        tool_row("tool_approval_decision", "subscriber", json!({ "approvalId": "c.2", "approved": false })),
        tool_row("tool_result", "agent", json!({ "toolCallId": "c.1", "output": { "ok": true } })),
        tool_row("tool_result", "agent", json!({ "toolCallId": "orphan", "output": 1 })),
        tool_row(
            "tool_approval_request",
            "agent",
            json!({ "toolCallId": "cut", "toolName": "refund", "truncated": true })
        ),
        entry("agent", "*Something went wrong while processing your message. Please try again in a moment.*"),
        entry("subscriber", "hi"),
    ]);
    let payload = changed(message("hi"), json!({ "history": history }));
    let (denied, start) =
        ("The user denied this call, so it did not run.", "[The conversation is shown from here.]");
    let opening = [("user", start), ("assistant", "Welcome!"), ("user", "Refund 88")]
        .map(|(role, content)| json!({ "role": role, "content": content }));
    let whole = |middle: Value| {
        Value::from([&opening, list(&middle), &[json!({ "role": "user", "content": "hi" })]].concat())
    };

    let call = |id| json!({ "id": id, "type": "function", "function": { "name": "refund", "arguments": r#"{"order":88}"# } });
    let openai = whole(json!([
        { "role": "assistant", "content": "I will.", "tool_calls": [call("c.1"), call("c.2")] },
        { "role": "tool", "tool_call_id": "c.1", "content": r#"{"ok":true}"# },
        { "role": "tool", "tool_call_id": "c.2", "content": denied },
    ]));
    assert_eq!(messages_for(payload.clone(), MessageFormat::OpenAi, MessageOptions::new()).await, openai);

    let use_ = |id| json!({ "type": "tool_use", "id": id, "name": "refund", "input": { "order": 88 } });
    let result = |id, content| json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": false });
    let anthropic = whole(json!([
        { "role": "assistant", "content": [{ "type": "text", "text": "I will." }, use_("c_1"), use_("c_2")] },
        { "role": "user", "content": [result("c_1", r#"{"ok":true}"#), result("c_2", denied)] },
    ]));
    assert_eq!(messages_for(payload, MessageFormat::Anthropic, MessageOptions::new()).await, anthropic);
}

#[tokio::test]
async fn speakers_in_a_group_are_named_and_the_notification_comes_first() {
    let said = |name: &str, text| changed(entry("subscriber", text), json!({ "senderName": name }));
    let mut payload = changed(
        message("Me too"),
        json!({
            "history": [said("Ann", "Where is it?"), said("Bo", "Me too")],
            "notification": { "workflowId": "shipped", "body": "It has left", "payload": { "order": 88 }, "sentAt": "2025-12-31T00:00:00.000Z" },
        }),
    );
    payload["message"]["author"] = json!({ "fullName": "Bo" });
    let messages = messages_for(payload, MessageFormat::OpenAi, MessageOptions::new()).await;
    let expected = [
        r#"[Was sent the notification "It has left" by the workflow "shipped", with the data {"order":88}]"#,
        r#"[From "Ann"] Where is it?"#,
        r#"[From "Bo"] Me too"#,
    ];
    assert_eq!(Vec::from_iter(list(&messages).iter().map(|message| &message["content"])), expected);
}

#[tokio::test]
async fn a_size_limit_drops_the_oldest_turns_and_never_the_last() {
    let long = "x".repeat(1000);
    let history = json!([
        entry("subscriber", &long),
        entry("agent", "a"),
        entry("subscriber", "b"),
        entry("agent", "c"),
        entry("subscriber", "hi")
    ]);
    for (max_bytes, count) in [(5000, 5), (900, 3), (0, 1)] {
        let payload = changed(message("hi"), json!({ "history": history }));
        let messages =
            messages_for(payload, MessageFormat::AgUi, MessageOptions::new().max_bytes(max_bytes)).await;
        assert_eq!((list(&messages).len(), &messages[0]["role"]), (count, &json!("user")));
    }
}

async fn content_for(files: Vec<UserFile>, format: MessageFormat, options: MessageOptions) -> Value {
    let seen = Notes::new();
    let talk = Talk::start(noting(format, options, &seen)).await;
    talk.act(UserAction::Say { text: String::new(), attachments: files }).await;
    seen.all()[0][0]["content"].clone()
}

#[tokio::test]
async fn pictures_and_pdfs_take_each_providers_form() {
    let files = || {
        vec![
            UserFile::new("a.png", "abc").mime_type("image/png"),
            UserFile::new("b.pdf", "def"),
            UserFile::new("c.zip", "g"),
        ]
    };
    let text = json!({ "type": "text", "text": "[Sent a picture: \"a.png\"]\n[Sent a file: \"b.pdf\"]\n[Sent a file: \"c.zip\", which you cannot see]" });
    let openai = json!([
        text,
        { "type": "image_url", "image_url": { "url": "data:image/png;base64,YWJj" } },
        { "type": "file", "file": { "filename": "b.pdf", "file_data": "data:application/pdf;base64,ZGVm" } },
    ]);
    assert_eq!(content_for(files(), MessageFormat::OpenAi, MessageOptions::new()).await, openai);
    let anthropic = json!([
        text,
        { "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "YWJj" } },
        { "type": "document", "source": { "type": "base64", "media_type": "application/pdf", "data": "ZGVm" } },
    ]);
    assert_eq!(content_for(files(), MessageFormat::Anthropic, MessageOptions::new()).await, anthropic);
    let linked = content_for(files(), MessageFormat::AgUi, MessageOptions::new().files(FileMode::Url)).await;
    assert_mentions(&linked[2]["source"]["value"], "http://127.0.0.1");
}

#[tokio::test]
async fn a_model_is_told_of_a_picture_that_it_does_not_get() {
    let picture = || UserFile::new("a.png", vec![0; 1000]).mime_type("image/png");
    for (file, options) in [
        (picture(), MessageOptions::new().files(FileMode::None)),
        (picture(), MessageOptions::new().max_bytes(1000)),
        (picture().link_seconds(0), MessageOptions::new()),
    ] {
        let content = content_for(vec![file], MessageFormat::AgUi, options).await;
        assert_eq!(content, r#"[Sent a picture: "a.png", which you cannot see]"#);
    }
}

#[tokio::test]
async fn reused_call_ids_become_unique_and_forgetting_erases_what_memory_kept() {
    let lookup = json!({ "calls": [{ "id": "call", "name": "lookup", "input": { "order": 88 } }] });
    let model = Model::new(&json!([lookup, lookup, { "text": ["Shipped."], "times": 3 }]));
    let talk = Talk::start(model.agent()).await;
    let bridge = talk.restart(model.agent());
    talk.say("Where?").await;
    talk.say("Sure?").await;
    let messages = &model.asked.all()[3].1;
    let ids = |member: &str| {
        Value::from_iter(list(messages).iter().filter_map(|message| message.pointer(member).cloned()))
    };
    assert_eq!(
        (ids("/toolCalls/0/id"), ids("/toolCallId")),
        (json!(["call-1", "call"]), json!(["call-1", "call"]))
    );

    bridge.forget(&talk.seen().id).await.unwrap();
    talk.say("Again").await;
    assert!(!model.last_input().contains("lookup"));
}

#[tokio::test]
async fn a_click_is_told_to_the_model_and_remembered() {
    let model = Model::new(&json!([{ "text": ["Good."], "times": 2 }]));
    let card = json!({ "type": "card", "title": "Rate", "children": [{ "type": "actions", "children": [{ "type": "button", "id": "top", "label": "Five stars" }] }] });
    let talk = Talk::start(agent().on_message(with!(card => |_| Ok(card)))).await;
    talk.say("hi").await;
    talk.restart(model.agent());
    talk.user.click("top").unwrap().wait().await.unwrap();
    talk.say("Bye").await;
    let messages = &model.asked.all()[1].1;
    let contents = Vec::from_iter(list(messages)[2..].iter().map(|message| &message["content"]));
    assert_eq!(contents, [r#"[Clicked "Five stars"]"#, "Good.", "Bye"]);
}
