use serde_json::json;

use crate::support::{Finished, finish, novu_agents};

const STORE: &str = include_str!("../../../novu-agents/tests/bridge/store/schema-1.sql");

#[tokio::test]
async fn an_operator_sees_retries_and_erases_what_a_store_holds() {
    let folder = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(folder.path().join("agent.db")).unwrap().execute_batch(STORE).unwrap();
    let store = async |args: &[&str]| -> Finished {
        let mut command = novu_agents(&[&["store"], args].concat());
        finish(command.current_dir(&folder).env("NOVU_AGENTS_STORE", "sqlite:agent.db"), "").await
    };
    let status = store(&["status"]).await.stdout;
    assert_eq!(
        status,
        "unfinished  2, the oldest since 2026-01-01T00:00:01Z\nfailed      1\ndone        1\n"
    );
    let failed = store(&["failed"]).await.stdout;
    let (id, rest) = failed.split_once("  ").unwrap();
    assert_eq!(rest, "2026-01-01T00:00:00Z  helpdesk  6710f3a2c4b5d6e7f8091a2b\n  It was given up on.\n");

    assert_eq!(store(&["retry", id]).await.code, 0);
    assert_eq!(store(&["status", "--json"]).await.json()["unfinished"], 3);
    let again = store(&["retry", id]).await;
    assert_eq!((again.code, again.stderr.contains("No failed delivery has this id")), (1, true));

    let erased = store(&["forget", "6710f3a2c4b5d6e7f8091a2b", "--json"]).await;
    assert_eq!(erased.json(), json!({ "erasedDeliveries": 4 }));
    assert_eq!(store(&["status", "--json"]).await.json()["unfinished"], 0);
}

#[tokio::test]
async fn a_store_that_is_not_named_or_not_there_is_not_made() {
    let folder = tempfile::tempdir().unwrap();
    for (args, fix) in [
        (&["store", "status"][..], "NOVU_AGENTS_STORE"),
        (&["store", "status", "--store", "sqlite:typo.db"], "no such file"),
        (&["store", "failed", "--store", "memory"], "Name a database"),
    ] {
        let finished = finish(novu_agents(args).current_dir(&folder), "").await;
        assert_eq!((finished.code, finished.stderr.contains(fix)), (1, true), "{}", finished.stderr);
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
