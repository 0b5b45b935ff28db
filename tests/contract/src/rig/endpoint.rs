//! The run's one HTTP endpoint. Behind it, each subscriber has a bridge whose handlers hand their
//! context to the test and wait.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use novu_agents::{Action, Agent, BoxError, Bridge, Client, Context, HandlerError, Message, ToolDecision};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub(crate) struct Endpoint {
    /// Where Novu reaches it.
    pub url: String,
    routes: Routes,
}

/// By subscriber id.
type Routes = Arc<Mutex<HashMap<String, Arc<tokio::sync::Mutex<Route>>>>>;

struct Route {
    bridge: Bridge,
    turn_ends: mpsc::UnboundedReceiver<BoxFuture<'static, ()>>,
    deliveries: mpsc::UnboundedSender<Delivery>,
}

/// What a subscriber's bridge got, and what it made of that.
pub(super) struct Inbox {
    pub deliveries: mpsc::UnboundedReceiver<Delivery>,
    pub calls: mpsc::UnboundedReceiver<Call>,
    pub failures: Failures,
}

/// What `on_error` was given.
pub(super) type Failures = Arc<Mutex<Vec<HandlerError>>>;

pub(super) struct Delivery {
    /// As Novu sent it.
    pub payload: Value,
    /// Absent if the bridge started no turn.
    pub turn_end: Option<BoxFuture<'static, ()>>,
}

/// A handler that is running, until `result` is sent.
pub(super) struct Call {
    pub handler: Handler,
    pub result: oneshot::Sender<Result<(), BoxError>>,
}

#[derive(Debug)]
pub(super) enum Handler {
    Message(Context<Message>),
    Action(Context<Action>),
    ToolApproval(Context<ToolDecision>),
    Resolve(Context),
}

impl Endpoint {
    pub(super) async fn start(port: u16, public_url: Option<String>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("the bridge cannot listen on port {port}"))?;
        let url = public_url.unwrap_or(format!("http://{}/api/novu", listener.local_addr()?));
        let routes = Routes::default();
        let router = Router::new().fallback(receive).with_state(routes.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(Self { url, routes })
    }

    /// Gives the subscriber a new bridge, which remembers nothing of any earlier one.
    pub(super) fn serve(&self, client: &Client, agent_id: &str, subscriber_id: &str) -> Result<Inbox> {
        let (call, calls) = mpsc::unbounded_channel();
        let (turn_end, turn_ends) = mpsc::unbounded_channel();
        let (delivery, deliveries) = mpsc::unbounded_channel();
        let failures = Failures::default();
        let noted = failures.clone();
        let agent = Agent::new(agent_id)
            .on_message(hand_over(&call, Handler::Message))
            .on_action(hand_over(&call, Handler::Action))
            .on_tool_approval(hand_over(&call, Handler::ToolApproval))
            .on_resolve(hand_over(&call, Handler::Resolve))
            .on_error(move |error, _| {
                noted.lock().expect("no holder panics").push(error);
                std::future::ready(Ok(()))
            });
        let builder = Bridge::builder([agent]).client(client.clone()).store("memory");
        let bridge = builder.wait_until(move |end| drop(turn_end.send(end))).build()?;
        let route = Route { bridge, turn_ends, deliveries: delivery };
        self.routes.lock().expect("no holder panics").insert(subscriber_id.into(), Arc::new(route.into()));
        Ok(Inbox { deliveries, calls, failures })
    }

    pub(super) fn stop_serving(&self, subscriber_id: &str) {
        self.routes.lock().expect("no holder panics").remove(subscriber_id);
    }
}

fn hand_over<Subject>(
    calls: &mpsc::UnboundedSender<Call>,
    handler: fn(Context<Subject>) -> Handler,
) -> impl Fn(Context<Subject>) -> BoxFuture<'static, Result<(), BoxError>> + use<Subject> {
    let calls = calls.clone();
    move |context| {
        let (result, returned) = oneshot::channel();
        let _ = calls.send(Call { handler: handler(context), result });
        Box::pin(async { returned.await.unwrap_or(Ok(())) })
    }
}

/// To a subscriber without a bridge, the agent is down.
async fn receive(State(routes): State<Routes>, head: Parts, body: Bytes) -> Response {
    let payload: Value = serde_json::from_slice(&body).unwrap_or_default();
    let subscriber_id = payload["subscriber"]["subscriberId"].as_str().unwrap_or_default();
    let Some(route) = routes.lock().expect("no holder panics").get(subscriber_id).cloned() else {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    };
    let mut route = route.lock().await;
    let response = route.bridge.handle(Request::from_parts(head, body)).await;
    if response.status().is_success() {
        let turn_end = route.turn_ends.try_recv().ok();
        let _ = route.deliveries.send(Delivery { payload, turn_end });
    }
    response.map(Body::new)
}
