//! The history as a language model's messages.

use novu_agents::testing::TestKit;
use novu_agents_protocol::delivery::BridgePayload;
use serde_json::{Value, json};

use crate::rig::{Notes, agent, changed, entry, message, with};

fn contents(payload: Value, history: Value) -> Vec<String> {
    let payload = BridgePayload::parse(&changed(payload, json!({ "history": history })).to_string()).unwrap();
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
