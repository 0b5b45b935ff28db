//! What a verb checks when it is called.

use std::time::Duration;

use novu_agents::{
    ConversationRef, ErrorKind, NovuError, Outcome, OutgoingFile, OutgoingMessage, Question,
    ToolApprovalCard, ToolCall, ToolResult, Trigger,
};
use serde_json::json;

use crate::rig::Rig;
use crate::support::{assert_mentions, logs, verdict};

#[track_caller]
fn assert_breaks<T: std::fmt::Debug>(result: Result<T, NovuError>, rule: &str) {
    let error = result.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::NotApplied));
    assert_eq!(error.violations()[0].rule, rule, "{error}");
}

fn with_file() -> OutgoingMessage {
    OutgoingMessage::new("Here").with_file(OutgoingFile::from_bytes("note.txt", "PARCEL").unwrap())
}

#[tokio::test]
async fn what_ingest_would_drop_is_refused_and_not_sent() {
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| {
        assert_breaks(turn.reply(" \n").await, "markdown-blank");
        assert_breaks(turn.reply(json!({ "type": "cart", "children": [] })).await, "card-type");
        assert_breaks(
            turn.reply(json!({ "type": "card", "children": [{ "type": "txt" }] })).await,
            "card-element",
        );
        assert_breaks(turn.reply(json!(7)).await, "wrong-type");
        let stray_wording = json!({ "markdown": null, "toolApprovalCard": ToolApprovalCard::new() });
        assert_breaks(turn.reply(stray_wording).await, "approval-card-needs-request");
        assert_breaks(turn.reply(with_file().with_file(OutgoingFile::new("a"))).await, "file-one-source");
        assert_breaks(turn.reply(with_file().with_key("")).await, "required");
        assert_breaks(turn.message_handle("m").edit(with_file().with_quote("q")).await, "unknown-field");
        assert_breaks(turn.message_handle("").delete().await, "required");
        assert_breaks(turn.metadata().set("two words", 1), "metadata-key");
        assert_breaks(turn.metadata().set("a", json!(null)), "metadata-value");
        assert_breaks(turn.trigger(Trigger::new("w").with_to("")), "trigger-to");
        assert_breaks(turn.add_reaction("m", ""), "required");
        assert_breaks(turn.ask(" "), "human-card");
        assert_breaks(turn.ask(Question::new("Why?").with_ttl(Duration::MAX)), "human-ttl");
        assert_breaks(turn.ask_choice("Which?", ["A"]), "human-choose-options");
        assert_breaks(turn.tool_started(ToolCall::new("c", "find").with_input(7)).await, "wrong-type");
        assert_breaks(turn.tool_result(ToolResult::new("")).await, "required");
        assert_breaks(turn.emit("", 1).await, "required");
        assert_breaks(turn.emit("big", "x".repeat(65_535)).await, "custom-size");
        Ok(())
    })
    .await
    .unwrap();
    assert_eq!(rig.novu.request_count(), 0);
    rig.turn(async |turn| turn.emit("big", "x".repeat(65_534)).await).await.unwrap();
    assert_eq!(rig.recorded("custom"), 1);
}

#[tokio::test]
async fn a_bad_reference_or_key_is_refused_before_the_code_runs() {
    let mut rig = Rig::on("slack").await;
    assert_breaks::<()>(rig.keyed("", async |_| unreachable!()).await, "required");
    rig.conversation.conversation_id = "conv_abc".into();
    assert_breaks::<()>(rig.turn(async |_| unreachable!()).await, "conversation-id-format");
}

#[tokio::test]
async fn a_reference_is_plain_json_and_needs_only_its_two_ids() {
    let mut rig = Rig::on("slack").await;
    let stored = json!({ "agentId": "helpdesk", "conversationId": rig.novu.conversation_id() });
    rig.conversation = serde_json::from_value::<ConversationRef>(stored.clone()).unwrap();
    let card = json!({ "type": "card", "title": "As JSON", "children": [] });
    let reference =
        rig.turn(async |turn| turn.reply(card.clone()).await.map(|_| json!(turn.conversation_ref())));
    assert_eq!(reference.await.unwrap(), stored);
    assert_eq!(rig.seen().messages[0].card, Some(card));
}

#[tokio::test]
async fn get_sees_the_turns_own_metadata_changes() {
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| {
        let metadata = turn.metadata();
        metadata.set("a", 1).and(metadata.clear()).and(metadata.set("b", 2)).and(metadata.set("c", 3))?;
        metadata.delete("b")?;
        assert_eq!(["a", "b", "c"].map(|key| metadata.get(key)), [None, None, Some(json!(3))]);
        Ok(())
    })
    .await
    .unwrap();
    assert_eq!(json!(rig.seen().metadata), json!({ "c": 3 }));
}

#[tokio::test]
async fn files_are_sent_refused_or_warned_of_by_channel() {
    for platform in ["slack", "teams", "whatsapp"] {
        let rig = Rig::on(platform).await;
        let by_url = OutgoingFile::from_url("a.pdf", "https://example.com/a.pdf");
        rig.turn(async |turn| turn.reply(with_file().with_file(by_url)).await).await.unwrap();
        assert_eq!(
            rig.seen().messages[0].files.iter().map(|file| file.size).collect::<Vec<_>>(),
            [Some(6), None]
        );
    }
    for platform in ["telegram", "sendblue", "photon_imessage"] {
        let rig = Rig::on(platform).await;
        assert_breaks(rig.turn(async |turn| turn.reply(with_file()).await).await, "file-channel");
        assert_eq!(rig.novu.request_count(), 0);
    }

    let rig = Rig::on("email").await;
    rig.turn(async |turn| turn.reply(with_file()).await).await.unwrap();
    assert_mentions(logs::take(), "sends this email without its files");
    assert_eq!(rig.texts(), ["Here"]);

    let rig = Rig::on("web_chat").await;
    let error = rig.turn(async |turn| turn.reply(with_file()).await).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Delivery, Outcome::NotApplied));
    assert_mentions(error, "this channel takes files");
}
