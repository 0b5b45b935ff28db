//! One bridge with no store, while a tenth of its requests fail.

use std::time::Duration;

use anyhow::{Result, ensure};
use novu_agents_emulator::RandomFaults;

use super::{Novu, Options, start_worker};
use crate::plan::Language;

const STAGES: usize = 5;
/// One past the bridge's longest pause between retries.
const QUIET: Duration = Duration::from_secs(9);

pub async fn run(options: &Options, language: Language) -> Result<()> {
    let novu = Novu::start(&options.folder, options.conversations).await?;
    let mut worker = start_worker(&options.folder, language, &novu, "memory")?;
    let (url, rounds) = (worker.line().await?, options.deliveries / options.conversations / STAGES);
    novu.emulator.inject_random(RandomFaults::new(0.1, 7));
    for stage in 0..STAGES {
        let post = async |message: &serde_json::Value| {
            let status = novu.sign(message).post(&novu.http, &url).await?;
            ensure!(status.is_success(), "the bridge answered {status}");
            Ok(())
        };
        novu.write(stage * rounds..(stage + 1) * rounds, post).await?;
        // A run's end may itself be lost to the faults, so only silence shows that all is over.
        let mut seen = 0;
        while seen != novu.emulator.request_count() {
            seen = novu.emulator.request_count();
            tokio::time::sleep(if stage + 1 == STAGES { QUIET } else { QUIET / 4 }).await;
        }
        let delivered = (stage + 1) * rounds * options.conversations;
        println!(
            "  {delivered} deliveries: {:.0} MiB, {} descriptors",
            worker.resident_mib()?,
            worker.descriptors()?
        );
    }
    novu.audit(STAGES * rounds, &Default::default())
}
