//! A post whose response is lost, on a server that may not know it again.

use novu_agents::*;
use novu_agents_emulator::{Fault, Release};

use crate::rig::{RELEASES, Rig, echo, texts};
use crate::until;

/// Paused, so that only the test's own requests can meet a fault.
async fn paused_chat(rig: &Rig, has_begun: bool) -> Chat {
    let chat = rig.plain_chat().await;
    if has_begun {
        chat.send("Hi").await.unwrap();
        until(&chat, |now| texts(now) == ["Hi", "Re Hi"] && !now.is_running).await;
    }
    chat.pause();
    // A read that was under way may still reach the emulator; this one comes after it.
    chat.conversations(None).await.unwrap();
    chat
}

async fn send_into(rig: &Rig, chat: &Chat, fault: Fault, text: &str) -> String {
    rig.novu.inject(fault);
    assert_eq!(chat.send(text).await.unwrap_err().outcome(), Outcome::Unknown);
    let failed = chat.snapshot().messages.last().unwrap().clone();
    assert_eq!(failed.status, ChatMessageStatus::FAILED);
    failed.id
}

/// A chat on release 3.19 in a conversation that an earlier chat began.
async fn reopened(rig: &Rig) -> Chat {
    let id = paused_chat(rig, true).await.snapshot().conversation_id.unwrap();
    let chat = rig.without_context().conversation_id(id).connect().await.unwrap();
    chat.pause();
    chat
}

#[tokio::test]
async fn a_retry_posts_only_a_message_that_did_not_arrive() {
    for fault in [Fault::DropResponse, Fault::DropRequest, Fault::ServerError { status: 502, applied: true }]
    {
        let rig = Rig::on(Release::V3_19, echo()).await;
        let chat = reopened(&rig).await;
        // The same text as before, which must not be taken for this message.
        let failed = send_into(&rig, &chat, fault, "Hi").await;
        let (first, second) = tokio::join!(chat.retry(&failed), chat.retry(&failed));
        assert_eq!(first.unwrap(), second.unwrap());
        assert_eq!(rig.heard(), ["Hi", "Hi"], "{fault:?}");
        chat.resume();
        until(&chat, |now| texts(now) == ["Hi", "Re Hi", "Hi", "Re Hi"]).await;
    }
}

#[tokio::test]
async fn a_failed_message_that_arrived_turns_into_the_stored_one() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = reopened(&rig).await;
    send_into(&rig, &chat, Fault::DropResponse, " Pay once\n").await;
    chat.resume();
    let snapshot = until(&chat, |now| texts(now) == ["Hi", "Re Hi", "Pay once", "Re Pay once"]).await;
    assert!(snapshot.messages.iter().all(|message| message.status == ChatMessageStatus::SENT));
}

#[tokio::test]
async fn a_retry_finds_the_conversation_that_a_first_message_started() {
    for release in RELEASES {
        for fault in [Fault::DropResponse, Fault::DropRequest] {
            let rig = Rig::on(release, echo()).await;
            let chat = paused_chat(&rig, false).await;
            let failed = send_into(&rig, &chat, fault, "Pay once").await;
            chat.retry(&failed).await.unwrap();
            assert_eq!(rig.heard(), ["Pay once"], "{release:?} {fault:?}");
            chat.resume();
            until(&chat, |now| texts(now) == ["Pay once", "Re Pay once"]).await;
        }
    }
}

#[tokio::test]
async fn a_first_message_is_not_taken_for_that_of_the_conversation_before() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = paused_chat(&rig, true).await;
    chat.open(None).await.unwrap();
    let failed = send_into(&rig, &chat, Fault::DropRequest, "Hi").await;
    chat.retry(&failed).await.unwrap();
    assert_eq!(chat.conversations(None).await.unwrap().conversations.len(), 2);
}

#[tokio::test]
async fn the_next_message_joins_the_conversation_that_a_failed_one_started() {
    for release in RELEASES {
        let rig = Rig::on(release, echo()).await;
        let chat = paused_chat(&rig, false).await;
        send_into(&rig, &chat, Fault::DropResponse, "One").await;
        chat.send("Two").await.unwrap();
        assert_eq!(chat.conversations(None).await.unwrap().conversations.len(), 1);
        assert_eq!(rig.heard(), ["One", "Two"]);
    }
}

#[tokio::test]
async fn a_click_is_resent_only_once_the_server_has_honoured_an_id() {
    for (release, expected) in [(Release::V3_19, Err(Outcome::Unknown)), (Release::Later, Ok(()))] {
        let rig = Rig::on(release, echo()).await;
        let chat = paused_chat(&rig, true).await;
        rig.novu.inject(Fault::DropResponse);
        assert_eq!(chat.click("card", "pay", None).await.map_err(|error| error.outcome()), expected);
        let clicks = rig.novu.deliveries().into_iter().filter(|delivery| delivery.event == "onAction");
        assert_eq!(clicks.count(), 1);
    }
}

#[tokio::test]
async fn a_post_that_is_known_not_to_have_arrived_is_always_resent() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = paused_chat(&rig, false).await;
    rig.novu.inject(Fault::RateLimit { retry_after: 0 });
    chat.send("Hi").await.unwrap();
    assert_eq!(rig.heard(), ["Hi"]);
}
