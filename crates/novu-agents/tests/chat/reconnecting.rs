//! When a chat tries again, and when it stops.

use std::time::{Duration, Instant};

use novu_agents::*;

use crate::novu::Novu;
use crate::{SOCKETS, ids, until};

/// A chat whose socket is open and which has read all that it wants to.
async fn settled(scheme: &str) -> (Novu, Chat) {
    let (novu, builder) = Novu::start(scheme).await;
    let chat = builder.max_retries(0).connect().await.unwrap();
    until(&chat, |now| now.connection == ChatConnection::CONNECTED).await;
    (novu, chat)
}

fn expire_token(novu: &Novu, sign_in_refusal: u16) {
    novu.seen
        .send_modify(|seen| (seen.token, seen.sign_in_refusal) = ("expired".into(), Some(sign_in_refusal)));
}

/// The refusal's snapshot. Without one, the test ends at the third attempt instead of waiting.
async fn until_refused(novu: &Novu, chat: &Chat) -> ChatSnapshot {
    let before = novu.seen.borrow().sign_ins;
    tokio::select! {
        refused = until(chat, |now| now.connection.as_str() == "refused") => refused,
        () = novu.until(|seen| seen.sign_ins >= before + 3) => panic!("the chat keeps signing in"),
    }
}

#[tokio::test]
async fn a_server_that_answers_one_ping_and_closes_is_tried_less_and_less_often() {
    for scheme in SOCKETS {
        let (novu, builder) = Novu::start(scheme).await;
        novu.seen.send_modify(|seen| seen.hangs_up = true);
        let started = Instant::now();
        let _chat = builder.connect().await.unwrap();
        novu.until(|seen| seen.opened >= 4).await;
        // Three waits, each at the shortest that its jitter allows.
        assert!(started.elapsed() >= Duration::from_millis(250 + 500 + 1000), "{scheme}");
    }
}

#[tokio::test]
async fn a_refused_sign_in_stops_the_chat_until_it_is_resumed() {
    for (scheme, status, code) in [("ws", 400, "validation"), ("http", 404, "not_found")] {
        let (novu, chat) = settled(scheme).await;
        expire_token(&novu, status);
        novu.cut();
        assert_eq!(until_refused(&novu, &chat).await.connection_error.unwrap().code.unwrap(), code);

        // With the clock paused, an hour passes as soon as no timer before it is left.
        tokio::time::pause();
        tokio::time::sleep(Duration::from_secs(3600)).await;
        tokio::time::resume();
        assert_eq!((novu.seen.borrow().sign_ins, chat.snapshot().connection.as_str()), (2, "refused"));

        chat.resume();
        until_refused(&novu, &chat).await;
        assert_eq!(novu.seen.borrow().sign_ins, 3);
        novu.seen.send_modify(|seen| seen.sign_in_refusal = None);
        chat.resume();
        let again = until(&chat, |now| now.connection == ChatConnection::CONNECTED).await;
        assert_eq!(again.connection_error, None);
    }
}

#[tokio::test]
async fn a_refusal_that_reading_history_meets_stops_the_chat_until_a_message_gets_through() {
    let (novu, chat) = settled("ws").await;
    novu.say("assistant", "first");
    chat.open(Some("conv_1")).await.unwrap();
    // Opening leaves a read to the background task, which has not run yet. The socket stays open.
    expire_token(&novu, 400);
    until_refused(&novu, &chat).await;
    novu.until(|seen| seen.open == 0).await;

    novu.seen.send_modify(|seen| seen.sign_in_refusal = None);
    let sent = chat.send("Hello").await.unwrap();
    novu.say("assistant", "answer");
    until(&chat, |now| ids(now) == ["first", &sent, "answer"] && now.connection == ChatConnection::CONNECTED)
        .await;
}

#[tokio::test]
async fn a_sign_in_that_fails_for_now_is_tried_again() {
    for status in [429, 503] {
        let (novu, chat) = settled("ws").await;
        expire_token(&novu, status);
        novu.cut();
        novu.until(|seen| seen.sign_ins >= 2).await;
        novu.seen.send_modify(|seen| seen.sign_in_refusal = None);
        novu.until(|seen| seen.opened == 2).await;
        until(&chat, |now| now.connection == ChatConnection::CONNECTED).await;
    }
}
