use novu_agents_emulator::{Emulator, Fault};
use serde_json::json;
use tokio::process::Command;

use crate::support::{finish, novu_agents, saying};

fn reply(novu: &Emulator, args: &[&str]) -> Command {
    let mut command = novu_agents(&["reply", "helpdesk"]);
    command.args(args).env("NOVU_API_URL", novu.url()).env("NOVU_SECRET_KEY", novu.secret_key());
    command
}

#[tokio::test]
async fn a_reply_is_sent_and_its_ids_are_printed() {
    let novu = Emulator::start().await.unwrap();
    let run =
        finish(&mut reply(&novu, &["-", "--json", "--idempotency-key", "job-1"]), saying("Hi").to_string())
            .await;
    let seen = novu.conversation(novu.conversation_id()).unwrap();
    let ids = json!({"messageId": seen.messages[0].id, "platformThreadId": seen.platform_thread_id});
    assert_eq!((run.code, run.json()), (0, ids));
    assert_eq!(novu.requests()[0].idempotency_key.as_deref(), Some("job-1"));
}

#[tokio::test]
async fn a_file_from_windows_sends_what_a_clean_one_does() {
    let (novu, folder) = (Emulator::start().await.unwrap(), tempfile::tempdir().unwrap());
    let request = saying("Café 😀\nSecond line");
    let text = format!("\u{feff}{request:#}\n").replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let path = folder.path().join("my reply.json");
        std::fs::write(&path, bytes).unwrap();
        let run = finish(reply(&novu, &[]).arg(path), "").await;
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    }
    assert_eq!(novu.requests().iter().map(|sent| &sent.body).collect::<Vec<_>>(), [&request; 3]);
}

#[tokio::test]
async fn an_invalid_request_is_not_sent() {
    let novu = Emulator::start().await.unwrap();
    for (input, fragment) in [(saying(" ").to_string(), "$.reply.markdown"), ("{".to_owned(), "line 1")] {
        let run = finish(&mut reply(&novu, &["-"]), input).await;
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(fragment), "{}", run.stderr);
    }
    assert_eq!(novu.request_count(), 0);
}

#[tokio::test]
async fn a_missing_or_wrong_key_is_explained_and_never_shown() {
    let novu = Emulator::start().await.unwrap();
    let missing = finish(reply(&novu, &["-"]).env_remove("NOVU_SECRET_KEY"), saying("Hi").to_string()).await;
    assert!(missing.code == 1 && missing.stderr.contains("NOVU_SECRET_KEY"), "{}", missing.stderr);

    let wrong =
        finish(reply(&novu, &["-", "--json"]).env("NOVU_SECRET_KEY", "hunter2"), saying("Hi").to_string())
            .await;
    assert_eq!((wrong.code, wrong.json()["error"]["kind"].take()), (1, json!("authentication")));
    assert!(!(wrong.stdout + &wrong.stderr).contains("hunter2"));
}

#[tokio::test]
async fn a_lost_or_late_response_is_reported_as_unknown() {
    for (fault, timeout, kind) in [(Fault::DropResponse, "30", "connection"), (Fault::Hang, "1", "timeout")] {
        let novu = Emulator::start().await.unwrap();
        novu.inject(fault);
        let run =
            finish(&mut reply(&novu, &["-", "--json", "--timeout", timeout]), saying("Hi").to_string()).await;
        let error = run.json()["error"].take();
        assert_eq!((run.code, &error["kind"], &error["outcome"]), (1, &json!(kind), &json!("unknown")));
        assert_eq!(novu.request_count(), 1);
    }
}
