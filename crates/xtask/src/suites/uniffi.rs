//! What the Swift and Kotlin suites share.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use super::{Build, python, target_folder};

pub const LIBRARY: &str = "novu_agents_uniffi";

/// Writes UniFFI's half of the package for `language`.
pub(super) fn bind(shell: &Shell, build: &Build, language: &str, library: &Path) -> Result<()> {
    let bindgen = build.executable("uniffi-bindgen");
    Ok(cmd!(shell, "{bindgen} {language} {library}").run()?)
}

/// Cargo puts its own folders on the loader's path, where they would win over a package's library.
pub(super) fn hide_cargo_libraries(shell: &Shell) -> Result<()> {
    for variable in ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"] {
        if let Some(folders) = shell.var_os(variable) {
            let others =
                std::env::split_paths(&folders).filter(|folder| !folder.starts_with(target_folder()));
            shell.set_var(variable, std::env::join_paths(others)?);
        }
    }
    Ok(())
}

/// What the examples run against: an emulator whose bridge is the Python support agent, with HMAC on.
pub(super) struct Novu {
    details: Value,
    servers: Vec<Server>,
}

impl Novu {
    pub fn start(shell: &Shell, build: &Build) -> Result<Self> {
        let python = python::set_up(shell)?;
        python::place_native_module(shell, build)?;
        // Each of the two servers must be told the other's address.
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mut novu = Self::emulate(build, &format!("http://127.0.0.1:{port}/api/novu"))?;
        novu.control("PATCH", "switches", r#"{"subscriberHmac": true, "agentHmac": true}"#)?;
        novu.serve_agent(&python, port)?;
        Ok(novu)
    }

    fn emulate(build: &Build, bridge: &str) -> Result<Self> {
        let mut command = Command::new(build.executable("novu-agents"));
        command.args(["emulate", "--json", "--port", "0", "--bridge", bridge]).stdout(Stdio::piped());
        let mut emulator = Server(command.spawn()?);
        let mut line = String::new();
        BufReader::new(emulator.0.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        let details = serde_json::from_str(&line).context("the emulator did not start")?;
        Ok(Self { details, servers: vec![emulator] })
    }

    fn serve_agent(&mut self, python: &Path, port: u16) -> Result<()> {
        let mut command = Command::new(python);
        command.args(["-m", "uvicorn", "serve_fastapi:app", "--no-access-log", "--port", &port.to_string()]);
        command.current_dir(crate::root().join("examples/python")).envs(self.variables());
        let mut agent = Server(command.stderr(Stdio::piped()).spawn()?);
        let log = BufReader::new(agent.0.stderr.take().context("no output")?);
        self.servers.push(agent);
        let mut log = log.lines().map_while(Result::ok).inspect(|line| eprintln!("agent: {line}"));
        ensure!(log.any(|line| line.contains("Uvicorn running")), "the support agent did not start");
        std::thread::spawn(|| log.for_each(drop));
        Ok(())
    }

    pub fn run(&self, example: Cmd) -> Result<()> {
        Ok(example.envs(self.variables()).run()?)
    }

    /// The reply example must have left one card in the emulator's first conversation.
    pub fn check_reply(&self) -> Result<()> {
        let path = format!("conversations/{}", self.detail("conversationId"));
        let messages = &self.control("GET", &path, "")?["messages"];
        ensure!(messages[0]["card"].is_object() && messages[1].is_null(), "the example left {messages}");
        Ok(())
    }

    fn variables(&self) -> [(&'static str, &str); 3] {
        [
            ("NOVU_API_URL", self.detail("url")),
            ("NOVU_SECRET_KEY", self.detail("secretKey")),
            ("NOVU_APPLICATION_IDENTIFIER", self.detail("applicationIdentifier")),
        ]
    }

    fn detail(&self, name: &str) -> &str {
        self.details[name].as_str().unwrap_or_default()
    }

    fn control(&self, method: &str, path: &str, body: &str) -> Result<Value> {
        let mut connection = TcpStream::connect(self.detail("url").trim_start_matches("http://"))?;
        let (key, length) = (self.detail("secretKey"), body.len());
        let headers = format!("Authorization: ApiKey {key}\r\nContent-Length: {length}");
        write!(connection, "{method} /_emulator/{path} HTTP/1.0\r\n{headers}\r\n\r\n{body}")?;
        let mut response = String::new();
        connection.read_to_string(&mut response)?;
        let (head, body) = response.split_once("\r\n\r\n").unwrap_or_default();
        ensure!(head.split(' ').nth(1) == Some("200"), "the emulator refused {path}: {body}");
        Ok(serde_json::from_str(body)?)
    }
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
