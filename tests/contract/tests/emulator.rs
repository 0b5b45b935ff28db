//! Runs the contract against each generation of the emulator, with ingest on and off.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use novu_agents_contract::{Generation, Novu, Settings, trials};
use novu_agents_emulator::{Emulator, Release};
use tokio::runtime::Runtime;

struct Variant {
    name: &'static str,
    release: Release,
    has_ingest: bool,
    has_human_interactions: bool,
}

const fn variant(name: &'static str, release: Release, has_ingest: bool) -> Variant {
    Variant { name, release, has_ingest, has_human_interactions: false }
}

const VARIANTS: [Variant; 5] = [
    variant("v3_19_ingest", Release::V3_19, true),
    variant("v3_19_no_ingest", Release::V3_19, false),
    variant("later_ingest", Release::Later, true),
    variant("later_no_ingest", Release::Later, false),
    Variant { has_human_interactions: true, ..variant("later_human_interactions", Release::Later, true) },
];

async fn start(variant: &Variant) -> Result<(Emulator, Arc<Novu>)> {
    let builder = Emulator::builder().release(variant.release).ingest(variant.has_ingest);
    let emulator = builder.human_interactions(variant.has_human_interactions).start().await?;
    emulator.switch(|switches| (switches.loopback_bridges, switches.second_environment) = (true, true));
    // A self-hosted server speaks Socket.IO, and Novu Cloud a plain WebSocket.
    let (generation, scheme) = match variant.release {
        Release::V3_19 => (Generation::V3_19, "http"),
        _ => (Generation::Later, "ws"),
    };
    let novu = Novu::probe(Settings {
        api_url: emulator.url().into(),
        secret_key: emulator.secret_key().into(),
        socket_url: Some(emulator.url().replacen("http", scheme, 1)),
        bearer_token: Some(emulator.dashboard_token().into()),
        bridge_url: None,
        bridge_port: 0,
        is_emulator: true,
    })
    .await?;
    assert_eq!((novu.generation, novu.has_ingest), (generation, variant.has_ingest), "{}", variant.name);
    novu.set_up().await?;
    Ok((emulator, Arc::new(novu)))
}

async fn clean_up_leaves_only_the_agents_that_were_there() -> Result<()> {
    let (emulator, novu) = start(&VARIANTS[0]).await?;
    novu.clean_up().await?;
    let mut agents = novu.client.agents().list(None);
    assert_eq!(agents.try_next().await?.map(|agent| agent.identifier).as_deref(), Some(emulator.agent_id()));
    assert!(agents.try_next().await?.is_none());
    Ok(())
}

fn main() -> Result<ExitCode> {
    let mut arguments = Arguments::from_args();
    // These tests mostly wait, as for a stream's next edit.
    arguments.test_threads.get_or_insert(16);
    let runtime = Runtime::new()?;
    let (mut emulators, mut all) = (Vec::new(), Vec::new());
    for variant in &VARIANTS {
        let (emulator, novu) = runtime.block_on(start(variant))?;
        all.extend(trials(&format!("{}::", variant.name), &novu, runtime.handle()));
        emulators.push(emulator);
    }
    let handle = runtime.handle().clone();
    all.push(Trial::test("clean_up_leaves_only_the_agents_that_were_there", move || {
        Ok(handle.block_on(clean_up_leaves_only_the_agents_that_were_there())?)
    }));
    Ok(libtest_mimic::run(&arguments, all).exit_code())
}
