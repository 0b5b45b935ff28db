use bytes::Bytes;
use http::{Request, Response};
use novu_agents_emulator::Emulator;
use novu_agents_protocol::signature::verify;
use serde_json::json;
use tokio::sync::mpsc;

use crate::support::{Page, items};

/// Wants `discover` signed too, as Novu's own framework does.
fn strict_bridge(request: &Request<Bytes>) -> Response<Bytes> {
    let signature = request.headers()["novu-signature"].to_str().ok();
    let body: &[u8] = if request.body().is_empty() { b"{}" } else { request.body() };
    let (status, answer) = match verify("its-key", signature, body, None) {
        Err(_) => (401, json!({"code": "SignatureMismatchError"})),
        Ok(_) if request.method() == "POST" => (404, json!({})),
        Ok(_) => {
            (200, json!({"agents": [{"agentId": "sales"}, {"agentId": "no good"}, {"agentId": "billing"}]}))
        }
    };
    Response::builder().status(status).body(answer.to_string().into()).unwrap()
}

async fn start(key: &str, bridge: fn(&Request<Bytes>) -> Response<Bytes>) -> (Page, String) {
    let (reports, mut reported) = mpsc::unbounded_channel();
    let builder =
        Emulator::builder().secret_key(key).bridge_fn(move |request| async move { bridge(&request) });
    let page = Page::with(builder.on_bridge_change(move |text| drop(reports.send(text.to_owned())))).await;
    (page, reported.recv().await.unwrap())
}

#[tokio::test]
async fn each_agent_of_the_bridge_gets_a_conversation() {
    let (page, report) = start("its-key", strict_bridge).await;
    assert_eq!((page.novu.agent_id(), report.as_str()), ("sales", "Serving sales, billing."));
    let rows = items(&page.view(json!({})).await, "conversations");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["agentId"])), ["sales", "billing"]);
}

#[tokio::test]
async fn another_key_and_a_wrong_path_are_told_apart() {
    let (_, report) = start("another-key", strict_bridge).await;
    assert!(report.contains("has another key"), "{report}");
    let (_, report) = start("its-key", |_| Response::builder().status(404).body(Bytes::new()).unwrap()).await;
    assert!(report.contains("names no agent (status 404). Check the path"), "{report}");
}
