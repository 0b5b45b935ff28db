//! What one sender or one conversation can take from the others.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use http::Request;
use http_body::Frame;
use http_body_util::StreamBody;
use serde_json::{Value, json};
use tower_service::Service;

use crate::rig::{Notes, Rig, changed, echo, entry, gated, message, now, read, signed};
use crate::support::{CONVERSATION, assert_mentions};

const MIB: usize = 1024 * 1024;

fn upload(
    rig: &Rig,
    signature: Option<String>,
    chunks: impl Stream<Item = Bytes> + Send + 'static,
) -> impl Future<Output = (u16, Value)> {
    let mut request = Request::post("/")
        .body(StreamBody::new(chunks.map(|chunk| Ok::<_, Infallible>(Frame::data(chunk)))))
        .unwrap();
    request.headers_mut().extend(
        signature
            .map(|header| ("novu-signature".parse::<http::HeaderName>().unwrap(), header.parse().unwrap())),
    );
    rig.bridge.clone().call(request).then(|response| read(response.unwrap()))
}

#[tokio::test]
async fn a_missing_malformed_or_stale_signature_is_refused_before_the_body() {
    let rig = Rig::start(echo()).await;
    for (signature, code) in [
        (None, "SignatureNotFoundError"),
        (Some("nonsense".into()), "SignatureInvalidError"),
        (Some(format!("t={},v1=00", now() - 301_000)), "SignatureExpiredError"),
    ] {
        let (status, refusal) = upload(&rig, signature, stream::pending()).now_or_never().unwrap();
        assert_eq!((status, refusal["code"].as_str()), (401, Some(code)));
    }
}

#[tokio::test]
async fn stalled_bodies_share_one_budget_and_an_honest_delivery_takes_their_room() {
    let rig = Rig::with(echo(), |builder| builder.max_delivery_bytes(8 * MIB)).await;
    let (gate, mut stalled) = (Notes::<()>::new(), Vec::new());
    for _ in 0..10 {
        let gate = gate.clone();
        let end = stream::once(async move { gate.reach(1).map(|_| Bytes::new()).await });
        let body = stream::iter([Bytes::from(vec![b' '; 8 * MIB])]).chain(end);
        stalled.push(Box::pin(upload(&rig, Some(format!("t={},v1=00", now())), body)));
        assert!(stalled.last_mut().unwrap().now_or_never().is_none());
    }
    let (head, body) = signed(message("honest")).into_parts();
    let signature = head.headers["novu-signature"].to_str().unwrap().into();
    let bytes = stream::iter(body.into_bytes()).map(|byte| Bytes::from(vec![byte]));
    assert_eq!(upload(&rig, Some(signature), bytes).await.0, 200);
    assert_eq!(rig.drain().await, ["You said honest"]);

    gate.add(());
    let statuses = futures_util::future::join_all(stalled).await;
    // The budget is 32 MiB, and the honest delivery took the room of one of the four that fitted.
    assert_eq!(statuses.iter().filter(|(status, _)| *status == 401).count(), 3);
    assert!(statuses.iter().all(|(status, _)| [401, 503].contains(status)));
}

#[tokio::test]
async fn one_conversations_large_deliveries_leave_room_for_the_others() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    let large =
        |text: String| changed(message(&text), json!({ "history": [entry("agent", &"x".repeat(9 * MIB))] }));
    let mut statuses = Vec::new();
    for number in 0..6 {
        statuses.push(rig.post(large(number.to_string())).await.0);
    }
    assert_eq!(statuses, [200, 200, 200, 200, 200, 503]);
    rig.deliver(changed(message("other"), json!({ "conversationId": rig.novu.open_conversation("slack") })))
        .await;
    assert_eq!(started.reach(2).await, ["0", "other"]);
}

#[tokio::test]
async fn small_values_count_for_the_memory_that_they_take() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    // 200 kB of text, and 100,000 values of at least 32 bytes each: 60 of them are over 160 MiB.
    let table = changed(entry("agent", ""), json!({ "richContent": { "rows": vec![0; 100_000] } }));
    let template = changed(message("hi"), json!({ "history": [table] })).to_string();
    for _ in 0..60 {
        rig.deliver(template.replace(CONVERSATION, &rig.novu.open_conversation("slack"))).await;
    }
    tokio::task::yield_now().await;
    assert!((1..53).contains(&started.all().len()), "{} started", started.all().len());
    gate.add("open");
    started.reach(60).await;
}

#[tokio::test]
async fn a_closed_bridge_fails_its_health_check() {
    let rig = Rig::start(echo()).await;
    rig.drain().await;
    let (status, refusal) =
        read(rig.bridge.handle(Request::get("/?action=health-check").body("").unwrap()).await).await;
    assert_eq!(status, 503);
    assert_mentions(refusal, "closed");
}
