//! A conversation from an app, through Novu, to a bridge and back.

use anyhow::{Result, ensure};
use novu_agents::{ChatSendOptions, ErrorKind, Platform};
use serde_json::{Value, json};

use super::Skipped;
use crate::Novu;
use crate::rig::{random_name, shown};

facts![
    a_message_reaches_the_bridge_and_its_answer_the_user,
    a_delivery_has_an_events_url_only_with_ingest,
    a_conversation_is_listed_and_opens_again_with_its_messages,
    a_user_is_told_when_the_bridge_is_down,
    an_idempotency_key_header_gets_500,
    a_resent_message_id_doubles_on_3_19_and_not_later,
    an_approval_needs_its_source_message_on_3_19,
    a_message_s_metadata_reaches_the_bridge_only_on_a_later_server,
    stop_cancels_a_turn_only_on_a_later_server,
];

async fn a_message_reaches_the_bridge_and_its_answer_the_user(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Où est mon colis ? 📦").await?;
    assert_eq!(
        (turn.message().text.as_str(), turn.platform()),
        ("Où est mon colis ? 📦", &Platform::WEB_CHAT)
    );
    assert_eq!(turn.subscriber().map(|subscriber| &subscriber.subscriber_id), Some(&user.subscriber_id));
    let first = turn.conversation_ref().clone();
    turn.answer("In **Lyon**").await?;
    user.sees(&["Où est mon colis ? 📦", "In **Lyon**"]).await?;

    let turn = user.say("Thanks").await?;
    assert_eq!((turn.conversation_ref(), &turn.conversation().identifier), (&first, &user.id()?));
    turn.answer("You are welcome").await?;
    user.sees(&["Où est mon colis ? 📦", "In **Lyon**", "Thanks", "You are welcome"]).await.map(drop)
}

async fn a_delivery_has_an_events_url_only_with_ingest(novu: &Novu) -> Result<()> {
    let turn = novu.conversation().await?.say("Hello").await?;
    let names =
        |member: &str, path: &str| turn.payload()[member].as_str().is_some_and(|url| url.ends_with(path));
    assert_eq!(names("eventsUrl", "/v1/agents/events/ingest"), novu.has_ingest);
    assert!(names("replyUrl", &format!("/v1/agents/{}/reply", novu.agent_id)));
    turn.end().await
}

async fn a_conversation_is_listed_and_opens_again_with_its_messages(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Where is order 88?").await?;
    turn.reply("Looking").await?.edit("In Lyon").await?;
    turn.end().await?;

    let again = novu.chat(&user.subscriber_id)?.conversation_id(user.id()?).connect().await?;
    assert_eq!(shown(&again.snapshot()), ["Where is order 88?", "In Lyon"]);
    let listed = again.conversations(None).await?.conversations;
    assert_eq!(Vec::from_iter(listed.into_iter().map(|conversation| conversation.id)), [user.id()?]);
    Ok(())
}

async fn a_user_is_told_when_the_bridge_is_down(novu: &Novu) -> Result<()> {
    let user = novu.conversation().await?;
    novu.stop_bridge(&user);
    user.chat.send("Anyone there?").await?;
    user.sees_words("try again").await.map(drop)
}

async fn an_idempotency_key_header_gets_500(novu: &Novu) -> Result<()> {
    let post = novu.chat_post(&novu.new_subscriber()?, json!({ "text": "Hello" })).await?;
    assert_eq!(post.header("Idempotency-Key", random_name()).send().await?.status(), 500);
    Ok(())
}

async fn a_resent_message_id_doubles_on_3_19_and_not_later(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let message_id = random_name().replace("contract-", "msg_");
    let post = async |subscriber_id: &str| {
        let post = novu.chat_post(subscriber_id, json!({ "text": "Pay", "messageId": message_id })).await?;
        anyhow::Ok(post.send().await?.error_for_status()?.json::<Value>().await?["data"].take())
    };
    let first = post(&user.subscriber_id).await?;
    user.on_message().await?.end().await?;
    let second = post(&user.subscriber_id).await?;
    if novu.is_later() {
        assert_eq!((&first["messageId"], &second), (&json!(message_id), &first));
    } else {
        assert_ne!(first["messageId"], second["messageId"]);
        user.on_message().await?.end().await?;
    }
    Ok(())
}

async fn an_approval_needs_its_source_message_on_3_19(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    super::approvals::ask_to_refund(&mut user, None).await?;
    let click = json!({ "conversationIdentifier": user.id()?, "actionId": "tool-approval:deny:refund-88" });
    let status = novu.chat_post(&user.subscriber_id, click).await?.send().await?.status();
    assert_eq!(status, if novu.is_later() { 200 } else { 400 });
    Ok(())
}

async fn a_message_s_metadata_reaches_the_bridge_only_on_a_later_server(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let metadata = json!({ "page": "/orders" });
    let sent = user.chat.send_with("Hello", ChatSendOptions::new().with_metadata(metadata.clone())).await;
    if novu.is_later() {
        sent?;
    } else {
        // The client refuses, because the server would take the message and drop its metadata.
        assert_eq!(sent.unwrap_err().kind(), ErrorKind::Validation);
        let post =
            novu.chat_post(&user.subscriber_id, json!({ "text": "Hello", "metadata": metadata })).await?;
        assert_eq!(post.send().await?.status(), 201);
    }
    let turn = user.on_message().await?;
    assert_eq!(turn.message().metadata, novu.is_later().then_some(metadata));
    turn.end().await
}

async fn stop_cancels_a_turn_only_on_a_later_server(novu: &Novu) -> Result<()> {
    ensure!(novu.has_ingest || !novu.is_later(), Skipped("only ingest tells a turn that it was stopped"));
    let mut user = novu.conversation().await?;
    let turn = user.say("Write a novel").await?;
    turn.reply("Chapter one").await?;
    if novu.is_later() {
        assert!(user.chat.stop().await?);
        let _ = turn.reply("Chapter two").await;
        assert!(turn.is_cancelled());
        turn.end().await?;
        user.say("Enough").await?.answer("Stopped").await?;
        user.sees(&["Write a novel", "Chapter one", "Enough", "Stopped"]).await.map(drop)
    } else {
        let error = user.chat.stop().await.unwrap_err();
        assert!(error.to_string().contains("3.19"), "{error}");
        turn.answer("Chapter two").await?;
        user.sees(&["Write a novel", "Chapter one", "Chapter two"]).await.map(drop)
    }
}
