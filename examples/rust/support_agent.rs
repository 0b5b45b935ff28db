//! A support agent on axum: typing, a streamed answer, a card, a tool approval, a trigger and resolve.
//!
//! Set `NOVU_SECRET_KEY`, then run `cargo run -p novu-agents --example support_agent -- [ADDRESS]`.
//! The address is `127.0.0.1:4000` by default, and the bridge is at `/api/novu`.

use std::time::Duration;

use axum::Router;
use futures_util::stream;
use novu_agents::{
    Action, Agent, Answer, BoxError, Bridge, Card, CardButton, Context, Message, ToolCall, ToolDecision,
    ToolResult, Trigger,
};
use serde_json::json;
use tokio::net::TcpListener;

async fn look_up_order(ctx: Context<Message>) -> Result<Answer, BoxError> {
    let mut words = ctx.message().text.split(|character: char| !character.is_ascii_digit());
    let Some(order) = words.find(|word| !word.is_empty()) else {
        return Ok("Which order is it about?".into());
    };
    ctx.typing("Looking it up").await?;
    ctx.metadata().set("order", order)?;

    // A language model's tokens would go here.
    let answer = format!("Order **{order}** is two days late. Sorry about that.");
    ctx.stream(stream::iter(answer.split_inclusive(' '))).await?;

    let buttons = [CardButton::new("refund", "Refund it"), CardButton::new("wait", "I can wait")];
    Ok(Card::titled(format!("Order {order}")).actions(buttons).into())
}

async fn follow_choice(ctx: Context<Action>) -> Result<Answer, BoxError> {
    if ctx.action().action_id == "wait" {
        ctx.resolve(None)?;
        return Ok("Thank you for your patience.".into());
    }
    let order = ctx.metadata().get("order").unwrap_or_default();
    let order = order.as_str().ok_or("the conversation has no order")?;
    let refund = ToolCall::new(format!("refund-{order}"), "refund").with_input(json!({ "order": order }));
    ctx.request_tool_approval(refund, None).await?;
    Ok(().into())
}

async fn settle_refund(ctx: Context<ToolDecision>) -> Result<&'static str, BoxError> {
    let ToolDecision { approved, tool_call, .. } = ctx.decision();
    if !approved {
        return Ok("No refund, then.");
    }
    let order = tool_call.input.as_ref().and_then(|input| input["order"].as_str());
    let order = order.ok_or("the request has left the history")?;
    let result = ToolResult::new(&tool_call.id).with_tool_name(&tool_call.name);
    ctx.tool_result(result.with_output(json!({ "refunded": true }))).await?;
    ctx.trigger(Trigger::new("refund-issued").with_payload(json!({ "order": order })))?;
    ctx.resolve(format!("Refunded order {order}").as_str())?;
    Ok("Refunded.")
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let helpdesk = Agent::new("helpdesk")
        .on_message(look_up_order)
        .on_action(follow_choice)
        .on_tool_approval(settle_refund);
    let bridge = Bridge::new([helpdesk])?;

    let stop = stop_signal()?;
    let listener = TcpListener::bind(std::env::args().nth(1).as_deref().unwrap_or("127.0.0.1:4000")).await?;
    println!("Listening on http://{}/api/novu", listener.local_addr()?);
    let app = Router::new().nest_service("/api/novu", bridge.clone());
    axum::serve(listener, app).with_graceful_shutdown(stop).await?;

    // Novu never sends an acknowledged event again, so its turn must finish before the process ends.
    println!("Finishing the turns under way");
    for turn in bridge.close(Some(Duration::from_secs(20))).await {
        eprintln!("Cut off {}", turn.delivery_id);
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
