//! The Rust contenders. They are a program of their own, so that their memory holds none of the harness.

use anyhow::{Result, bail};
use bytes::Bytes;
use futures_util::future::try_join_all;
use novu_agents::{Agent, Bridge, Client, Content, Reply, ReplyRequest};
use serde_json::Value;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, library, work, count, in_flight] = &Vec::from_iter(std::env::args())[..] else {
        bail!("give a library, the work, a count and the calls in flight");
    };
    let (count, in_flight) = (count.parse()?, in_flight.parse()?);
    if work == "bridge" {
        return serve_bridge().await;
    }
    let text = std::env::var("NOVU_BENCH_REQUEST")?;
    if library == "novu-agents" {
        let json: Value = serde_json::from_str(&text)?;
        let content: Content = serde_json::from_value(json["reply"].clone())?;
        let id = |name: &str| json[name].as_str().unwrap_or_default();
        let request =
            ReplyRequest::new(id("conversationId"), id("integrationIdentifier"), Reply::new(content));
        let client = Client::new()?;
        return repeat(count, in_flight, async || {
            Ok(client.send_reply("helpdesk", &request).await.map(drop)?)
        })
        .await;
    }
    let url = reqwest::Url::parse(&format!("{}/v1/agents/helpdesk/reply", std::env::var("NOVU_API_URL")?))?;
    let authorization = format!("ApiKey {}", std::env::var("NOVU_SECRET_KEY")?);
    let (http, body) = (reqwest::Client::new(), Bytes::from(text));
    let send = async || {
        let request = http
            .post(url.clone())
            .header("authorization", &authorization)
            .header("content-type", "application/json");
        request.body(body.clone()).send().await?.error_for_status()?.bytes().await?;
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
