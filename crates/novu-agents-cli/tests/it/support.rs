use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

/// The command, cut off from the developer's own Novu account and proxy.
pub fn novu_agents(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_novu-agents"));
    command.args(args).env_remove("NOVU_SECRET_KEY").env_remove("NOVU_API_URL").env("NO_PROXY", "127.0.0.1");
    command.env_remove("NOVU_AGENTS_STORE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command
}

pub async fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = command.spawn().unwrap();
    // The command may end without reading it all.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref()).await;
    let output = child.wait_with_output().await.unwrap();
    Finished {
        code: output.status.code().expect("ended by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// A request for the emulator's seeded conversation.
pub fn saying(markdown: &str) -> Value {
    json!({
        "conversationId": "6710f3a2c4b5d6e7f8091a2b",
        "integrationIdentifier": "slack-helpdesk",
        "reply": {"markdown": markdown},
    })
}
