//! A request that waits for the platform half applied, and a copy that arrives meanwhile.

use novu_agents_emulator::{Emulator, Fault};
use serde_json::json;

use crate::support::{INGEST, Novu, message, send, signal};

fn trigger(workflow: &str) -> serde_json::Value {
    signal(json!({"type": "trigger", "workflowId": workflow}))
}

#[tokio::test]
async fn a_batch_waits_at_its_first_post_and_a_copy_doubles_all_but_the_message() {
    let novu = Novu::start().await;
    let events = [trigger("before"), message("a", "Paid"), trigger("after")];
    novu.emulator.inject(Fault::StallMidway { disconnects: false, fails: false });
    let first = tokio::spawn(send(novu.post(INGEST, &novu.batch(&events))));
    novu.emulator.wait_for_requests(1).await;
    assert_eq!(novu.history(), ["trigger"]);

    assert_eq!(novu.ingest(&events).await.status, 200);
    assert_eq!(novu.history(), ["trigger"; 3]);
    novu.emulator.release();
    assert_eq!(first.await.unwrap().status, 200);
    assert_eq!(novu.history(), ["trigger", "trigger", "trigger", "message", "trigger"]);
}

#[tokio::test]
async fn a_copy_gets_200_for_a_message_whose_post_then_fails() {
    let novu = Novu::start().await;
    let events = [message("a", "Paid")];
    novu.emulator.inject(Fault::StallMidway { disconnects: false, fails: true });
    let first = tokio::spawn(send(novu.post(INGEST, &novu.batch(&events))));
    novu.emulator.wait_for_requests(1).await;
    assert_eq!(novu.ingest(&events).await.status, 200);
    novu.emulator.release();
    assert_eq!((first.await.unwrap().status, novu.texts().len()), (502, 0));

    novu.ingest(&events).await;
    assert_eq!(novu.texts(), ["Paid"]);
}

#[tokio::test]
async fn a_reply_goes_on_without_its_caller_and_holds_its_key() {
    let novu = Novu::with(Emulator::builder().idempotency(true)).await;
    let actions =
        json!({"toolResults": [{"toolCallId": "call_1"}], "reply": {"markdown": "Paid"}, "resolve": {}});
    let post =
        || novu.post(crate::support::REPLY, &novu.addressed(actions.clone())).header("idempotency-key", "k");
    novu.emulator.inject(Fault::StallMidway { disconnects: true, fails: false });
    assert!(post().send().await.is_err());
    assert_eq!((send(post()).await.status, novu.history()), (409, vec!["toolResult".to_owned()]));

    novu.emulator.release();
    let replayed = send(post()).await;
    assert_eq!((replayed.status, replayed.header("idempotency-replay")), (200, Some("true")));
    assert_eq!(novu.history(), ["toolResult", "message", "resolve"]);
}

#[tokio::test]
async fn a_request_with_no_post_does_not_wait() {
    let novu = Novu::start().await;
    novu.emulator.inject(Fault::StallMidway { disconnects: true, fails: true });
    assert_eq!(novu.ingest(&[trigger("only")]).await.status, 200);
    assert_eq!(novu.history(), ["trigger"]);
}
