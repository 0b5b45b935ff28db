use novu_agents_emulator::Emulator;

use super::{Serve, postgres};
use crate::model::{Model, NOTICE, texts, texts_after};
use crate::support::eventually;

/// Longer than any test waits.
const PATIENT: [&str; 2] = ["--shutdown-timeout", "3600"];

impl Serve {
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    async fn exit_code(&mut self) -> Option<i32> {
        eventually(self.process.wait()).await.unwrap().code()
    }
}

#[tokio::test]
async fn an_open_turn_finishes_while_a_successor_takes_the_port() {
    for signal in ["TERM", "INT"] {
        let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
        let mut serve = Serve::start(&novu, &model.url, &PATIENT).await;
        novu.user().say("Hello").unwrap();
        let run = model.next().await;
        serve.signal(signal);
        serve.log.after("stopping").await;
        tokio::net::TcpListener::bind(serve.url.trim_start_matches("http://")).await.unwrap();
        serve.log.after("waits for 1 turns").await;
        run.answer("Just in time.");
        assert_eq!(serve.exit_code().await, Some(0));
        assert_eq!(texts(&novu), ["Just in time."]);
    }
}

#[tokio::test]
async fn a_turn_that_outlasts_the_timeout_is_cut_off_and_its_user_told() {
    let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
    let mut serve = Serve::start(&novu, &model.url, &["--shutdown-timeout", "0.1"]).await;
    novu.user().say("Hello").unwrap();
    let _run = model.next().await;
    serve.signal("TERM");
    assert_eq!(serve.exit_code().await, Some(1));
    assert_eq!(texts(&novu), [NOTICE]);
    assert!(serve.log.after("cut off 1 turns").await.contains(novu.conversation_id()));
}

#[tokio::test]
async fn a_second_signal_cuts_off_and_the_user_is_still_told() {
    let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
    let mut serve = Serve::start(&novu, &model.url, &PATIENT).await;
    novu.user().say("Hello").unwrap();
    let _run = model.next().await;
    serve.signal("TERM");
    serve.log.after("waits for 1 turns").await;
    serve.signal("INT");
    assert_eq!(serve.exit_code().await, Some(1));
    assert_eq!(texts(&novu), [NOTICE]);
}

async fn the_next_process_takes_over(store: &str) {
    let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
    let flags = ["--store", store, "--shutdown-timeout", "0.1"];
    let mut first = Serve::start(&novu, &model.url, &flags).await;
    let asked = novu.user().say("Refund order 88").unwrap();
    let _unanswered = model.next().await;
    first.signal("TERM");
    assert_eq!(first.exit_code().await, Some(0));
    let log = first.log.whole().await;
    assert!(log.contains("back to the store") && !log.contains(postgres::PASSWORD), "{log}");

    // No request wakes this one.
    let mut second = Serve::start(&novu, &model.url, &["--store", store]).await;
    let run = model.next().await;
    run.assert_only_message("Refund order 88");
    run.ask_to_refund();
    asked.wait().await.unwrap();
    second.signal("TERM");
    assert_eq!(second.exit_code().await, Some(0));

    let _third = Serve::start(&novu, &model.url, &flags).await;
    let approved = novu.user().approve().unwrap();
    model.next().await.refund_as_approved();
    assert_eq!(texts_after(&novu, approved).await, ["Refunded."]);
}

#[tokio::test]
async fn with_sqlite_the_next_process_takes_over_a_turn_and_an_approval() {
    let folder = tempfile::tempdir().unwrap();
    the_next_process_takes_over(&format!("sqlite:{}", folder.path().join("agent.db").display())).await;
}

#[tokio::test]
async fn with_postgresql_the_next_process_takes_over_a_turn_and_an_approval() {
    let Some(server) = postgres::Server::start("-c fsync=off", ("", "")) else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs a PostgreSQL server");
        // Past the harness, which hides what a passing test prints.
        let _ = std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED: PostgreSQL is not installed\n");
        return;
    };
    the_next_process_takes_over(&server.url("postgres")).await;
}
