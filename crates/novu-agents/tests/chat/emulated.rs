//! `Chat` with an agent, through the emulator.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use novu_agents::*;
use novu_agents_emulator::{Fault, Step};
use tokio::sync::Notify;

use crate::rig::{Rig, echo, texts, until_said};
use crate::support::{logs, verdict};
use crate::{SOCKETS, until};

/// Streams an answer whose end waits for `go_on`, offers a button, and asks before it refunds.
fn refunds(go_on: Arc<Notify>) -> Agent {
    Agent::new("helpdesk")
        .on_message(move |ctx| {
            let go_on = go_on.clone();
            async move {
                let answer = ctx.stream_writer()?;
                answer.push("Let me look. ")?;
                go_on.notified().await;
                answer.push("Found it.")?;
                answer.finish().await?;
                Ok(Card::titled("Order 88").actions([CardButton::new("refund", "Refund it")]))
            }
        })
        .on_action(|ctx| async move {
            Ok(ctx.request_tool_approval(ToolCall::new("call-1", "refund"), None).await?)
        })
        .on_tool_approval(|ctx| async move { Ok(format!("Approved: {}", ctx.decision().approved)) })
}

#[tokio::test]
async fn a_streamed_answer_a_button_and_an_approval() {
    for scheme in SOCKETS {
        let go_on = Arc::new(Notify::new());
        let rig = Rig::start(scheme, refunds(go_on.clone())).await;
        let chat = rig.chat("helpdesk").await;
        chat.send("Refund?").await.unwrap();
        until(&chat, |now| {
            now.is_running && texts(now).last().is_some_and(|text| text.starts_with("Let me look."))
        })
        .await;
        go_on.notify_one();

        let offered = until(&chat, |now| now.messages.len() == 3).await;
        chat.click(&offered.messages.last().unwrap().id, "refund", None).await.unwrap();
        let asked = until(&chat, |now| !now.pending_actions.is_empty()).await;
        let [ChatPart::Approval(call)] = &asked.pending_actions[..] else { panic!("{asked:?}") };
        assert_eq!(call.tool_name, "refund");
        chat.answer_approval(&call.approval_id, ChatDecision::APPROVE).await.unwrap();

        let live = until_said(&chat, "Approved: true").await;
        assert_eq!(texts(&live), ["Refund?", "Let me look. Found it.", "Approved: true"]);
        assert_eq!(live.pending_actions, []);
        let reopened = rig.builder("helpdesk", "ana").conversation_id(live.conversation_id.as_ref().unwrap());
        let stored = reopened.connect().await.unwrap().snapshot();
        let parts =
            |all: &ChatSnapshot| Vec::from_iter(all.messages.iter().map(|message| message.parts.clone()));
        assert_eq!(parts(&stored), parts(&live));
    }
}

#[tokio::test]
async fn a_managed_agent_goes_on_once_its_link_is_opened() {
    for scheme in SOCKETS {
        let rig = Rig::start(scheme, echo()).await;
        let agents = rig.client.agents();
        let demo = agents.connector(&ConnectorOptions::new("novu-anthropic")).await.unwrap();
        let runtime =
            ManagedRuntimeSpec::new(demo.provider_id, demo.id).with_mcp_servers(["linear".to_owned()]);
        agents.create(NewAgent::new("Research", "research").with_managed_runtime(runtime)).await.unwrap();
        agents.link_provider("research", "novu-web-chat").await.unwrap();
        let answer = Step::Stream { chunks: vec!["Fi".into(), "led".into()] };
        rig.novu.script("research", [Step::ConnectMcp { mcp_id: "linear".into() }, answer]).unwrap();

        let chat = rig.chat("research").await;
        chat.send("File a bug").await.unwrap();
        let asked = until(&chat, |now| !now.pending_actions.is_empty()).await;
        let [ChatPart::McpConnection(link)] = &asked.pending_actions[..] else { panic!("{asked:?}") };
        let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        browser.get(&link.authorize_url).send().await.unwrap().error_for_status().unwrap();
        let done = until_said(&chat, "Filed").await;
        assert_eq!((texts(&done), done.pending_actions.len()), (vec!["File a bug", "Filed"], 0));
    }
}

#[tokio::test]
async fn a_paused_chat_catches_up_over_pages_and_a_new_one_loads_them_on_request() {
    for scheme in SOCKETS {
        let rig = Rig::start(scheme, echo()).await;
        let chat = rig.chat("helpdesk").await;
        chat.send("Hi").await.unwrap();
        let id = until_said(&chat, "Re Hi").await.conversation_id.unwrap();
        chat.pause();
        let mut expected = vec!["Hi".to_owned(), "Re Hi".to_owned()];
        expected.extend((0..250).map(|number| number.to_string()));
        let database_id = rig.novu.deliveries().remove(0).conversation_id;
        for text in &expected[2..] {
            rig.novu.user_says(&database_id, text).unwrap();
        }
        assert_eq!(texts(&chat.snapshot()), ["Hi", "Re Hi"]);
        chat.resume();
        until(&chat, |now| texts(now) == expected).await;

        let other_device = rig.builder("helpdesk", "ana").connect().await.unwrap();
        let listed = other_device.conversations(None).await.unwrap().conversations;
        assert_eq!(Vec::from_iter(listed.iter().map(|row| (&row.id, &*row.title))), [(&id, "Hi")]);
        other_device.open(Some(&id)).await.unwrap();
        for loaded in [100, 200] {
            let snapshot = other_device.snapshot();
            assert!(snapshot.has_more);
            assert_eq!(texts(&snapshot), expected[252 - loaded..]);
            other_device.load_older().await.unwrap();
        }
        assert_eq!(texts(&other_device.snapshot()), expected);
        assert!(!other_device.snapshot().has_more);
    }
}

async fn talk_through_fifty_cuts(scheme: &'static str) {
    let rig = Rig::start(scheme, echo()).await;
    let chat = rig.chat("helpdesk").await;
    for round in 0..50 {
        rig.novu.wait_for_chat_sockets(1).await;
        if round % 7 == 1 {
            rig.novu.inject(Fault::DropResponse);
        }
        chat.send(&round.to_string()).await.unwrap();
        if round % 5 == 0 {
            rig.novu.expire_chat_tokens();
        }
        assert_eq!(rig.novu.cut_chat_sockets(), 1);
    }
    let last =
        until(&chat, |now| now.messages.len() >= 100 && now.connection == ChatConnection::CONNECTED).await;
    let (answers, questions): (Vec<_>, Vec<_>) =
        texts(&last).into_iter().partition(|text| text.starts_with("Re"));
    assert_eq!(questions, Vec::from_iter((0..50).map(|round| round.to_string())));
    assert_eq!(answers, Vec::from_iter((0..50).map(|round| format!("Re {round}"))));
    assert_eq!(rig.novu.deliveries().len(), 50);
    let sign_ins = rig.novu.requests().into_iter().filter(|request| request.path == "/v1/inbox/session");
    assert_eq!(sign_ins.filter(|request| request.status == Some(201)).count(), 11);
}

#[tokio::test]
async fn fifty_cuts_and_expiring_tokens_lose_and_double_nothing() {
    join_all(SOCKETS.map(talk_through_fifty_cuts)).await;
    let log = logs::take();
    assert!(log.contains("reconnecting"));
    assert!(!log.contains("subscriber."), "the log shows a token");
}

#[tokio::test]
async fn a_silent_socket_is_replaced() {
    let rig = Rig::start("ws", echo()).await;
    let chat = rig.builder("helpdesk", "ana").keep_alive(Duration::from_millis(200)).connect().await.unwrap();
    chat.send("Hi").await.unwrap();
    until_said(&chat, "Re Hi").await;
    rig.novu.wait_for_chat_sockets(1).await;
    rig.novu.silence_chat_sockets();
    rig.novu.user_in(&rig.novu.deliveries()[0].conversation_id).say("Elsewhere").unwrap();
    until(&chat, |now| texts(now) == ["Hi", "Re Hi", "Elsewhere", "Re Elsewhere"]).await;
}

#[tokio::test]
async fn someone_elses_conversation_or_a_missing_hash_is_refused_and_shows_no_token() {
    let rig = Rig::start("ws", echo()).await;
    let chat = rig.chat("helpdesk").await;
    chat.send("Hi").await.unwrap();
    let id = chat.snapshot().conversation_id.unwrap();

    let foreign = rig.builder("helpdesk", "ben").conversation_id(id).connect().await.unwrap_err();
    assert_eq!(verdict(&foreign), (ErrorKind::NotFound, Outcome::NotApplied));
    let unvouched = rig.signing_in_with(ChatCredentials::new("helpdesk", "ana")).connect().await.unwrap_err();
    assert_eq!(unvouched.status(), Some(400));
    rig.novu.switch(|switches| switches.agent_active = false);
    let refused = chat.send("Anyone?").await.unwrap_err();
    assert_eq!(
        chat.snapshot().messages.iter().filter(|sent| sent.status == ChatMessageStatus::FAILED).count(),
        1
    );
    let shown = format!("{foreign:?} {unvouched:?} {refused:?} {chat:?} {:?}", chat.snapshot());
    assert!(shown.contains("inactive") && !shown.contains("subscriber."), "{shown}");
}
