use std::path::Path;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::Child;

use crate::support::{closed_port, finish, novu_agents};

fn start(state: &Path, flags: &[&str]) -> Child {
    novu_agents(&["dev", "--port", "0"]).args(flags).env("XDG_STATE_HOME", state).spawn().unwrap()
}

async fn read_up_to(stream: Option<impl AsyncRead + Unpin>, end: &str) -> String {
    let (mut reader, mut text) = (BufReader::new(stream.unwrap()), String::new());
    while !text.contains(end) {
        assert_ne!(reader.read_line(&mut text).await.unwrap(), 0, "it ended after: {text}");
    }
    text
}

async fn key_with(state: &Path) -> String {
    let line = read_up_to(start(state, &["--json"]).stdout.as_mut(), "\n").await;
    serde_json::from_str::<Value>(&line).unwrap()["secretKey"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_key_outlasts_a_restart_and_is_the_users_own() {
    let (state, other_state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let key = key_with(state.path()).await;
    assert_ne!(key, key_with(other_state.path()).await);
    let text = read_up_to(start(state.path(), &[]).stdout.as_mut(), "Ctrl-C").await;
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
    assert!(read_up_to(dev.stderr.as_mut(), "\n").await.starts_with("warning: cannot keep a key"));
    read_up_to(dev.stdout.as_mut(), "The playground is at").await;
}

#[tokio::test]
async fn it_says_that_the_bridge_is_down_without_its_query() {
    let socket = closed_port();
    let (bridge, state) =
        (format!("http://{}/api/novu", socket.local_addr().unwrap()), tempfile::tempdir().unwrap());
    let mut dev = start(state.path(), &["--bridge", &format!("{bridge}?token=hush")]);
    let line = read_up_to(dev.stderr.as_mut(), "\n").await;
    assert!(line.contains(&format!("nothing answers at {bridge}. Start your agent")), "{line}");
}

#[tokio::test]
async fn a_bridge_that_is_no_url_is_a_clear_failure() {
    let run =
        finish(&mut novu_agents(&["dev", "--port", "0", "--secret-key", "k", "--bridge", "4000"]), "").await;
    assert!(run.code == 1 && run.stderr.contains("give one such as http://127.0.0.1:4000"), "{}", run.stderr);
}
