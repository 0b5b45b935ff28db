use novu_agents_emulator::Emulator;
use tokio::process::Command;

use super::{command, command_for};
use crate::model::Model;
use crate::support::{closed_port, eventually, finish};

async fn refuses(command: &mut Command, code: i32, words: &str) {
    let folder = tempfile::tempdir().unwrap();
    let run = eventually(finish(command.current_dir(&folder), "")).await;
    assert!(run.code == code && run.stderr.contains(words), "{}: {}", run.code, run.stderr);
    assert!(!run.stderr.contains("hush") && !run.stderr.contains("listening"), "{}", run.stderr);
}

#[tokio::test]
async fn a_bad_argument_is_named_with_its_fix() {
    let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
    refuses(&mut command(&novu, &[]), 2, "--ag-ui <URL>").await;
    refuses(&mut command(&novu, &["--ag-ui", &model.url]), 1, "--agent IDENTIFIER").await;
    refuses(&mut command_for(&novu, "localhost:8000/?key=hush", &[]), 1, "needs a whole URL").await;
    let with_password = model.url.replace("//", "//ann:hush@");
    refuses(&mut command_for(&novu, &with_password, &[]), 1, "NOVU_AG_UI_HEADER_AUTHORIZATION").await;
    for (flags, code, words) in [
        (["--overlap", "drop"], 2, "use `queue`, `merge` or `interrupt`"),
        (["--timeout", "2m"], 2, "a number of seconds"),
        (["--store", "mysql://ann:hush@127.0.0.1/db"], 1, "sqlite:"),
        (["--store", "sqlite:no/such/folder/agent.db"], 1, "cannot open the store"),
    ] {
        refuses(&mut command_for(&novu, &model.url, &flags), code, words).await;
    }
}

#[tokio::test]
async fn a_bad_variable_is_named_with_its_fix() {
    let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
    for (name, value, words) in [
        ("NOVU_SECRET_KEY", "", "Set NOVU_SECRET_KEY"),
        ("PORT", "http", "PORT is `http`"),
        ("NOVU_AG_UI_HEADER_X_KEY", "hush\nhush", "`x-key` has a line break"),
    ] {
        let mut command = command(&novu, &["--ag-ui", &model.url, "--agent", "a", "--host", "127.0.0.1"]);
        refuses(command.env("PORT", "0").env(name, value), 1, words).await;
    }
}

#[tokio::test]
async fn a_busy_port_or_a_store_that_is_down_stops_it_from_starting() {
    let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
    let port = model.url.rsplit(':').next().unwrap();
    let mut on_busy_port = command(&novu, &["--ag-ui", &model.url, "--agent", "a", "--port", port]);
    refuses(&mut on_busy_port, 1, "choose another with --port").await;

    let port = closed_port();
    let store = format!("postgres://ann:hush@{}/agent", port.local_addr().unwrap());
    refuses(command_for(&novu, &model.url, &[]).env("NOVU_AGENTS_STORE", store), 1, "cannot open the store")
        .await;
}
