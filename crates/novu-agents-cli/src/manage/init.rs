//! `novu-agents agents init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use serde_json::json;

use super::{InvalidInput, print};

#[derive(clap::Args)]
pub struct Options {
    /// What to start from
    #[arg(long)]
    template: Template,
    /// Where to write it, or - for standard output. A file that exists is never replaced
    #[arg(long, default_value = "agent.toml")]
    file: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// Answers customers, and hands over what it cannot settle
    CustomerSupport,
    /// Looks things up for colleagues, and files their tickets
    InternalOperations,
    /// Takes a new user to a first success
    Onboarding,
}

pub fn run(options: &Options, as_json: bool) -> anyhow::Result<()> {
    let text = match options.template {
        Template::CustomerSupport => include_str!("templates/customer-support.toml"),
        Template::InternalOperations => include_str!("templates/internal-operations.toml"),
        Template::Onboarding => include_str!("templates/onboarding.toml"),
    };
    let name = options.file.display().to_string();
    if name == "-" {
        return print::result(as_json, &json!({"file": null, "text": text}), text.trim_end());
    }
    File::create_new(&options.file).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
        |error| {
            let message = match error.kind() {
                ErrorKind::AlreadyExists => "exists already; move it, or name another with --file".into(),
                _ => format!("cannot be written: {error}"),
            };
            InvalidInput::one("file-unwritable", &name, message)
        },
    )?;
    let next = format!("Wrote {name}. Edit it, and then run:\n\n  novu-agents agents apply --file {name}");
    print::result(as_json, &json!({"file": name, "text": text}), &next)
}
