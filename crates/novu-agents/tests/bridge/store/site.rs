//! An emulator and a store, for any number of bridges.

use std::time::Duration;

use novu_agents::store::Admin;
use novu_agents::{Agent, Bridge, BridgeBuilder};
use novu_agents_emulator::{Conversation, Emulator, Sender};
use rusqlite::fallible_iterator::FallibleIterator;
use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use super::postgres_server;
use crate::rig::{eventually, signed, texts};
use crate::support::{CONVERSATION, KEY, emulator_client};

pub struct Site {
    pub novu: Emulator,
    pub url: String,
    pub folder: TempDir,
}

/// A bridge on a runtime of its own, which a test can end as a crash would.
pub struct Process {
    bridge: Bridge,
    runtime: Option<Runtime>,
}

pub async fn deliver(bridge: &Bridge, body: impl ToString) {
    assert_eq!(status(bridge, body).await, 200);
}

pub async fn status(bridge: &Bridge, body: impl ToString) -> u16 {
    eventually(bridge.handle(signed(body))).await.status().as_u16()
}

/// A database tells nobody of a change, so this asks until it has happened.
pub async fn until(mut holds: impl AsyncFnMut() -> bool) {
    eventually(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

impl Site {
    async fn at(url: impl FnOnce(&TempDir) -> String) -> Option<Self> {
        let (novu, folder) =
            (Emulator::builder().secret_key(KEY).start().await.unwrap(), TempDir::new().unwrap());
        Some(Self { novu, url: url(&folder), folder })
    }

    pub async fn memory() -> Option<Self> {
        Self::at(|_| "memory".into()).await
    }

    pub async fn sqlite() -> Option<Self> {
        Self::at(|folder| format!("sqlite:{}", folder.path().join("agent.db").display())).await
    }

    pub async fn postgres() -> Option<Self> {
        let url = postgres_server::server()?.new_database().await;
        Self::at(|_| url).await
    }

    pub fn builder(&self, agent: Agent) -> BridgeBuilder {
        Bridge::builder([agent]).client(emulator_client(&self.novu).build().unwrap()).store(&self.url)
    }

    pub fn bridge(&self, agent: Agent) -> Bridge {
        self.builder(agent).build().unwrap()
    }

    pub async fn started(&self, agent: Agent) -> Bridge {
        let bridge = self.bridge(agent);
        bridge.start().await.unwrap();
        bridge
    }

    pub async fn process(&self, agent: Agent) -> Process {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let bridge = self.bridge(agent);
        let starting = bridge.clone();
        runtime.spawn(async move { starting.start().await }).await.unwrap().unwrap();
        Process { bridge, runtime: Some(runtime) }
    }

    /// Ends a process with no warning, and spares the test the wait for its leases.
    pub async fn crash(&self, mut process: Process) {
        let runtime = process.runtime.take();
        tokio::task::spawn_blocking(|| drop(runtime)).await.unwrap();
        // After whatever its connection was doing.
        let _ = process.bridge.forget("none").await;
        self.sql("UPDATE novu_agents_conversations SET ready_at = 0 WHERE ready_at IS NOT NULL").await;
    }

    /// Each row's first column, as text.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        let Some(path) = self.url.strip_prefix("sqlite:") else {
            return postgres_server::query(&self.url, sql).await;
        };
        let (connection, mut texts) = (rusqlite::Connection::open(path).unwrap(), Vec::new());
        let mut statements = rusqlite::Batch::new(&connection, sql);
        while let Some(mut statement) = statements.next().unwrap() {
            let rows = statement.query_map([], |row| row.get::<_, Option<String>>(0)).unwrap();
            texts.extend(rows.map(|text| text.unwrap().unwrap_or_default()));
        }
        texts
    }

    pub fn admin(&self) -> Admin {
        Admin::new(&self.url).unwrap()
    }

    /// Waits until every delivery has run, and gives what the agent has said.
    pub async fn settled(&self, bridge: &Bridge) -> Vec<String> {
        if self.url != "memory" {
            let admin = self.admin();
            until(async || admin.status().await.unwrap().unfinished == 0).await;
        }
        assert_eq!(eventually(bridge.close(None)).await, []);
        self.replies()
    }

    pub fn conversation(&self) -> Conversation {
        self.novu.conversation(CONVERSATION).unwrap()
    }

    pub fn replies(&self) -> Vec<String> {
        let mut messages = self.conversation().messages;
        messages.retain(|message| message.sender == Sender::Agent);
        texts(&messages).into_iter().map(String::from).collect()
    }
}

impl Process {
    pub async fn deliver(&self, body: Value) {
        let bridge = self.bridge.clone();
        self.runtime.as_ref().unwrap().spawn(async move { deliver(&bridge, body).await }).await.unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
