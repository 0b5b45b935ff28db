use anyhow::{bail, ensure};
use toml::Value;

use super::source::Source;
use super::{Model, Project};

pub(super) fn project(model: Option<Model>, source: &Source) -> anyhow::Result<Project> {
    ensure!(model.is_none(), "Rust has no adapter for a model framework; leave --model out");
    let place = match source {
        Source::Checkout(folder) => {
            format!("path = {}", Value::from(folder.join("crates/novu-agents").to_string_lossy().as_ref()))
        }
        Source::Git { url, commit: None } => format!("git = {}", Value::from(url.as_str())),
        Source::Git { url, commit: Some(commit) } => {
            format!("git = {}, rev = {}", Value::from(url.as_str()), Value::from(commit.as_str()))
        }
        Source::File(_) | Source::Download(_) => bail!("a Rust project needs a checkout or a git URL"),
    };
    Ok(Project {
        templates: vec![
            template!("rust", "src/agent.rs"),
            template!("rust", "src/shop.rs"),
            template!("rust", "src/main.rs"),
            template!("rust", "src/tests.rs"),
            (".gitignore", "/target/\nagent.db*\n"),
        ],
        manifest: (
            "Cargo.toml",
            include_str!("../../templates/rust/Cargo.toml.in").replace("{source}", &place),
        ),
        parts: ["src/agent.rs", "src/shop.rs", "src/main.rs", "src/tests.rs"],
        install: "cargo test",
        command: "novu-agents",
        start: "cargo run",
        model: None,
    })
}
