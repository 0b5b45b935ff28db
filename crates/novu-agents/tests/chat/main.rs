//! `Chat` against a scripted server, and in the other modules against the emulator.

mod emulated;
mod generations;
mod novu;
mod reconnecting;
mod resending;
mod rig;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use novu::Novu;
use novu_agents::*;
use serde_json::json;

const PATIENCE: Duration = Duration::from_secs(30);
const SOCKETS: [&str; 2] = ["ws", "http"];

async fn until(chat: &Chat, holds: impl Fn(&ChatSnapshot) -> bool) -> ChatSnapshot {
    let mut matches = chat.snapshots().filter(|snapshot| std::future::ready(holds(snapshot)));
    tokio::time::timeout(PATIENCE, matches.next()).await.unwrap().unwrap()
}

fn ids(snapshot: &ChatSnapshot) -> Vec<&str> {
    snapshot.messages.iter().map(|message| message.id.as_str()).collect()
}

#[tokio::test]
async fn cuts_and_expired_tokens_lose_and_double_nothing() {
    for scheme in SOCKETS {
        let (novu, builder) = Novu::start(scheme).await;
        let chat = builder.connect().await.unwrap();
        let mut expected = vec![chat.send("Hello").await.unwrap()];
        for round in 1..=3 {
            novu.until(|seen| seen.opened >= round).await;
            novu.cut();
            novu.seen.send_modify(|seen| seen.token = "expired".into());
            for id in (0..8).map(|index| format!("{round}.{index}")) {
                novu.say("assistant", &id);
                expected.push(id);
            }
            until(&chat, |now| ids(now) == expected && now.connection == ChatConnection::CONNECTED).await;
        }
        novu.until(|seen| seen.sign_ins == 4).await;
        assert!(!support::logs::take().contains("made.up.jwt"));
    }
}

#[tokio::test]
async fn a_socket_is_kept_alive_and_replaced_when_it_goes_silent() {
    for scheme in SOCKETS {
        let (novu, builder) = Novu::start(scheme).await;
        let chat = builder.keep_alive(Duration::from_millis(200)).connect().await.unwrap();
        novu.until(|seen| seen.pings >= 2).await;
        novu.seen.send_modify(|seen| seen.is_mute = true);
        let lost = until(&chat, |now| now.connection == ChatConnection::RECONNECTING).await;
        assert_eq!(lost.connection_error.unwrap().code.unwrap(), "timeout");
        novu.seen.send_modify(|seen| seen.is_mute = false);
        until(&chat, |now| now.connection == ChatConnection::CONNECTED).await;
    }
}

#[tokio::test]
async fn a_paused_chat_has_no_socket_and_catches_up_when_it_resumes() {
    let (novu, builder) = Novu::start("ws").await;
    for id in ["a", "b", "c", "d"] {
        novu.say("assistant", id);
    }
    let chat = builder.conversation_id("conv_1").connect().await.unwrap();
    assert_eq!((ids(&chat.snapshot()), chat.snapshot().has_more), (vec!["b", "c", "d"], true));
    chat.load_older().await.unwrap();
    novu.until(|seen| seen.open == 1).await;
    chat.pause();
    novu.until(|seen| seen.open == 0).await;
    novu.say("assistant", "e");
    assert_eq!(chat.snapshot().connection, ChatConnection::PAUSED);
    chat.resume();
    assert!(!until(&chat, |now| ids(now) == ["a", "b", "c", "d", "e"]).await.has_more);
    let listed = chat.conversations(None).await.unwrap().conversations;
    assert_eq!(Vec::from_iter(listed.iter().map(|row| row.id.as_str())), ["conv_1"]);
}

#[tokio::test]
async fn a_failed_message_is_retried_by_its_id_and_no_secret_shows() {
    let (novu, builder) = Novu::start("ws").await;
    let chat = builder.max_retries(1).connect().await.unwrap();
    chat.send("Hi").await.unwrap();
    novu.seen.send_modify(|seen| (seen.refusals, seen.posts) = (vec![503, 409], Vec::new()));
    let mut sending = Box::pin(chat.send("Hello"));
    assert!((&mut sending).now_or_never().is_none());
    assert_eq!(chat.snapshot().messages.last().unwrap().status, ChatMessageStatus::SENDING);
    let error = sending.await.unwrap_err();
    let failed = chat.snapshot().messages.to_vec().remove(1);
    assert_eq!((failed.status, error.outcome()), (ChatMessageStatus::FAILED, Outcome::Unknown));
    assert_eq!(chat.retry(&failed.id).await.unwrap(), failed.id);
    assert_eq!(Vec::from_iter(chat.snapshot().messages.iter().map(|sent| sent.status.as_str())), ["sent"; 2]);
    let posts = novu.seen.borrow().posts.clone();
    assert_eq!(posts, vec![posts[0].clone(); 3]);
    let shown = format!("{error:?} {chat:?} {:?} {}", chat.snapshot(), support::logs::take());
    support::assert_mentions(&shown, "Bearer [secret]");
    assert!(!shown.contains("made.up.jwt") && !shown.contains(posts[0]["agentHash"].as_str().unwrap()));
}

#[tokio::test]
async fn two_clicks_are_two_and_a_resend_is_not() {
    let (novu, builder) = Novu::start("http").await;
    novu.emit(json!({ "type": "tool-approval-request", "approvalId": "ap", "denyActionId": "no" }));
    let chat = builder.conversation_id("conv_1").connect().await.unwrap();
    chat.send("Hi").await.unwrap();
    novu.seen.send_modify(|seen| {
        (seen.refusals, seen.token, seen.posts) = (vec![503], "expired".into(), Vec::new());
    });
    for _ in 0..2 {
        chat.click("m", "pick", Some("blue")).await.unwrap();
    }
    chat.answer_approval("ap", ChatDecision::DENY).await.unwrap();
    chat.answer_approval("ap", ChatDecision::TRUST_TOOL).await.unwrap_err();
    let posts = &novu.seen.borrow().posts;
    assert_eq!((&posts[0], &posts[3]["actionId"], posts.len()), (&posts[1], &json!("no"), 4));
    assert_ne!(posts[1]["idempotencyKey"], posts[2]["idempotencyKey"]);
}

#[tokio::test]
async fn a_post_waits_for_a_conversation_that_is_still_being_made() {
    let (novu, builder) = Novu::start("ws").await;
    let chat = builder.max_retries(0).connect().await.unwrap();
    let first = chat.send("One").await.unwrap();
    novu.seen.send_modify(|seen| seen.refusals = vec![404, 404]);
    let second = chat.send("Two").await.unwrap();
    assert_eq!(ids(&chat.snapshot()), [first, second]);
    assert_eq!(novu.seen.borrow().posts.len(), 4);
}

#[tokio::test]
async fn a_message_that_is_accepted_and_never_stored_fails_and_can_be_retried() {
    let (novu, builder) = Novu::start("http").await;
    novu.say("assistant", "welcome");
    novu.seen.send_modify(|seen| seen.drops_messages = true);
    let chat = builder.conversation_id("conv_1").connect().await.unwrap();
    let accepted = chat.send("Hello").await.unwrap();
    until(&chat, |now| now.messages.last().unwrap().status == ChatMessageStatus::FAILED).await;
    novu.seen.send_modify(|seen| seen.drops_messages = false);
    let stored = chat.retry(&accepted).await.unwrap();
    assert_eq!(ids(&chat.snapshot()), ["welcome", &stored]);
    assert_eq!(novu.seen.borrow().posts.len(), 2);
}

#[tokio::test]
async fn closing_or_dropping_ends_the_socket_and_the_snapshots() {
    let (novu, builder) = Novu::start("ws").await;
    let (closed, dropped) = (builder.clone().connect().await.unwrap(), builder.connect().await.unwrap());
    novu.until(|seen| seen.open > 0).await;
    let readers = [closed.snapshots(), dropped.snapshots()];
    closed.close();
    drop(dropped);
    for reader in readers {
        assert_eq!(reader.map(|last| last.connection).collect::<Vec<_>>().await, [ChatConnection::CLOSED]);
    }
    novu.until(|seen| seen.open == 0).await;
    assert_eq!(
        support::verdict(&closed.send("Hi").await.unwrap_err()),
        (ErrorKind::Config, Outcome::NotApplied)
    );
}

#[tokio::test]
async fn no_sign_in_can_create_a_keyless_trial() {
    let server = support::server::Server::start([]).await;
    for (application, subscriber) in [("", ""), (" ", "ada"), ("app", " "), ("pk_keyless_1", "ada")] {
        let builder = Chat::builder(application, ChatCredentials::new("bot", subscriber)).bypass_proxy();
        let refused = builder.api_url(&server.url).socket_url(&server.url).connect().await.unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::Validation);
    }
    assert_eq!(server.connections(), 0);
}
