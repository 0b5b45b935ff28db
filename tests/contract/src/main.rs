//! Runs the contract against the Novu that `NOVU_API_URL` names.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Arguments;
use novu_agents_contract::{Novu, Settings, trials};
use tokio::runtime::Runtime;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn settings() -> Result<Settings> {
    let port = variable("NOVU_CONTRACT_BRIDGE_PORT").map(|port| port.parse()).transpose();
    let bridge_port = port.context("NOVU_CONTRACT_BRIDGE_PORT must be a port's number")?;
    let bridge_url = variable("NOVU_CONTRACT_BRIDGE_URL");
    ensure!(
        bridge_url.is_none() || bridge_port.is_some(),
        "set NOVU_CONTRACT_BRIDGE_PORT to the local port that NOVU_CONTRACT_BRIDGE_URL leads to"
    );
    Ok(Settings {
        api_url: variable("NOVU_API_URL").context("set NOVU_API_URL to the server to test")?,
        secret_key: variable("NOVU_SECRET_KEY")
            .context("set NOVU_SECRET_KEY to the secret key of a development environment")?,
        socket_url: variable("NOVU_SOCKET_URL"),
        bearer_token: variable("NOVU_BEARER_TOKEN"),
        bridge_url,
        bridge_port: bridge_port.unwrap_or(0),
        is_emulator: false,
    })
}

fn main() -> Result<ExitCode> {
    let mut arguments = Arguments::from_args();
    // A plan limits an account's agents and its requests.
    arguments.test_threads.get_or_insert(1);
    let runtime = Runtime::new()?;
    let novu = Arc::new(runtime.block_on(Novu::probe(settings()?))?);
    println!("{novu}");

    let run = async {
        novu.set_up().await?;
        let trials = trials("", &novu, runtime.handle());
        let conclusion = tokio::task::spawn_blocking(move || libtest_mimic::run(&arguments, trials)).await?;
        anyhow::Ok(conclusion.exit_code())
    };
    let (verdict, cleaned) = runtime.block_on(async {
        let verdict = tokio::select! {
            verdict = run => verdict,
            _ = tokio::signal::ctrl_c() => Ok(ExitCode::from(130)),
        };
        (verdict, novu.clean_up().await)
    });
    // After Ctrl-C the tests' thread is still waiting.
    std::mem::forget(runtime);
    if let Err(error) = cleaned {
        eprintln!("Error: {error}");
        return verdict.map(|_| ExitCode::FAILURE);
    }
    verdict
}
