//! A turn of the caller's own, on a server whose ingest route is off.

use futures_util::stream;
use novu_agents::{
    Client, ConversationRef, ErrorKind, Outcome, OutgoingFile, OutgoingMessage, Result, ToolCall, Trigger,
    Turn, TurnOptions,
};
use novu_agents_emulator::{Emulator, Release};

use crate::rig::failed;
use crate::support::{assert_mentions, emulator_client, logs, verdict};

async fn start(platform: &str) -> (Emulator, Client, ConversationRef) {
    logs::install();
    let novu = Emulator::builder().release(Release::V3_19).start().await.unwrap();
    let opened = novu.conversation(&novu.open_conversation(platform)).unwrap();
    let conversation = ConversationRef::new(novu.agent_id(), opened.id)
        .with_platform(platform)
        .with_integration_identifier(opened.integration_identifier);
    let client = emulator_client(&novu).build().unwrap();
    (novu, client, conversation)
}

fn shown(novu: &Emulator, conversation: &ConversationRef) -> Vec<String> {
    let messages = novu.conversation(&conversation.conversation_id).unwrap().messages;
    let title = |card: serde_json::Value| card["title"].as_str().map(String::from);
    messages.into_iter().filter_map(|message| message.markdown.or(message.card.and_then(title))).collect()
}

async fn hello(turn: Turn) -> Result<()> {
    turn.reply("Hello").await.map(drop)
}

#[tokio::test]
async fn without_a_key_it_goes_on_over_the_reply_route_with_all_that_it_had_queued() {
    let (novu, client, conversation) = start("slack").await;
    let turn = client.turn(conversation.clone(), async |turn| {
        turn.metadata().set("job", "done")?;
        let (step, approval) =
            (turn.emit("step", 1), turn.request_tool_approval(ToolCall::new("c", "refund"), None));
        turn.reply("Draft").await?.edit("Report").await?;
        turn.stream(stream::iter(["Str", "eamed"])).await?;
        turn.trigger(Trigger::new("survey"))?;
        step.await.and(approval.await)
    });
    turn.await.unwrap();
    assert_eq!(shown(&novu, &conversation), ["Tool approval required", "Report", "Streamed"]);
    let end = novu.conversation(&conversation.conversation_id).unwrap();
    assert_eq!((end.metadata["job"].as_str(), end.triggers.len()), (Some("done"), 1));
    assert_eq!(novu.requests().iter().filter(|request| request.path.ends_with("/ingest")).count(), 1);
    assert_mentions(logs::take(), "cannot carry `emit`");
}

#[tokio::test]
async fn with_a_key_that_needs_the_option_since_a_second_run_would_post_again() {
    let (novu, client, conversation) = start("slack").await;
    let keyed = TurnOptions::new().key("job");
    let error = client.turn_with(conversation.clone(), keyed.clone(), hello).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::NotFound, Outcome::NotApplied));
    assert_mentions(&error, "IS_AGENT_EVENT_PROTOCOL_ENABLED");
    assert_mentions(&error, "allow_reply_route");
    client.turn_with(conversation.clone(), keyed.allow_reply_route(true), hello).await.unwrap();
    assert_eq!(shown(&novu, &conversation), ["Hello"]);
}

#[tokio::test]
async fn a_reference_without_its_integration_is_told_to_name_it() {
    let (_novu, client, mut conversation) = start("slack").await;
    conversation.integration_identifier = None;
    assert_mentions(client.turn(conversation, hello).await.unwrap_err(), "its integration identifier");
}

#[tokio::test]
async fn a_refused_human_request_takes_no_other_effect_with_it() {
    let (novu, client, conversation) = start("slack").await;
    let turn = client.turn(conversation.clone(), async |turn| {
        turn.metadata().set("asked", true)?;
        turn.trigger(Trigger::new("before"))?;
        turn.ask(novu_agents::Question::new("Which order?").with_request_id("hr_1"))?;
        turn.trigger(Trigger::new("after"))?;
        turn.resolve(None)?;
        hello(turn).await
    });
    assert_eq!(failed(&turn.await.unwrap_err()), [("ask", "hr_1", Outcome::NotApplied)]);
    let end = novu.conversation(&conversation.conversation_id).unwrap();
    assert_eq!(
        (end.metadata.len(), end.triggers.len(), end.status),
        (1, 2, novu_agents_emulator::Status::Resolved)
    );
    assert_eq!(shown(&novu, &conversation), ["Hello"]);
}

#[tokio::test]
async fn files_that_whatsapp_may_drop_are_warned_of() {
    let (_novu, client, conversation) = start("whatsapp").await;
    let message =
        OutgoingMessage::new("Here").with_file(OutgoingFile::from_bytes("code.txt", b"4711").unwrap());
    client.turn(conversation, async |turn| turn.reply(message).await).await.unwrap();
    assert_mentions(logs::take(), "drops a WhatsApp message's files");
}

#[tokio::test]
async fn inline_files_are_refused_before_a_default_bridge_would_refuse_their_deliveries() {
    let (_novu, client, conversation) = start("slack").await;
    // Each is 6 MiB as base64, and nine of them fit in seven eighths of 64 MiB.
    let file = OutgoingFile::from_bytes("report.bin", vec![0; 4608 * 1024]).unwrap();
    let send = || {
        let message = OutgoingMessage::new("Report").with_file(file.clone());
        client.turn(conversation.clone(), async |turn| turn.reply(message).await)
    };
    for _ in 0..9 {
        send().await.unwrap();
    }
    let error = send().await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::NotApplied));
    assert_mentions(&error, "send the file by URL");
}
