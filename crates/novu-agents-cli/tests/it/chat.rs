use novu_agents::{Agent, BoxError, Bridge, Card, CardButton, Client, ToolCall};
use novu_agents_emulator::{Emulator, Release};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use crate::support::{finish, novu_agents};

/// An emulator whose agent offers a refund, and the command that chats with it.
async fn helpdesk(more: &[&str]) -> (Emulator, Command) {
    let agent = Agent::new("helpdesk")
        .on_message(|ctx| async move {
            Ok(Card::titled(format!("\u{1b}[2J{}", ctx.message().text))
                .actions([CardButton::new("refund", "Refund it")]))
        })
        .on_action(|ctx| async move {
            Ok(ctx.request_tool_approval(ToolCall::new("call-1", "refund"), None).await?)
        })
        .on_tool_approval(|ctx| async move { Ok(format!("Approved: {}", ctx.decision().approved)) });
    chat_with(agent, more).await
}

async fn chat_with(agent: Agent, more: &[&str]) -> (Emulator, Command) {
    let novu = Emulator::start().await.unwrap();
    let client = Client::builder().secret_key(novu.secret_key()).api_url(novu.url()).bypass_proxy();
    let bridge = Bridge::builder([agent]).client(client.build().unwrap()).build().unwrap();
    let deliver = move |request| {
        let bridge = bridge.clone();
        async move { bridge.handle(request).await.map(|_| Default::default()) }
    };
    novu.set_bridge_fn("helpdesk", deliver).unwrap();

    let socket = novu.url().replace("http", "ws");
    let mut command = novu_agents(&["chat", "helpdesk", "--subscriber", "ann", "--socket-url", &socket]);
    command.args(["--app-id", novu.application_identifier()]).args(more);
    command.env("NOVU_API_URL", novu.url()).env("NOVU_SECRET_KEY", novu.secret_key());
    (novu, command)
}

#[tokio::test]
async fn a_person_writes_clicks_and_approves() {
    let (_novu, mut command) = helpdesk(&[]).await;
    let mut child = command.spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut screen = String::new();
    for (typed, awaited) in [
        ("Order 88\n", "[ Refund it ]"),
        ("/click refund it\n", "approval of refund"),
        ("/approve\n", "Approved: true"),
    ] {
        input.write_all(typed.as_bytes()).await.unwrap();
        while !screen.contains(awaited) {
            screen += &(lines.next_line().await.unwrap().expect(&screen) + "\n");
        }
    }
    assert!(screen.contains("  you     Order 88\n  agent   ╭─ \\u001b[2JOrder 88\n"), "{screen}");
    drop(input);
    assert!(child.wait().await.unwrap().success());
}

#[tokio::test]
async fn piped_input_ends_with_a_snapshot_that_holds_the_answer() {
    let (_novu, mut command) = helpdesk(&["--json"]).await;
    let finished = finish(&mut command, "Hello\r\n").await;
    let last: Value = serde_json::from_str(finished.stdout.lines().last().unwrap()).unwrap();
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""));
    assert_eq!(last["messages"][0]["parts"], json!([{"type": "text", "text": "Hello", "state": "done"}]));
    assert_eq!(last["messages"][1]["parts"][0]["card"]["children"][0]["children"][0]["id"], "refund");
}

#[tokio::test]
async fn piped_input_waits_for_what_it_clicks_and_for_the_last_answer() {
    let (_novu, mut command) = helpdesk(&[]).await;
    let finished = finish(&mut command, "Order 88\n/click Refund it\n/deny\n").await;
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""));
    assert!(finished.stdout.ends_with("Approved: false\n"), "{}", finished.stdout);
}

#[tokio::test]
async fn a_click_with_no_such_button_fails_and_says_why() {
    let (_novu, mut command) = helpdesk(&[]).await;
    let finished = finish(&mut command, "/click Nothing\n").await;
    assert_eq!(finished.code, 1);
    assert!(finished.stderr.contains("no card has such a button"), "{}", finished.stderr);
}

#[tokio::test]
async fn on_release_3_19_an_edited_answer_prints_once_and_a_tool_is_approved() {
    let agent = Agent::new("helpdesk")
        .on_message(|ctx| async move {
            ctx.reply("Let me look.").await?.edit("Let me look. Found it.").await?;
            Ok(ctx.request_tool_approval(ToolCall::new("call-1", "refund"), None).await?)
        })
        .on_tool_approval(|ctx| async move { Ok(format!("Refunded: {}", ctx.decision().approved)) });
    let (novu, mut command) = chat_with(agent, &[]).await;
    novu.switch(|switches| switches.release = Release::V3_19);
    let finished = finish(&mut command, "Order 88\n/approve\n").await;
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""));
    for text in ["Order 88", "Let me look.", "Found it.", "Refunded: true"] {
        assert_eq!(finished.stdout.matches(text).count(), 1, "{}", finished.stdout);
    }
}

#[tokio::test]
async fn metadata_and_stop_work_on_the_later_server_and_name_the_cause_on_3_19() {
    let endless = || Agent::new("helpdesk").on_message(|_| std::future::pending::<Result<(), BoxError>>());
    let metadata = ["--metadata", r#"{"page": "/cart"}"#];
    let (novu, mut command) = chat_with(endless(), &metadata).await;
    let finished = finish(&mut command, "Hi\n/stop\n").await;
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""));
    assert_eq!(novu.deliveries()[0].payload["message"]["metadata"], json!({"page": "/cart"}));

    novu.switch(|switches| switches.release = Release::V3_19);
    let finished = finish(&mut command, "Hi\n").await;
    assert!(finished.code == 1 && finished.stderr.contains("release 3.19.0"), "{}", finished.stderr);
}
