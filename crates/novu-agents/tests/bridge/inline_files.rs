//! Novu 3.19.0 repeats inline files in every delivery.

use novu_agents::{Bridge, Delivery, OutgoingFile, OutgoingMessage};
use serde_json::{Value, json};

use crate::rig::{Notes, Rig, agent, changed, echo, entry, message, signed, with};
use crate::support::{assert_mentions, logs};

const MIB: usize = 1024 * 1024;

/// A message whose history has files with this much base64 each.
fn after_files(text: &str, sizes: &[usize]) -> Value {
    let report = |size: &usize| {
        let files = json!([{ "filename": "report.bin", "data": "A".repeat(*size) }]);
        changed(entry("agent", "Report"), json!({ "richContent": { "markdown": "Report", "files": files } }))
    };
    changed(message(text), json!({ "history": Value::from_iter(sizes.iter().map(report)) }))
}

#[tokio::test]
async fn three_large_files_leave_the_conversation_online_and_their_data_is_not_held() {
    let seen = Notes::<Value>::new();
    let rig = Rig::start(agent().on_message(with!(seen => |ctx| {
        seen.add(json!(ctx.history()[2].rich_content));
        Ok("Still here")
    })))
    .await;
    rig.deliver(after_files("thanks", &[6 * MIB; 3])).await;
    assert_eq!(rig.drain().await, ["Still here"]);
    assert_eq!(seen.all(), [json!({ "markdown": "Report", "files": [{ "filename": "report.bin" }] })]);
}

#[tokio::test]
async fn a_delivery_for_a_queue_has_no_inline_data_and_still_verifies() {
    let rig = Rig::start(echo()).await;
    let delivery = rig.bridge.accept(&signed(after_files("thanks", &[MIB]))).delivery.unwrap();
    let stored = serde_json::to_string(&delivery).unwrap();
    assert!(stored.len() < 2000, "{}", stored.len());
    rig.bridge.run(&serde_json::from_str::<Delivery>(&stored).unwrap(), true).await.unwrap();
    assert_eq!(rig.replies(), ["You said thanks"]);
}

#[tokio::test]
async fn the_limit_is_an_option_and_its_refusal_names_it() {
    let rig = Rig::with(echo(), |builder| builder.max_delivery_bytes(MIB)).await;
    let (status, refusal) = rig.post(after_files("thanks", &[MIB])).await;
    assert_eq!(status, 413);
    assert_mentions(&refusal["message"], "over 1 MiB");
    assert_mentions(&refusal["message"], "max_delivery_bytes");
    assert_mentions(Bridge::builder([echo()]).max_delivery_bytes(0).build().unwrap_err(), "above zero");
}

/// What becomes of each of five files of 200 kB of base64, under a limit of 1 MiB.
async fn five_files(delivery: Value) -> Vec<String> {
    logs::install();
    let results = Notes::new();
    let sender = agent().on_message(with!(results => |ctx| {
        for _ in 0..5 {
            let file = OutgoingFile::from_bytes("report.bin", vec![0; 150_000])?;
            results.add(match ctx.reply(OutgoingMessage::new("Report").with_file(file)).await {
                Ok(_) if logs::take().contains("send the file by URL") => "warned".into(),
                Ok(_) => "sent".into(),
                Err(error) => error.violations()[0].rule.to_string(),
            });
        }
        Ok(())
    }));
    let rig = Rig::with(sender, |builder| builder.max_delivery_bytes(MIB)).await;
    rig.deliver(delivery).await;
    let posted = rig.drain().await.len();
    assert_eq!(posted, results.all().iter().filter(|result| *result != "file-history").count());
    results.all()
}

#[tokio::test]
async fn a_file_is_warned_of_and_then_refused_before_the_deliveries_get_too_large() {
    let refused = "file-history";
    assert_eq!(five_files(message("send")).await, ["sent", "sent", "warned", "warned", refused]);
    assert_eq!(
        five_files(after_files("send", &[600_000])).await,
        ["warned", refused, refused, refused, refused]
    );
}

#[tokio::test]
async fn a_server_that_cuts_its_history_is_refused_nothing() {
    let later = changed(message("send"), json!({ "previousMessage": null }));
    assert_eq!(five_files(later).await, ["sent", "sent", "warned", "warned", "warned"]);
}
