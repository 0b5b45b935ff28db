//! The Rust contenders. They are a program of their own, so that their memory holds none of the harness.

use std::collections::HashMap;

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use novu_agents::{Agent, Bridge, Client, Content, Reply, ReplyRequest, SentMessage};
use serde_json::Value;

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    conversation_id: &'a str,
    integration_identifier: &'a str,
    reply: Content,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, library, work, count, in_flight] = &Vec::from_iter(std::env::args())[..] else {
        bail!("give a library, the work, a count and the calls in flight");
    };
    let (count, in_flight) = (count.parse()?, in_flight.parse()?);
    if work == "bridge" {
        return serve_bridge().await;
    }
    let json: Value = serde_json::from_str(&std::env::var("NOVU_BENCH_REQUEST")?)?;
    let content: Content = serde_json::from_value(json["reply"].clone())?;
    let id = |name: &str| json[name].as_str().unwrap_or_default();
    let (conversation_id, integration_identifier) = (id("conversationId"), id("integrationIdentifier"));
    if library == "novu-agents" {
        let request = ReplyRequest::new(conversation_id, integration_identifier, Reply::new(content));
        let client = Client::new()?;
        return repeat(count, in_flight, async || {
            Ok(client.send_reply("helpdesk", &request).await.map(drop)?)
        })
        .await;
    }
    let url = reqwest::Url::parse(&format!("{}/v1/agents/helpdesk/reply", std::env::var("NOVU_API_URL")?))?;
    let authorization = format!("ApiKey {}", std::env::var("NOVU_SECRET_KEY")?);
    let (http, request) =
        (reqwest::Client::new(), Body { conversation_id, integration_identifier, reply: content });
    let send = async || {
        let post = http.post(url.clone()).header("authorization", &authorization).json(&request);
        post.send().await?.error_for_status()?.json::<HashMap<String, SentMessage>>().await?;
        Ok(())
    };
    repeat(count, in_flight, send).await
}

async fn repeat(count: usize, in_flight: usize, send: impl AsyncFn() -> Result<()>) -> Result<()> {
    let share = async |index: usize| {
        for _ in (index..count).step_by(in_flight) {
            send().await?;
        }
        anyhow::Ok(())
    };
    for line in ["ready", "done"] {
        try_join_all((0..in_flight).map(share)).await?;
        println!("{line}");
        std::io::stdin().read_line(&mut String::new())?;
    }
    Ok(())
}

async fn serve_bridge() -> Result<()> {
    let echo = Agent::new("helpdesk")
        .on_message(|ctx| async move { Ok(format!("You said: {}", ctx.message().text)) });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, axum::Router::new().fallback_service(Bridge::new([echo])?)).await?)
}
