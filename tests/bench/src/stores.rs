//! What a database store achieves as a whole: turns a second beside the Celery example, and the cost of a backlog.

use std::future::pending;
use std::net::TcpListener;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use nix::sys::signal::Signal;
use novu_agents::{Agent, BoxError, Bridge, BridgeBuilder, Client};
use novu_agents_protocol::signature;
use tokio::sync::watch;

use crate::deliveries::{self, Signed};
use crate::measure::{SECRET_KEY, Stage, command, new_sqlite_store};
use crate::postgres::Server;
use crate::process::Process;
use crate::report::cells;

const TURNS: usize = 2000;
const CLAIMS: usize = 1000;

pub fn postgres() -> Result<Server> {
    Server::start("", ("", "")).context("PostgreSQL is not installed")
}

pub async fn run(stage: &Stage, rounds: u8) -> Result<()> {
    let (mut celery, mut store) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        celery.push(with_celery(stage).await?);
        store.push(
            throughput(stage, "serve_flask:app", ("NOVU_AGENTS_STORE", &postgres()?.url("postgres"))).await?,
        );
    }
    println!("\n| Stores | Turns a second | Range |\n|---|--:|--:|");
    println!("| Celery and Redis | {} |\n| PostgreSQL | {} |", cells(celery), cells(store));
    println!("\n| Store | Waiting | One turn, µs | Range |\n|---|--:|--:|--:|");
    for waiting in [10_000, 100_000] {
        println!(
            "| SQLite | {waiting} | {} |",
            claiming(stage, &new_sqlite_store(&stage.folder)?, waiting, rounds).await?
        );
        println!(
            "| PostgreSQL | {waiting} | {} |",
            claiming(stage, &postgres()?.url("postgres"), waiting, rounds).await?
        );
    }
    Ok(())
}

fn free_port() -> Result<String> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string())
}

fn python(stage: &Stage, arguments: &[&str], (name, url): (&str, &str)) -> Result<Process> {
    let mut command = command(&stage.folder, stage.folder.join("venv/bin/python"), arguments);
    command.envs([("NOVU_SECRET_KEY", SECRET_KEY), ("NOVU_API_URL", &stage.plain_url), (name, url)]);
    command.stderr(Stdio::null());
    Process::start(command)
}

async fn with_celery(stage: &Stage) -> Result<f64> {
    let port = free_port()?;
    let mut redis = Process::start(command(
        &stage.folder,
        "redis-server",
        &["--bind", "127.0.0.1", "--port", &port, "--save", ""],
    ))?;
    while !redis.line().await?.contains("Ready to accept") {}
    let broker = ("REDIS_URL", &*format!("redis://127.0.0.1:{port}"));
    let worker = python(stage, &["-m", "celery", "--app", "serve_celery:queue", "worker"], broker)?;
    let rate = throughput(stage, "serve_celery:app", broker).await;
    worker.end(Signal::SIGTERM).await?;
    rate
}

/// From the first delivery to the last answer, after a warm-up.
async fn throughput(stage: &Stage, app: &str, variable: (&str, &str)) -> Result<f64> {
    let address = format!("127.0.0.1:{}", free_port()?);
    let server = python(
        stage,
        &["-m", "gunicorn", "--workers=2", "--threads=8", "--no-control-socket", "--bind", &address, app],
        variable,
    )?;
    let url = format!("http://{address}");
    while stage.http.get(format!("{url}/api/novu")).send().await.is_err() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    stage.deliver(&url, 0..TURNS / 4).await?;
    let started = Instant::now();
    stage.deliver(&url, TURNS..2 * TURNS).await?;
    let rate = TURNS as f64 / started.elapsed().as_secs_f64();
    server.end(Signal::SIGTERM).await?;
    Ok(rate)
}

/// The time from one turn's start to the next, for a handler that does nothing. That is one claim and one end.
async fn claiming(stage: &Stage, store: &str, waiting: usize, rounds: u8) -> Result<String> {
    let client = Client::builder().secret_key(SECRET_KEY).api_url(&stage.plain_url).build()?;
    let one_at_a_time = |agent| -> BridgeBuilder {
        Bridge::builder([agent]).client(client.clone()).store(store).max_concurrent_turns(1)
    };
    let filling =
        one_at_a_time(Agent::new("helpdesk").on_message(|_| pending::<Result<(), BoxError>>())).build()?;
    let add = async |number: usize| {
        let mut body = deliveries::message(&stage.plain_url, &format!("{number:024x}"), number, "Hello");
        // On the reply route, a turn that says nothing sends nothing.
        body["eventsUrl"].take();
        let Signed { header, body } = Signed::new(SECRET_KEY, body);
        let response =
            filling.handle(http::Request::post("/").header(signature::HEADER, header).body(body)?).await;
        ensure!(response.status().is_success(), "the store refused a delivery");
        Ok(())
    };
    let claims = CLAIMS * usize::from(rounds);
    stream::iter(0..waiting + claims / 2).map(add).buffer_unordered(256).try_collect::<()>().await?;
    filling.close(Some(Duration::ZERO)).await;

    let (count, mut counted) = watch::channel(0);
    let counting = Agent::new("helpdesk").on_message(move |_| {
        count.send_modify(|count| *count += 1);
        async { Ok(()) }
    });
    let (bridge, mut micros) = (one_at_a_time(counting).build()?, Vec::new());
    bridge.start().await?;
    for round in 1..=usize::from(rounds) {
        let started = Instant::now();
        counted.wait_for(|count| *count >= round * CLAIMS).await?;
        micros.push(started.elapsed().as_secs_f64() * 1e6 / CLAIMS as f64);
    }
    bridge.close(None).await;
    Ok(cells(micros))
}
