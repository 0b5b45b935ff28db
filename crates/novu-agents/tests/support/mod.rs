//! What the test binaries of this crate share.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod logs;
pub mod server;
pub mod tls;

use std::process::Command;
use std::time::Duration;

use novu_agents::{Client, ClientBuilder, ErrorKind, NovuError, Outcome};
use novu_agents_emulator::Emulator;
use serde_json::{Value, json};

pub const KEY: &str = "4f9d1c7be2a8460f93b5d07c6e1a2f38";
pub const CONVERSATION: &str = "6710f3a2c4b5d6e7f8091a2b";

/// Pauses this runtime's clock, so that a wait costs no real time. Servers must run on the same runtime.
///
/// Tokio jumps to the next timer whenever no task is ready, even while bytes cross a socket. That timer
/// would be the request's timeout, so a ticker keeps each jump short.
pub fn pause_time() {
    tokio::time::pause();
    tokio::spawn(async {
        loop {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    });
}

/// A client of `url` that nothing in the environment can send elsewhere.
pub fn builder(url: &str) -> ClientBuilder {
    logs::install();
    Client::builder().secret_key(KEY).api_url(url).bypass_proxy()
}

pub fn emulator_client(novu: &Emulator) -> ClientBuilder {
    builder(novu.url()).secret_key(novu.secret_key())
}

/// Runs an example of this crate, with none of this process's variables.
pub fn example(name: &str) -> Command {
    let file = format!("../examples/{name}{}", std::env::consts::EXE_SUFFIX);
    let mut command = Command::new(std::env::current_exe().unwrap().with_file_name(file));
    // Windows opens no socket without `SystemRoot`.
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command
}

/// A request with these actions and well-formed ids.
pub fn request(mut actions: Value) -> Value {
    actions["conversationId"] = CONVERSATION.into();
    actions["integrationIdentifier"] = "slack".into();
    actions
}

/// A request that would double if it were applied twice.
pub fn message() -> Value {
    request(json!({ "reply": { "markdown": "Hello" } }))
}

/// A request that is safe to repeat.
pub fn edit() -> Value {
    request(json!({ "edit": { "messageId": "1", "content": { "markdown": "Hello" } } }))
}

pub fn verdict(error: &NovuError) -> (ErrorKind, Outcome) {
    (error.kind(), error.outcome())
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, fragment: &str) {
    let text = text.to_string();
    assert!(text.contains(fragment), "no `{fragment}` in: {text}");
}
