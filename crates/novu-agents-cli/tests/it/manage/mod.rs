//! `agents`, `integrations`, `conversations` and `skills`.

mod agent_file;
mod agents;
mod apply;
mod conversations;
mod integrations;
mod skills;

use novu_agents_emulator::{Emulator, Release};
use tokio::process::Command;

use crate::support::{Finished, finish, novu_agents};

pub const RELEASES: [Release; 2] = [Release::V3_19, Release::Later];

/// The command with the emulator's secret key. Spaces separate the arguments, and `+` is one inside them.
pub fn command(novu: &Emulator, line: &str) -> Command {
    let mut command = novu_agents(&[]);
    command.args(line.split(' ').map(|argument| argument.replace('+', " ")));
    command.env("NOVU_API_URL", novu.url()).env("NOVU_SECRET_KEY", novu.secret_key());
    command.env_remove("NOVU_BEARER_TOKEN").env_remove("NOVU_PROVIDER_KEY").env_remove("NOVU_ENVIRONMENT_ID");
    command
}

pub async fn run(novu: &Emulator, line: &str) -> Finished {
    finish(&mut command(novu, line), "").await
}

pub async fn succeed(novu: &Emulator, line: &str) -> Finished {
    let finished = run(novu, line).await;
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""), "{line}: {}", finished.stdout);
    finished
}

/// Each fragment comes after the one before it. Runs of whitespace count as one space.
#[track_caller]
pub fn assert_in_order(text: &str, fragments: &[&str]) {
    let squeezed = Vec::from_iter(text.split_whitespace()).join(" ");
    let mut rest = squeezed.as_str();
    for fragment in fragments {
        rest = rest.split_once(fragment).unwrap_or_else(|| panic!("{fragment:?} is not next in:\n{text}")).1;
    }
}
