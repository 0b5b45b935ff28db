//! The bridge and its one link, for a host that has its own HTTP server.

use std::sync::Arc;

use novu_agents::Bridge;
use novu_agents::host::{self, AgentOutline, BridgeOptions, Link, Step, duration};

use crate::arguments::{Arguments, to_json, typed};
use crate::client::NativeClient;
use crate::delivery::{HttpRequest, HttpResponse, NativeDelivery, delivery_from_json, parse_delivery};
use crate::error::{NativeError, Result};
use crate::invocation::NativeInvocation;
use crate::task::{in_runtime, run};

#[derive(uniffi::Record)]
pub struct NativeAgent {
    id: String,
    handlers: Vec<String>,
    overlap: Option<String>,
    quiet: Option<f64>,
}

/// The link's [`Step`].
#[derive(uniffi::Enum)]
pub enum NativeStep {
    Begin {
        ticket: u64,
    },
    Respond {
        ticket: u64,
        response: HttpResponse,
    },
    Invoke {
        id: u64,
        ticket: Option<u64>,
        agent_id: String,
        handler: String,
        error: Option<NativeError>,
        invocation: Arc<NativeInvocation>,
    },
    Cancel {
        id: u64,
    },
    End {
        ticket: u64,
        error: Option<NativeError>,
    },
    Log {
        level: String,
        line: String,
    },
}

impl From<Step> for NativeStep {
    fn from(step: Step) -> Self {
        match step {
            Step::Begin(ticket) => Self::Begin { ticket },
            Step::Respond(ticket, response) => Self::Respond { ticket, response: response.into() },
            Step::Invoke(invocation) => Self::Invoke {
                id: invocation.id,
                ticket: invocation.ticket,
                agent_id: invocation.agent_id().into(),
                handler: invocation.handler.into(),
                error: invocation.error.clone().map(Into::into),
                invocation: Arc::new(NativeInvocation(invocation)),
            },
            Step::Cancel(id) => Self::Cancel { id },
            Step::End(ticket, result) => Self::End { ticket, error: result.err().map(Into::into) },
            Step::Log { level, line, .. } => Self::Log { level: level.into(), line },
        }
    }
}

#[derive(uniffi::Record)]
pub struct NativeSteps {
    steps: Vec<NativeStep>,
    has_more: bool,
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

#[uniffi::export]
fn log_hook_failure(hook: String, description: String) {
    host::hook_failed(&hook, &description);
}

#[derive(uniffi::Object)]
pub struct NativeBridge {
    bridge: Bridge,
    link: Link,
}

#[uniffi::export]
impl NativeBridge {
    #[uniffi::constructor]
    fn new(agents: Vec<NativeAgent>, client: &NativeClient, options: Arguments) -> Result<Self> {
        let agents = agents.into_iter().map(|NativeAgent { id, handlers, overlap, quiet }| {
            host::agent(AgentOutline { id, handlers, overlap, quiet })
        });
        let agents = agents.collect::<novu_agents::Result<_>>()?;
        let options: BridgeOptions = typed(to_json(options)?)?;
        Ok(Self { bridge: in_runtime(|| options.build(agents, client.0.clone()))?, link: Link::default() })
    }

    fn receive(&self, request: HttpRequest, ticket: u64, has_hook: bool) -> NativeReceived {
        let received =
            in_runtime(|| self.link.receive(&self.bridge, request.read_by(&self.bridge), ticket, has_hook));
        NativeReceived {
            response: received.response.map(Into::into),
            has_turn: received.turn.is_some(),
            must_pull: received.turn.is_some_and(|turn| turn.must_pull),
        }
    }

    fn accept(&self, request: HttpRequest) -> Result<NativeAccepted> {
        let (response, delivery) = host::accept(&self.bridge, request.read_by(&self.bridge));
        let delivery = delivery.map(|json| delivery_from_json(json.to_string())).transpose()?;
        Ok(NativeAccepted { response: response.into(), delivery })
    }

    /// Says whether the host must start to pull steps.
    fn run_delivery(&self, json: String, final_attempt: bool, ticket: u64) -> Result<bool> {
        let delivery = parse_delivery(&json)?;
        Ok(in_runtime(|| self.link.run(&self.bridge, delivery, final_attempt, ticket)).must_pull)
    }

    /// Says whether the host must start to pull steps.
    fn start(&self, ticket: u64) -> bool {
        in_runtime(|| self.link.start(&self.bridge, ticket)).must_pull
    }

    async fn forget(&self, conversation_id: String) -> Result<()> {
        let bridge = self.bridge.clone();
        run(None, async move { Ok(bridge.forget(&conversation_id).await?) }).await
    }

    fn abandon(&self, ticket: u64) {
        self.link.abandon(ticket);
    }

    async fn next_steps(&self) -> Result<NativeSteps> {
        let steps = self.link.next();
        let (steps, has_more) = run(None, async move { Ok(steps.await) }).await?;
        Ok(NativeSteps { steps: steps.into_iter().map(Into::into).collect(), has_more })
    }

    /// Closes the bridge. In Kotlin, `close` is what frees an object.
    async fn drain(&self, timeout_seconds: Option<f64>) -> Result<Vec<NativeCutOff>> {
        let closing = in_runtime(|| self.bridge.close(timeout_seconds.map(duration)));
        let cut_off =
            run(None, async move { Ok(closing.await) }).await?.into_iter().map(|turn| NativeCutOff {
                agent_id: turn.agent_id,
                conversation_id: turn.conversation_id,
                delivery_id: turn.delivery_id,
            });
        Ok(cut_off.collect())
    }
}
