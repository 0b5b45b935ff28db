//! A contender's process, watched from outside so that every language is measured alike.

use std::process::Stdio;

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

pub struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    folder: String,
}

impl Process {
    pub fn start(mut command: Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let mut child =
            spawned.with_context(|| format!("cannot start {:?}", command.as_std().get_program()))?;
        let lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        Ok(Self { folder: format!("/proc/{}", child.id().context("it ended at once")?), child, lines })
    }

    pub async fn line(&mut self) -> Result<String> {
        self.lines.next_line().await?.context("a contender ended early")
    }

    pub async fn go(&mut self) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("no input")?.write_all(b"\n").await?)
    }

    pub fn id(&self) -> Result<Pid> {
        Ok(Pid::from_raw(self.child.id().context("it has ended")?.try_into()?))
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill(self.id()?, signal)?)
    }

    pub async fn end(mut self, signal: Signal) -> Result<()> {
        self.signal(signal)?;
        Ok(self.child.wait().await.map(drop)?)
    }

    /// User and system time of all its threads, those that have ended included.
    #[cfg(target_os = "linux")]
    pub fn cpu_micros(&self) -> Result<f64> {
        Ok(std::time::Duration::from(nix::time::clock_getcpuclockid(self.id()?)?.now()?).as_secs_f64() * 1e6)
    }

    /// So that the workspace builds on a Mac.
    #[cfg(not(target_os = "linux"))]
    pub fn cpu_micros(&self) -> Result<f64> {
        anyhow::bail!("the benchmark needs Linux")
    }

    pub fn peak_mib(&self) -> Result<f64> {
        self.memory("VmHWM:")
    }

    pub fn resident_mib(&self) -> Result<f64> {
        self.memory("VmRSS:")
    }

    pub fn descriptors(&self) -> Result<usize> {
        Ok(std::fs::read_dir(format!("{}/fd", self.folder))?.count())
    }

    fn memory(&self, label: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("{}/status", self.folder))?;
        let kib = status.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
        Ok(kib.context("it has ended")?.parse::<f64>()? / 1024.0)
    }
}
