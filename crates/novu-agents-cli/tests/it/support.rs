use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpSocket;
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
    command.env_remove("NOVU_AGENTS_STORE").env_remove("PORT");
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

/// Fails a test that would otherwise hang.
pub async fn eventually<T>(event: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), event).await.expect("it never happened")
}

/// What a running process prints.
pub struct Output {
    reader: BufReader<Box<dyn AsyncRead + Unpin>>,
    /// All that has been read so far.
    pub text: String,
}

impl Output {
    pub fn of(stream: Option<impl AsyncRead + Unpin + 'static>) -> Self {
        Self { reader: BufReader::new(Box::new(stream.unwrap())), text: String::new() }
    }

    /// Reads on to the next line that holds `words`, and gives the rest of that line.
    pub async fn after(&mut self, words: &str) -> String {
        loop {
            let start = self.text.len();
            let read = eventually(self.reader.read_line(&mut self.text)).await.unwrap();
            assert_ne!(read, 0, "it ended without `{words}`: {}", self.text);
            if let Some((_, rest)) = self.text[start..].split_once(words) {
                return rest.trim_end().into();
            }
        }
    }

    /// All that it printed, once it has ended.
    pub async fn whole(mut self) -> String {
        eventually(self.reader.read_to_string(&mut self.text)).await.unwrap();
        self.text
    }
}

/// Bound but not listening, so that it refuses connections and nothing else can take its port.
pub fn closed_port() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket
}
