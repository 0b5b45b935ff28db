//! The bridge, for a host that has its own HTTP server.

use std::sync::Arc;

use novu_agents::host::{self, AgentOutline, BridgeOptions, Detail, Link, Log, LogBuffer, duration};
use novu_agents::{Agent, Bridge};

use crate::arguments::{Arguments, to_json, typed};
use crate::client::NativeClient;
use crate::delivery::{HttpRequest, HttpResponse, NativeDelivery, delivery_from_json, parse_delivery};
use crate::error::Result;
use crate::link::NativeLink;
use crate::logs::{LogSink, NativeRecord, log_to};
use crate::task::{in_runtime, run};

#[derive(uniffi::Record)]
pub struct NativeAgent {
    id: String,
    handlers: Vec<String>,
    overlap: Option<String>,
    quiet: Option<f64>,
}

pub fn to_agents(agents: Vec<NativeAgent>) -> novu_agents::Result<Vec<Agent>> {
    let outline =
        |NativeAgent { id, handlers, overlap, quiet }| AgentOutline { id, handlers, overlap, quiet };
    agents.into_iter().map(outline).map(host::agent).collect()
}

#[derive(uniffi::Record)]
pub struct NativeReceived {
    response: Option<HttpResponse>,
    has_turn: bool,
    must_pull: bool,
}

#[derive(uniffi::Record)]
pub struct NativeAccepted {
    response: HttpResponse,
    delivery: Option<NativeDelivery>,
}

#[derive(uniffi::Record)]
pub struct NativeCutOff {
    agent_id: String,
    conversation_id: String,
    delivery_id: String,
}

#[derive(uniffi::Record)]
pub struct NativeStats {
    running: u64,
    waiting: u64,
    ready: bool,
}

/// The records that say so, for the host to log with the exception.
#[uniffi::export]
fn hook_failure_records(hook: String, description: String) -> Vec<NativeRecord> {
    let buffer = LogBuffer::default();
    buffer.log().enter(|| host::hook_failed(&hook, &description));
    buffer.take().into_iter().map(Into::into).collect()
}

/// From now on, every link gets a `turn.end` record for each turn.
#[uniffi::export]
fn log_turn_ends() {
    host::log_also(Detail::Reports);
}

#[derive(uniffi::Object)]
pub struct NativeBridge {
    bridge: Bridge,
    link: Link,
    /// For what is logged outside a turn.
    log: Log,
}

impl NativeBridge {
    fn enter<T>(&self, call: impl FnOnce() -> T) -> T {
        self.log.enter(|| in_runtime(call))
    }
}

#[uniffi::export]
impl NativeClient {
    fn open_bridge(
        &self,
        agents: Vec<NativeAgent>,
        options: Arguments,
        link: &NativeLink,
        log_sink: Option<Arc<dyn LogSink>>,
    ) -> Result<NativeBridge> {
        let (agents, log) = (to_agents(agents)?, log_to(log_sink));
        let options: BridgeOptions = typed(to_json(options)?)?;
        let bridge = log.enter(|| in_runtime(|| options.build(agents, self.client.clone())))?;
        Ok(NativeBridge { bridge, link: link.0.clone(), log })
    }
}

#[uniffi::export]
impl NativeBridge {
    fn receive(&self, request: HttpRequest, ticket: u64, has_hook: bool) -> NativeReceived {
        let received =
            self.enter(|| self.link.receive(&self.bridge, request.read_by(&self.bridge), ticket, has_hook));
        NativeReceived {
            response: received.response.map(Into::into),
            has_turn: received.turn.is_some(),
            must_pull: received.turn.is_some_and(|turn| turn.must_pull),
        }
    }

    fn accept(&self, request: HttpRequest) -> Result<NativeAccepted> {
        let (response, delivery) = self.enter(|| host::accept(&self.bridge, request.read_by(&self.bridge)));
        let delivery = delivery.map(|json| delivery_from_json(json.to_string())).transpose()?;
        Ok(NativeAccepted { response: response.into(), delivery })
    }

    /// Says whether the host must start to pull steps.
    fn run_delivery(&self, json: String, final_attempt: bool, ticket: u64) -> Result<bool> {
        let delivery = parse_delivery(&json)?;
        Ok(self.enter(|| self.link.run(&self.bridge, delivery, final_attempt, ticket)).must_pull)
    }

    /// Says whether the host must start to pull steps.
    fn start(&self, ticket: u64) -> bool {
        self.enter(|| self.link.start(&self.bridge, ticket)).must_pull
    }

    async fn forget(&self, conversation_id: String) -> Result<()> {
        let bridge = self.bridge.clone();
        run(None, self.log.scope(async move { Ok(bridge.forget(&conversation_id).await?) })).await
    }

    fn stats(&self) -> NativeStats {
        let stats = self.bridge.stats();
        NativeStats { running: stats.running as u64, waiting: stats.waiting as u64, ready: stats.ready }
    }

    /// Closes the bridge. In Kotlin, `close` is what frees an object.
    async fn drain(&self, timeout_seconds: Option<f64>) -> Result<Vec<NativeCutOff>> {
        let closing = self.log.scope(self.enter(|| self.bridge.close(timeout_seconds.map(duration))));
        let cut_off =
            run(None, async move { Ok(closing.await) }).await?.into_iter().map(|turn| NativeCutOff {
                agent_id: turn.agent_id,
                conversation_id: turn.conversation_id,
                delivery_id: turn.delivery_id,
            });
        Ok(cut_off.collect())
    }
}
