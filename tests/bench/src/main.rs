//! The benchmark and the soak test. `cargo xtask bench` and `cargo xtask soak` build and run this.
//! It reads `/proc`, so it needs Linux.

mod deliveries;
mod measure;
mod model_run;
mod plan;
#[path = "../../postgres/server.rs"]
mod postgres;
mod process;
mod report;
mod sink;
mod soak;
mod stores;

use clap::Parser;

#[derive(Parser)]
enum Role {
    /// Measure every contender
    Measure(measure::Options),
    /// Measure the relaying of a model's answer, unless there is a baseline
    ModelRun(measure::Options),
    /// Run the bridges for a long time under faults
    Soak(soak::Options),
    /// The server that the contenders call
    Sink { certificate: std::path::PathBuf },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    match Role::parse() {
        Role::Measure(options) => measure::run(options).await,
        Role::ModelRun(options) => model_run::run(options).await,
        Role::Soak(options) => soak::run(options).await,
        Role::Sink { certificate } => sink::serve(&certificate).await,
    }
}
