use std::path::Path;

use serde_json::Value;
use tokio::process::Child;

use crate::support::{Output, closed_port, finish, novu_agents};

fn start(state: &Path, flags: &[&str]) -> Child {
    novu_agents(&["dev", "--port", "0"]).args(flags).env("XDG_STATE_HOME", state).spawn().unwrap()
}

async fn key_with(state: &Path) -> String {
    let mut dev = start(state, &["--json"]);
    let line = Output::of(dev.stdout.take()).after("").await;
    serde_json::from_str::<Value>(&line).unwrap()["secretKey"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_key_outlasts_a_restart_and_is_the_users_own() {
    let (state, other_state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let key = key_with(state.path()).await;
    assert_ne!(key, key_with(other_state.path()).await);
    let mut dev = start(state.path(), &[]);
    let mut output = Output::of(dev.stdout.take());
    output.after("Ctrl-C").await;
    let text = output.text;
    assert!(text.contains(&format!("export NOVU_SECRET_KEY={key}\n")), "{text}");
    assert!(text.contains("export NOVU_API_URL=http://127.0.0.1:"), "{text}");
    #[cfg(unix)]
    {
        let file = state.path().join("novu-agents/dev-key").metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600);
    }
}

#[tokio::test]
async fn it_starts_even_where_it_cannot_keep_a_key() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut dev = start(not_a_folder.path(), &[]);
    assert!(Output::of(dev.stderr.take()).after("").await.starts_with("warning: cannot keep a key"));
    Output::of(dev.stdout.take()).after("The playground is at").await;
}

#[tokio::test]
async fn it_says_that_the_bridge_is_down_without_its_query() {
    let socket = closed_port();
    let (bridge, state) =
        (format!("http://{}/api/novu", socket.local_addr().unwrap()), tempfile::tempdir().unwrap());
    let mut dev = start(state.path(), &["--bridge", &format!("{bridge}?token=hush")]);
    let line = Output::of(dev.stderr.take()).after("").await;
    assert!(line.contains(&format!("nothing answers at {bridge}. Start your agent")), "{line}");
}

#[tokio::test]
async fn a_bridge_that_is_no_url_is_a_clear_failure() {
    let run =
        finish(&mut novu_agents(&["dev", "--port", "0", "--secret-key", "k", "--bridge", "4000"]), "").await;
    assert!(run.code == 1 && run.stderr.contains("give one such as http://127.0.0.1:4000"), "{}", run.stderr);
}
