//! The `novu-agents` command as a library, so that other packages can embed it.

mod ag_ui;
mod card;
mod chat;
mod demo;
mod dev;
mod doctor;
mod emulate;
mod log;
mod manage;
mod new;
mod output;
mod payload;
mod reply;
mod schema;
mod serve;
mod store;
mod transcript;
mod validate;

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Context;
use clap::{Parser, Subcommand};

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Talk to people through Novu Agents, or try it all out with no account.
#[derive(Parser)]
#[command(name = "novu-agents", bin_name = "novu-agents", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a small project: an agent, its server and its tests
    New(new::Options),
    /// Watch an agent answer a user, against a built-in Novu
    Demo,
    /// Check a reply request, and send nothing
    Validate(validate::Options),
    /// Check a reply request and send it, with NOVU_SECRET_KEY and NOVU_API_URL
    Reply(reply::Options),
    /// Print a JSON Schema, for an editor or a model
    Schema(schema::Options),
    /// Run a local Novu until interrupted
    Emulate(emulate::Options),
    /// Run a local Novu with a page on which to talk to your agent, an AG-UI endpoint or a demo agent
    Dev(dev::Options),
    /// Run a server that answers Novu's events with an AG-UI endpoint's runs
    Serve(serve::Options),
    /// Talk to an agent over web chat, as a subscriber
    Chat(chat::Options),
    /// Check that an agent could answer a user, and change nothing
    Doctor(doctor::Options),
    /// Look into the database where your server keeps its work, and retry or erase what is in it
    Store(store::Options),
    #[command(flatten)]
    Manage(manage::Command),
}

/// Runs the command and returns its exit code: 0, 1 for a refusal or failure, 2 for bad usage.
///
/// The first of `args` is the program's name. This blocks and starts a runtime of its own, so do
/// not call it from async code. It never exits the process.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let command = match Arguments::try_parse_from(args.into_iter().map(Into::<OsString>::into)) {
        Ok(arguments) => arguments.command,
        // The message quotes the arguments, so clap must not print it by itself.
        Err(error) if error.use_stderr() => {
            output::print_error(error.to_string().trim_end());
            return BAD_USAGE;
        }
        Err(help_or_version) => {
            let _ = help_or_version.print();
            return SUCCESS;
        }
    };
    execute(command).unwrap_or_else(|error| {
        output::print_error(&format!("error: {error:#}"));
        FAILURE
    })
}

fn execute(command: Command) -> anyhow::Result<u8> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context("cannot start the async runtime")?;
    let code = match command {
        Command::New(options) => new::run(&options),
        Command::Demo => runtime.block_on(demo::run()),
        Command::Validate(options) => validate::run(&options),
        Command::Schema(options) => schema::run(&options),
        Command::Reply(options) => runtime.block_on(reply::run(options)),
        Command::Chat(options) => runtime.block_on(chat::run(options)),
        Command::Doctor(options) => runtime.block_on(doctor::run(options)),
        Command::Store(options) => runtime.block_on(store::run(options)),
        Command::Manage(command) => runtime.block_on(manage::run(command)),
        Command::Dev(options) => runtime.block_on(dev::run(options)),
        Command::Serve(options) => runtime.block_on(serve::run(options)),
        Command::Emulate(options) => runtime.block_on(emulate::run(options)),
    };
    // Dropping the runtime would wait for a name look-up that has already timed out.
    runtime.shutdown_background();
    code
}

/// An environment variable that is not blank.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().into_owned()).filter(|value| !value.trim().is_empty())
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above zero, such as 2.5")
}
