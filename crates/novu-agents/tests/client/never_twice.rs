//! What the user ends up seeing, by the emulator's count.

use novu_agents::{CallOptions, Client, Outcome, Reply, ReplyRequest, Result, SentMessage};
use novu_agents_emulator::{Emulator, Fault, RandomFaults};

use crate::support::{emulator_client, pause_time};

fn saying(novu: &Emulator, text: &str) -> ReplyRequest {
    ReplyRequest::new(novu.conversation_id(), novu.integration_identifier(), Reply::new(text))
}

async fn say(client: &Client, novu: &Emulator, text: &str) -> Result<Option<SentMessage>> {
    client.send_reply(novu.agent_id(), saying(novu, text)).await
}

fn shown(novu: &Emulator) -> Vec<String> {
    let messages = novu.conversation(novu.conversation_id()).unwrap().messages;
    messages.into_iter().filter_map(|message| message.markdown).collect()
}

#[tokio::test]
async fn a_message_that_was_applied_and_then_failed_is_posted_once() {
    for fault in
        [Fault::DropResponse, Fault::PostedThenFailed, Fault::ServerError { status: 504, applied: true }]
    {
        let novu = Emulator::start().await.unwrap();
        novu.inject(fault);
        let error = say(&emulator_client(&novu).build().unwrap(), &novu, "Hi").await.unwrap_err();
        assert_eq!(error.outcome(), Outcome::Unknown, "{fault:?}");
        assert_eq!(shown(&novu), ["Hi"], "{fault:?}");
    }
}

#[tokio::test]
async fn with_idempotency_on_a_lost_response_is_recovered() {
    pause_time();
    let novu = Emulator::builder().idempotency(true).start().await.unwrap();
    let client = emulator_client(&novu).build().unwrap();
    say(&client, &novu, "One").await.unwrap();
    novu.inject(Fault::DropResponse);
    let sent = say(&client, &novu, "Two").await.unwrap().unwrap();
    assert_eq!(shown(&novu), ["One", "Two"]);
    assert_eq!(sent.message_id, novu.conversation(novu.conversation_id()).unwrap().messages[1].id);
}

#[tokio::test]
async fn a_call_repeated_with_its_own_key_posts_once_even_if_it_needed_a_fresh_key() {
    pause_time();
    let novu = Emulator::builder().idempotency(true).start().await.unwrap();
    novu.inject(Fault::PlatformFailure { status: 429 });
    for _ in 0..2 {
        let (client, options) =
            (emulator_client(&novu).build().unwrap(), CallOptions::new().idempotency_key("job-1"));
        client.send_reply_with(novu.agent_id(), saying(&novu, "Hi"), options).await.unwrap();
    }
    assert_eq!(shown(&novu), ["Hi"]);
}

#[tokio::test]
async fn resend_when_unsure_prefers_a_double_to_a_loss() {
    pause_time();
    let novu = Emulator::start().await.unwrap();
    novu.inject(Fault::DropResponse);
    say(&emulator_client(&novu).resend_when_unsure(true).build().unwrap(), &novu, "Hi").await.unwrap();
    assert_eq!(shown(&novu), ["Hi", "Hi"]);
}

#[tokio::test]
async fn under_random_faults_nothing_doubles_and_every_outcome_is_true() {
    pause_time();
    for idempotency in [false, true] {
        let novu = Emulator::builder().idempotency(idempotency).start().await.unwrap();
        novu.inject_random(RandomFaults::new(0.4, 88).among([
            Fault::DropRequest,
            Fault::DropResponse,
            Fault::RateLimit { retry_after: 0 },
            Fault::ServerError { status: 500, applied: true },
            Fault::ServerError { status: 503, applied: false },
            Fault::PlatformFailure { status: 400 },
            Fault::PlatformFailure { status: 429 },
            Fault::PostedThenFailed,
        ]));
        let client = emulator_client(&novu).max_retries(2).build().unwrap();
        let mut failures = 0;
        for text in (0..50).map(|number| number.to_string()) {
            let outcome = say(&client, &novu, &text).await.err().map(|error| error.outcome());
            let copies = shown(&novu).iter().filter(|shown| **shown == text).count();
            let is_true = matches!(
                (outcome, copies),
                (None, 1) | (Some(Outcome::NotApplied), 0) | (Some(Outcome::Unknown), 0 | 1)
            );
            assert!(is_true, "{outcome:?} with {copies} copies");
            failures += usize::from(outcome.is_some());
        }
        assert!((1..50).contains(&failures));
    }
}
