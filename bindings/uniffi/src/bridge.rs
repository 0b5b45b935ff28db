//! The bridge, for a host that has its own HTTP server.

use std::sync::Arc;
use std::time::Duration;

use novu_agents::bindings::{
    self, DELIVERY_BYTES, Done, Event, Extensions, HostRequest, HostResponse, runtime,
};
use novu_agents::{Agent, Bridge, Delivery, HandlerError, NovuError, Violation};
use serde_json::Value;

use crate::client::NativeClient;
use crate::error::Result;
use crate::handler::{HandlerHost, HandlerKind, extensions_for, invoke};
use crate::task::{in_runtime, run};

#[derive(uniffi::Record)]
pub struct NativeAgent {
    id: String,
    handlers: Vec<HandlerKind>,
}

fn with_handler(agent: Agent, kind: HandlerKind) -> Agent {
    let event = match kind {
        HandlerKind::OnMessage => Event::Message,
        HandlerKind::OnAction => Event::Action,
        HandlerKind::OnReaction => Event::Reaction,
        HandlerKind::OnResolve => Event::Resolve,
        HandlerKind::OnToolApproval => Event::ToolApproval,
        HandlerKind::OnMessageUpdated => Event::MessageUpdated,
        HandlerKind::OnMessageDeleted => Event::MessageDeleted,
        HandlerKind::OnError => {
            return agent.on_error(move |error, ctx| invoke(kind, ctx, own_error(&error).map(Into::into)));
        }
    };
    bindings::on(agent, event, move |ctx| invoke(kind, ctx, None))
}

/// The error, unless it stands for an exception that the host still has.
fn own_error(error: &HandlerError) -> Option<NovuError> {
    error.downcast_ref().cloned()
}

#[derive(uniffi::Record)]
pub struct HttpRequest {
    method: String,
    query: String,
    signature: Option<String>,
    body: Vec<u8>,
}

impl HttpRequest {
    fn with(&self, extensions: Extensions) -> HostRequest<'_> {
        let Self { method, query, signature, body } = self;
        HostRequest { method, query, signature: signature.as_deref(), body: Some(body), extensions }
    }
}

#[derive(uniffi::Record)]
pub struct HttpResponse {
    status: u16,
    headers: std::collections::HashMap<String, String>,
    body: Vec<u8>,
}

impl From<HostResponse> for HttpResponse {
    fn from(HostResponse { status, headers, body }: HostResponse) -> Self {
        Self { status, headers: headers.into_iter().collect(), body }
    }
}

#[derive(uniffi::Record)]
pub struct Received {
    response: HttpResponse,
    end: Option<Arc<TurnEnd>>,
}

#[derive(uniffi::Object)]
pub struct TurnEnd(Done);

#[uniffi::export]
impl TurnEnd {
    async fn join(&self) {
        self.0.clone().wait().await;
    }
}

#[derive(uniffi::Record)]
pub struct NativeAccepted {
    response: HttpResponse,
    delivery: Option<NativeDelivery>,
}

#[derive(uniffi::Record)]
pub struct NativeDelivery {
    id: String,
    agent_id: String,
    conversation_id: String,
    json: String,
}

fn parse_delivery<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    let message = "is not a delivery; pass what its `toJson` gave, unchanged";
    Ok(serde_json::from_str(json).map_err(|_| Violation::new("wrong-type", "$", message))?)
}

#[uniffi::export]
fn delivery_from_json(json: String) -> Result<NativeDelivery> {
    let delivery: Delivery = parse_delivery(&json)?;
    Ok(NativeDelivery {
        id: delivery.id().into(),
        agent_id: delivery.agent_id().into(),
        conversation_id: delivery.conversation_id().into(),
        json,
    })
}

#[derive(uniffi::Record)]
pub struct NativeCutOff {
    agent_id: String,
    conversation_id: String,
    delivery_id: String,
}

#[uniffi::export]
fn delivery_limit() -> u32 {
    DELIVERY_BYTES as u32
}

/// A negative time becomes zero, and an endless one the longest.
fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

#[derive(uniffi::Object)]
pub struct NativeBridge(Bridge);

#[uniffi::export]
impl NativeBridge {
    #[uniffi::constructor]
    fn new(
        agents: Vec<NativeAgent>,
        client: &NativeClient,
        deadline_seconds: Option<f64>,
        max_delivery_bytes: u32,
    ) -> Result<Self> {
        let agents =
            agents.into_iter().map(|it| it.handlers.into_iter().fold(Agent::new(it.id), with_handler));
        let mut builder =
            Bridge::builder(agents).client(client.0.clone()).max_delivery_bytes(max_delivery_bytes as usize);
        if let Some(seconds) = deadline_seconds {
            builder = builder.turn_deadline(duration(seconds));
        }
        Ok(Self(in_runtime(|| builder.build())?))
    }

    fn receive(&self, request: HttpRequest, host: Arc<dyn HandlerHost>) -> Received {
        let (response, done) = in_runtime(|| bindings::receive(&self.0, request.with(extensions_for(&host))));
        if let Some(done) = done.clone() {
            runtime().spawn(async move {
                done.wait().await;
                drop(host);
            });
        }
        Received { response: response.into(), end: done.map(|done| Arc::new(TurnEnd(done))) }
    }

    fn accept(&self, request: HttpRequest) -> Result<NativeAccepted> {
        let (response, delivery) = bindings::accept(&self.0, request.with(Extensions::new()));
        let delivery = delivery.map(|json| delivery_from_json(json.to_string())).transpose()?;
        Ok(NativeAccepted { response: response.into(), delivery })
    }

    /// Gives the text of a handler's exception, which the host then rethrows.
    async fn run_delivery(
        &self,
        json: String,
        final_attempt: bool,
        host: Arc<dyn HandlerHost>,
    ) -> Result<Option<String>> {
        let (bridge, delivery) = (self.0.clone(), parse_delivery::<Value>(&json)?);
        let turn = async move {
            let result = bindings::run(&bridge, delivery, final_attempt, extensions_for(&host)).await;
            let Err(error) = result else { return Ok(None) };
            own_error(&error).map_or_else(|| Ok(Some(error.to_string())), |own| Err(own.into()))
        };
        run(None, turn).await
    }

    async fn drain(&self, timeout_seconds: Option<f64>) -> Result<Vec<NativeCutOff>> {
        let closing = in_runtime(|| self.0.close(timeout_seconds.map(duration)));
        let cut_off =
            run(None, async move { Ok(closing.await) }).await?.into_iter().map(|turn| NativeCutOff {
                agent_id: turn.agent_id,
                conversation_id: turn.conversation_id,
                delivery_id: turn.delivery_id,
            });
        Ok(cut_off.collect())
    }
}
