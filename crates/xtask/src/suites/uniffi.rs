//! What the Swift and Kotlin suites share.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use super::Build;

pub const LIBRARY: &str = "novu_agents_uniffi";

/// Writes UniFFI's half of the package for `language`.
pub(super) fn bind(shell: &Shell, build: &Build, language: &str, library: &Path) -> Result<()> {
    let bindgen = build.executable("uniffi-bindgen");
    Ok(cmd!(shell, "{bindgen} {language} {library}").run()?)
}

/// Runs an example against a new emulator, whose conversation must then show one card.
pub(super) fn run_example(build: &Build, example: Cmd) -> Result<()> {
    let mut command = Command::new(build.executable("novu-agents"));
    command.args(["emulate", "--json", "--port", "0"]).stdout(Stdio::piped());
    let mut emulator = Emulator(command.spawn()?);
    let mut line = String::new();
    BufReader::new(emulator.0.stdout.as_mut().context("no output")?).read_line(&mut line)?;
    let details: Value = serde_json::from_str(&line).context("the emulator did not start")?;
    let [url, key, conversation] =
        ["url", "secretKey", "conversationId"].map(|name| details[name].as_str().unwrap_or_default());

    example.env("NOVU_API_URL", url).env("NOVU_SECRET_KEY", key).run()?;

    let (mut connection, mut response) =
        (TcpStream::connect(url.trim_start_matches("http://"))?, String::new());
    let request = format!(
        "GET /_emulator/conversations/{conversation} HTTP/1.0\r\nAuthorization: ApiKey {key}\r\n\r\n"
    );
    connection.write_all(request.as_bytes())?;
    connection.read_to_string(&mut response)?;
    let body: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap_or_default().1)?;
    let messages = &body["messages"];
    ensure!(messages[0]["card"].is_object() && messages[1].is_null(), "the example left {messages}");
    Ok(())
}

struct Emulator(Child);

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
