//! `novu-agents dev`: the emulator with its playground.

mod demo_agent;
mod saved_key;

use std::sync::{Arc, OnceLock};

use anyhow::Context;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use novu_agents::{Bridge, Client};
use novu_agents_emulator::{Builder, Emulator};

use crate::emulate::{self, Options};
use crate::output;

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let mut builder = options.builder().playground(true);
    if options.secret_key.is_none() {
        match saved_key::load() {
            Ok(key) => builder = builder.secret_key(key),
            Err(error) => output::print_error(&format!(
                "warning: {error:#}. The key will differ next time; --secret-key keeps one."
            )),
        }
    }
    let novu = match options.bridge {
        Some(_) => builder.on_bridge_change(output::print_error).start().await?,
        None => start_with_demo(builder, options.agent.as_deref().unwrap_or("demo")).await?,
    };
    emulate::serve_until_stopped(&novu, options.json, &announcement(&novu, options.bridge.is_some())).await
}

async fn start_with_demo(builder: Builder, agent_id: &str) -> anyhow::Result<Emulator> {
    // The bridge needs the emulator's URL, so it comes second. Nothing calls it before the next await.
    let slot = Arc::new(OnceLock::new());
    let bridge = slot.clone();
    let builder = builder.agent_id(agent_id).human_interactions(true);
    let novu = builder.bridge_fn(move |request| deliver(bridge.get().cloned(), request)).start().await?;
    // Every option is explicit, so that the environment cannot send the demo anywhere else.
    let client =
        Client::builder().api_url(novu.url()).secret_key(novu.secret_key()).bypass_proxy().build()?;
    let bridge = Bridge::builder([demo_agent::agent(agent_id)]).client(client).store("memory").build();
    let _ = slot.set(bridge.context("cannot start the demo agent")?);
    Ok(novu)
}

async fn deliver(bridge: Option<Bridge>, request: Request<Bytes>) -> Response<Bytes> {
    let Some(bridge) = bridge else { return Response::default() };
    let (head, body) = bridge.handle(request).await.into_parts();
    let Ok(body) = body.collect().await;
    Response::from_parts(head, body.to_bytes())
}

fn announcement(novu: &Emulator, has_bridge: bool) -> String {
    let (url, key) = (novu.url(), novu.secret_key());
    let advice = match has_bridge {
        true => "Start your agent with these variables:",
        false => "It has a demo agent. For your own, add `--bridge URL`, and start it with these variables:",
    };
    format!(
        "The playground is at {url}

{advice}

  export NOVU_API_URL={url}
  export NOVU_SECRET_KEY={key}

Ctrl-C stops it.
"
    )
}
