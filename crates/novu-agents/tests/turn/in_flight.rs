//! The connection breaks while Novu is still applying a request, so a resend would meet its first copy.

use std::time::Duration;

use novu_agents::{Client, ConversationRef, NovuError, Outcome, ToolResult, Trigger};
use novu_agents_emulator::{Conversation, Emulator, Fault, RandomFaults, Release};
use serde_json::json;

use crate::support::{emulator_client, pause_time};

const SLOW_POST: Fault = Fault::StallMidway { disconnects: true, fails: false };

async fn start(ingest: bool, idempotency: bool) -> (Emulator, Client, ConversationRef) {
    let builder = Emulator::builder().release(Release::V3_19).ingest(ingest).idempotency(idempotency);
    let novu = builder.start().await.unwrap();
    let client = emulator_client(&novu).build().unwrap();
    let conversation = ConversationRef::new(novu.agent_id(), novu.conversation_id())
        .with_integration_identifier(novu.integration_identifier());
    // This shows the client whether the server honours keys.
    client.turn(conversation.clone(), async |turn| turn.reply("Hello").await.map(drop)).await.unwrap();
    (novu, client, conversation)
}

fn seen(novu: &Emulator) -> Conversation {
    novu.conversation(novu.conversation_id()).unwrap()
}

fn count(novu: &Emulator, text: &str) -> usize {
    seen(novu).history.iter().filter(|activity| json!(activity).to_string().contains(text)).count()
}

/// Lets the held requests go on. They run on this test's thread, all before it is polled again.
async fn finish_posting(novu: &Emulator) {
    novu.release();
    while count(novu, "Refunded") == 0 {
        tokio::task::yield_now().await;
    }
}

async fn refund(client: &Client, conversation: ConversationRef) -> Result<(), NovuError> {
    client
        .turn(conversation, async |turn| {
            turn.trigger(Trigger::new("pay-out"))?;
            turn.tool_result(ToolResult::new("call_1")).await?;
            let reply = turn.reply("Refunded");
            turn.trigger(Trigger::new("send-receipt"))?;
            turn.resolve("Settled")?;
            reply.await.map(drop)
        })
        .await
}

fn counts(novu: &Emulator) -> [usize; 5] {
    ["pay-out", "call_1", "Refunded", "send-receipt", "Settled"].map(|text| count(novu, text))
}

#[tokio::test]
async fn on_ingest_a_message_is_resent_into_its_first_copy_and_nothing_doubles() {
    pause_time();
    let (novu, client, conversation) = start(true, false).await;
    novu.inject_random(RandomFaults::new(1.0, 1).among([SLOW_POST]));
    refund(&client, conversation).await.unwrap();
    let copies = novu.requests().into_iter().filter(|request| request.body.to_string().contains("Refunded"));
    assert_eq!(copies.map(|request| request.status).collect::<Vec<_>>(), [None, Some(200)]);
    assert_eq!(count(&novu, "Refunded"), 0);

    finish_posting(&novu).await;
    assert_eq!((counts(&novu), seen(&novu).messages.len()), ([1; 5], 2));
}

#[tokio::test]
async fn on_the_reply_route_a_message_is_not_resent_and_its_outcome_is_unknown() {
    let (novu, client, conversation) = start(false, false).await;
    novu.inject_random(RandomFaults::new(1.0, 1).among([SLOW_POST]));
    let error = refund(&client, conversation).await.unwrap_err();
    assert_eq!(error.outcome(), Outcome::Unknown);

    finish_posting(&novu).await;
    assert_eq!(counts(&novu)[..3], [1; 3]);
    assert!(counts(&novu).iter().all(|count| *count <= 1), "{:?}", counts(&novu));
    assert_eq!(seen(&novu).messages.len(), 2);
}

#[tokio::test]
async fn with_idempotency_a_resend_waits_for_its_first_copy_and_hears_how_that_ended() {
    pause_time();
    for (ingest, fails) in [(true, false), (true, true), (false, false), (false, true)] {
        let (novu, client, conversation) = start(ingest, true).await;
        novu.inject_random(
            RandomFaults::new(1.0, 1).among([Fault::StallMidway { disconnects: true, fails }]),
        );
        let turn = client.turn(conversation, async |turn| turn.reply("Refunded").await.map(drop));
        let release_after_the_resend = async {
            let mut requests = novu.requests();
            while requests.iter().all(|request| request.status != Some(409)) {
                requests = novu.wait_for_requests(requests.len() + 1).await;
            }
            novu.release();
        };
        let (result, released) =
            tokio::join!(turn, tokio::time::timeout(Duration::from_secs(60), release_after_the_resend));
        released.expect("the client did not resend");
        assert_eq!(
            (result.is_ok(), count(&novu, "Refunded")),
            (!fails, usize::from(!fails)),
            "ingest: {ingest}"
        );
    }
}
