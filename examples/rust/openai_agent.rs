//! A support agent on OpenAI's Chat Completions: it streams, sees pictures, uses a tool and asks before a refund.
//!
//! Set `NOVU_SECRET_KEY` and `OPENAI_API_KEY`, then run `cargo run --example openai_agent -- [ADDRESS]`.
//! The address is `127.0.0.1:4000` by default, and the bridge is at `/api/novu`. `OPENAI_MODEL` chooses the model,
//! and `OPENAI_BASE_URL` another server that speaks this protocol.

use std::collections::BTreeMap;
use std::time::Duration;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use axum::Router;
use futures_util::StreamExt;
use novu_agents::{Agent, BoxError, Bridge, Context, MessageFormat, ModelRun, RelayWriter, Relayed};
use serde_json::{Value, json};
use tokio::net::TcpListener;

const INSTRUCTIONS: &str = "You help a shop's customers. Look an order up before you refund it.";
const MOST_STEPS: usize = 10;

#[derive(Default)]
struct Call {
    id: String,
    name: String,
    arguments: String,
}

fn tool(name: &str, description: &str) -> Value {
    let parameters =
        json!({ "type": "object", "properties": { "order": { "type": "string" } }, "required": ["order"] });
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters } })
}

/// Your own systems would be called here. The model reads a failure, and may try again.
fn use_tool(call: &Call) -> Result<String, &'static str> {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let order = arguments["order"].as_str().ok_or("give the order's number as a string")?;
    match call.name.as_str() {
        "lookup" => Ok(format!("order {order} has shipped")),
        "refund" => {
            println!("Refunding order {order}");
            Ok(format!("order {order} is refunded"))
        }
        _ => Err("there is no such tool"),
    }
}

fn result_of(call: &Call) -> Value {
    let result = use_tool(call);
    json!({
        "type": "TOOL_CALL_RESULT",
        "messageId": format!("{}-result", call.id),
        "toolCallId": call.id,
        "metadata": { "isError": result.is_err() },
        "content": result.unwrap_or_else(String::from),
    })
}

/// The calls that the user has just approved. The model is told of denied ones without our help.
fn approved_calls(input: &Value) -> Vec<Call> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let calls =
        Vec::from_iter(list(&input["messages"]).iter().flat_map(|message| list(&message["toolCalls"])));
    let approvals = list(&input["resume"]).into_iter().filter(|entry| entry["payload"]["approved"] == true);
    approvals
        .filter_map(|entry| calls.iter().rfind(|call| call["id"] == entry["interruptId"]))
        .map(|call| Call {
            id: text(&call["id"]),
            name: text(&call["function"]["name"]),
            arguments: text(&call["function"]["arguments"]),
        })
        .collect()
}

/// Streams one response to the user, and returns the calls that it ends with.
async fn ask_model(
    openai: &Client<OpenAIConfig>,
    ctx: &Context<ModelRun>,
    run: &RelayWriter,
) -> Result<Vec<Call>, BoxError> {
    // The whole conversation, with the user's pictures and all that this run has relayed so far.
    let mut messages = ctx.model_messages(MessageFormat::OpenAi, None).await?;
    messages.insert(0, json!({ "role": "system", "content": INSTRUCTIONS }));
    let request = serde_json::from_value(json!({
        "model": std::env::var("OPENAI_MODEL").as_deref().unwrap_or("gpt-5.5"),
        "messages": messages,
        "tools": [tool("lookup", "Says where an order is"), tool("refund", "Refunds an order")],
    }))?;
    let mut chunks = openai.chat().create_stream(request).await?;
    let mut calls = BTreeMap::<u32, Call>::new();
    while let Some(chunk) = chunks.next().await {
        let Some(choice) = chunk?.choices.pop() else { continue };
        run.push(choice.delta.content.or(choice.delta.refusal))?;
        for part in choice.delta.tool_calls.into_iter().flatten() {
            let call = calls.entry(part.index).or_default();
            call.id.extend(part.id);
            if let Some(function) = part.function {
                call.name.extend(function.name);
                call.arguments.extend(function.arguments);
            }
        }
        if choice.finish_reason.is_some() {
            return Ok(calls.into_values().collect());
        }
    }
    Err("the model's response broke off".into())
}

/// Runs when the user writes, and again once they have decided on each refund that it asked for.
async fn answer(openai: Client<OpenAIConfig>, ctx: Context<ModelRun>) -> Result<Relayed, BoxError> {
    // This hands each approved call over once, so a double click cannot refund twice.
    let input = ctx.run_input(None).await?;
    let run = ctx.relay_writer()?;
    for call in approved_calls(&input) {
        run.push(result_of(&call))?;
    }
    for _ in 0..MOST_STEPS {
        let calls = ask_model(&openai, &ctx, &run).await?;
        if calls.is_empty() {
            return Ok(run.finish().await?);
        }
        for Call { id, name, arguments } in &calls {
            run.push(json!({ "type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name }))?;
            run.push(json!({ "type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": arguments }))?;
            run.push(json!({ "type": "TOOL_CALL_END", "toolCallId": id }))?;
        }
        let mut interrupts = Vec::new();
        for call in &calls {
            if call.name == "refund" {
                interrupts.push(json!({ "id": call.id, "reason": "tool_call", "toolCallId": call.id }));
            } else {
                run.push(result_of(call))?;
            }
        }
        if !interrupts.is_empty() {
            run.push(json!({
                "type": "RUN_FINISHED",
                "threadId": input["threadId"],
                "runId": input["runId"],
                "outcome": { "type": "interrupt", "interrupts": interrupts },
            }))?;
            return Ok(run.finish().await?);
        }
    }
    Err(format!("the model was still calling tools after {MOST_STEPS} steps").into())
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let openai = Client::new();
    let bridge = Bridge::new([Agent::new("helpdesk").on_run(move |ctx| answer(openai.clone(), ctx))])?;

    let listener = TcpListener::bind(std::env::args().nth(1).as_deref().unwrap_or("127.0.0.1:4000")).await?;
    println!("Listening on http://{}/api/novu", listener.local_addr()?);
    let app = Router::new().nest_service("/api/novu", bridge.clone());
    // `support_agent.rs` also stops on SIGTERM, as a deployed bridge must.
    axum::serve(listener, app).with_graceful_shutdown(async { _ = tokio::signal::ctrl_c().await }).await?;
    bridge.close(Some(Duration::from_secs(20))).await;
    Ok(())
}
