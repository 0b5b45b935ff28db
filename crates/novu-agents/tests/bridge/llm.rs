//! The history as a language model's messages.

use novu_agents::ToolCall;
use novu_agents::testing::TestKit;
use novu_agents::testing::emulator::Release;
use novu_agents_protocol::delivery::Received;
use serde_json::{Value, json};

use crate::rig::{Notes, SERVERS, agent, changed, entry, message, with};

fn contents(payload: Value, history: Value) -> Vec<String> {
    let payload =
        *Received::parse(&changed(payload, json!({ "history": history })).to_string()).unwrap().payload;
    payload.llm_messages().into_iter().map(|said| format!("{}: {}", said.role, said.content)).collect()
}

fn user(text: &str) -> Value {
    entry("subscriber", text)
}

#[tokio::test]
async fn they_hold_a_role_and_content_and_nothing_else() {
    let seen = Notes::<Value>::new();
    let agent = agent().on_message(with!(seen => |ctx| {
        seen.add(json!(ctx.llm_messages()));
        ctx.metadata().set("noise", 1)?;
        Ok("Sure?")
    }));
    let kit = TestKit::start([agent]).await.unwrap();
    kit.say("yes").await.unwrap();
    kit.say("yes").await.unwrap();
    let yes = json!({ "role": "user", "content": "yes" });
    assert_eq!(seen.all(), [json!([yes]), json!([yes, { "role": "assistant", "content": "Sure?" }, yes])]);
}

#[test]
fn the_current_message_is_there_once_and_last() {
    assert_eq!(contents(message("hi"), json!([])), ["user: hi"]);
    assert_eq!(contents(message("hi"), json!([user("hi"), user("hi")])), ["user: hi", "user: hi"]);
    assert_eq!(
        contents(message("hi"), json!([user("hi"), entry("agent", "A")])),
        ["assistant: A", "user: hi"]
    );
    assert_eq!(
        contents(message("a\n\nb"), json!([user("z"), user("a"), user("b")])),
        ["user: z", "user: a\n\nb"]
    );
}

#[test]
fn entries_that_are_blank_or_no_messages_are_left_out() {
    let signal = changed(entry("agent", "Metadata updated"), json!({ "type": "signal" }));
    let history =
        json!([entry("platform_user", "a"), user(" "), signal, entry("system", "s"), entry("agent", "b")]);
    let click = changed(message("click"), json!({ "event": "onAction", "message": null }));
    assert_eq!(contents(click, history), ["user: a", "assistant: b"]);
}

#[test]
fn files_with_no_caption_are_named() {
    let files = json!([{ "type": "image" }, { "type": "file", "name": "a\"]\n.pdf" }]);
    let told = "user: [Sent a picture]\n[Sent a file: \"a\\\"]\\n.pdf\"]";
    let sent = changed(user(""), json!({ "richContent": { "attachments": files } }));
    let mut payload = message("");
    payload["message"]["attachments"] = files;
    assert_eq!(contents(payload, json!([sent])), [told]);
    assert_eq!(before_hi(json!([sent, said("A box")])), [told, "assistant: A box"]);
}

/// What a model is told last, when `members` are delivered after a card.
fn after_a_card(event: &str, members: Value) -> String {
    let button =
        |label: &str, value: &str| json!({ "type": "button", "id": "day", "label": label, "value": value });
    let controls = [
        button("Thursday", "thu"),
        button("Friday", "fri"),
        json!({ "type": "select", "id": "slot", "label": "Time" }),
    ];
    let card = json!({ "card": { "children": [{ "type": "actions", "children": controls }] } });
    let payload = changed(message(""), json!({ "event": event, "message": null }));
    let history = json!([changed(said("When?"), json!({ "richContent": card }))]);
    let [question, told] = contents(changed(payload, members), history).try_into().unwrap();
    assert_eq!(question, "assistant: When?");
    told
}

#[test]
fn a_click_or_a_reaction_is_the_users_last_message() {
    let click = |action: Value| after_a_card("onAction", json!({ "action": action }));
    assert_eq!(
        click(json!({ "id": "day", "value": "fri" })),
        r#"user: [Clicked "Friday", with the value "fri"]"#
    );
    assert_eq!(click(json!({ "id": "slot", "value": "9" })), r#"user: [Clicked "Time", with the value "9"]"#);
    assert_eq!(click(json!({ "id": "gone" })), r#"user: [Clicked "gone"]"#);
    assert_eq!(click(json!({ "id": "tool-approval:deny:old" })), r#"user: [Denied the tool call "old"]"#);
    for (added, told) in
        [(true, r#"user: [Added the reaction "eyes"]"#), (false, r#"user: [Removed the reaction "eyes"]"#)]
    {
        let reaction = json!({ "messageId": "1", "emoji": { "name": "eyes" }, "added": added });
        assert_eq!(after_a_card("onReaction", json!({ "reaction": reaction })), told);
    }
}

#[test]
fn a_click_on_a_request_that_is_over_is_not_told_as_consent() {
    for status in ["expired", "canceled"] {
        let members =
            json!({ "action": { "id": "human:hi_1:approve" }, "humanResponse": { "status": status } });
        assert_eq!(
            after_a_card("onAction", members),
            r#"user: [Clicked "human:hi_1:approve", too late to count]"#
        );
    }
}

#[tokio::test]
async fn an_approval_is_the_users_last_message_and_its_card_is_not_the_agents() {
    for (release, ingest) in SERVERS {
        let seen = Notes::<Value>::new();
        let agent = agent()
            .on_message(|ctx| async move {
                let call = serde_json::from_value(
                    json!({ "id": "call", "name": "refund", "input": { "order": 88 } }),
                )?;
                Ok(ctx.request_tool_approval(call, None).await?)
            })
            .on_tool_approval(with!(seen => |ctx| {
                seen.add(json!(ctx.llm_messages()));
                Ok(())
            }));
        let kit = TestKit::builder([agent]).release(release).ingest(ingest).start().await.unwrap();
        kit.say("Refund it").await.unwrap();
        kit.approve().await.unwrap();
        let approved = r#"[Approved the tool call "refund", with the input {"order":88}]"#;
        assert_eq!(
            seen.all(),
            [json!([{ "role": "user", "content": "Refund it" }, { "role": "user", "content": approved }])]
        );
    }
}

fn said(text: &str) -> Value {
    entry("agent", text)
}

fn edit(text: &str) -> Value {
    changed(said(text), json!({ "type": "edit" }))
}

fn delete() -> Value {
    changed(said(""), json!({ "type": "delete" }))
}

fn before_hi(history: Value) -> Vec<String> {
    let mut messages = contents(message("hi"), history);
    assert_eq!(messages.pop().unwrap(), "user: hi");
    messages
}

#[test]
fn edit_and_delete_rows_are_applied() {
    assert_eq!(before_hi(json!([said("w0"), edit("w0 w1"), edit("w0 w1 w2")])), ["assistant: w0 w1 w2"]);
    assert_eq!(
        before_hi(json!([said("A"), said("First draft"), edit("Final")])),
        ["assistant: A", "assistant: Final"]
    );
    assert_eq!(before_hi(json!([said("A"), said("Oops"), delete()])), ["assistant: A"]);
    assert_eq!(before_hi(json!([user("q"), delete()])), ["user: q"]);
}

#[test]
fn a_stream_is_one_message_wherever_its_rows_fall() {
    assert_eq!(
        before_hi(json!([said("It is **very**"), user("q"), edit("It is **very late**")])),
        ["assistant: It is **very late**", "user: q"]
    );
    assert_eq!(before_hi(json!([edit("w0 w1"), edit("w0 w1 w2"), user("hi")])), ["assistant: w0 w1 w2"]);
    assert_eq!(
        before_hi(json!([said("One"), said("Aside"), edit("One two")])),
        ["assistant: One two", "assistant: Aside"]
    );
    assert_eq!(
        before_hi(json!([said("OK"), user("q"), said("Thinking"), edit("OK, here")])),
        ["assistant: OK", "user: q", "assistant: OK, here"]
    );
}

/// The texts that a model gets after a streamed answer and an approval.
async fn after_an_approval(release: Release, edits_card: bool) -> Vec<String> {
    let seen = Notes::<Vec<String>>::new();
    let agent = agent()
        .on_message(with!(seen => |ctx| {
            seen.add(Vec::from_iter(ctx.llm_messages().into_iter().map(|said| said.content)));
            let writer = ctx.stream_writer()?;
            writer.push("It is")?;
            ctx.flush().await?;
            writer.push(" late.")?;
            writer.finish().await?;
            Ok(ctx.request_tool_approval(ToolCall::new("call", "refund"), None).await?)
        }))
        .on_tool_approval(move |ctx| async move {
            ctx.reply("Refunded.").await?;
            if edits_card {
                ctx.approval_message().unwrap().edit("Approved").await?;
            }
            Ok(())
        });
    let kit = TestKit::builder([agent]).release(release).ingest(true).start().await.unwrap();
    kit.say("Where?").await.unwrap();
    kit.approve().await.unwrap();
    kit.say("Thanks").await.unwrap();
    seen.all()[1].clone()
}

#[tokio::test]
async fn both_generations_give_a_model_the_same_conversation() {
    for release in [Release::V3_19, Release::Later] {
        assert_eq!(after_an_approval(release, false).await, ["Where?", "It is late.", "Refunded.", "Thanks"]);
        assert_eq!(
            after_an_approval(release, true).await,
            ["Where?", "It is late.", "Approved", "Refunded.", "Thanks"]
        );
    }
}
