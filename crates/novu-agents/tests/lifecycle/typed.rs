//! The scenarios, through Rust's own API.

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryFutureExt, stream};
use novu_agents::{Agent, BoxError, Bridge, Context, Message, Next, NovuError, Trigger, Turn};
use serde_json::Value;

use crate::scenario::{BRIEFLY, Error, Run, control, list, pause, run_all, sorted_keys, text};

const THROWN: &str = "the code's own";

async fn produce(turn: &Turn, chunk: &'static Value) -> Result<&'static str, BoxError> {
    match chunk {
        Value::String(text) => return Ok(text),
        _ if chunk["throw"] == true => return Err(THROWN.into()),
        _ if chunk["reply"].is_string() => drop(turn.reply(text(&chunk["reply"])).await?),
        _ => pause(chunk).await,
    }
    Ok("")
}

fn start(turn: &Turn, step: &'static Value) -> BoxFuture<'static, Result<(), BoxError>> {
    match text(&step["do"]) {
        "reply" => turn.reply(text(&step["text"])).map_ok(drop).err_into().boxed(),
        "typing" => turn.typing(None).err_into().boxed(),
        "flush" => turn.flush().err_into().boxed(),
        "stream" => {
            let turn = turn.clone();
            Box::pin(async move {
                let chunks = stream::iter(list(&step["chunks"])).then(|chunk| produce(&turn, chunk));
                turn.try_stream(chunks.boxed()).await.map(drop)
            })
        }
        other => panic!("no step {other}"),
    }
}

/// What a handler or a middleware has beside its turn.
#[derive(Default)]
struct Extras {
    locals: Option<Box<dyn Fn() -> Option<String> + Send>>,
    middleware: Option<(Context, Next)>,
}

impl Extras {
    fn of<Subject: Send + 'static>(ctx: Context<Subject>) -> Self {
        Self { locals: Some(Box::new(move || ctx.locals().get())), middleware: None }
    }
}

async fn perform(
    run: Run,
    turn: Turn,
    steps: &'static Value,
    mut extras: Extras,
) -> Result<Option<String>, BoxError> {
    for step in list(steps) {
        match text(&step["do"]) {
            "control" => control(&run.novu, step).await,
            "trigger" => turn.trigger(Trigger::new(text(&step["workflowId"])))?,
            "setMetadata" => turn.metadata().set(text(&step["key"]), step["value"].clone())?,
            "setLocal" => {
                extras.middleware.as_ref().unwrap().0.locals().insert(text(&step["value"]).to_owned())
            }
            "next" if step["wait"] == "catch" => drop(extras.middleware.take().unwrap().1.run().await),
            "next" => extras.middleware.take().unwrap().1.run().await?,
            "return" if step["local"] == true => return Ok(extras.locals.unwrap()()),
            "throw" => return Err(THROWN.into()),
            "return" if step["ask"].is_string() => return Ok(Some(turn.ask(text(&step["ask"]))?)),
            "return" if step["metadataKeys"] == true => return Ok(Some(sorted_keys(turn.metadata()))),
            "return" => return Ok(Some(text(&step["text"]).into())),
            verb => {
                let mut started = start(&turn, step);
                match step["wait"].as_str() {
                    None => started.await?,
                    Some("catch") => drop(started.await),
                    Some("briefly") => drop(tokio::time::timeout(BRIEFLY, started).await),
                    // A stream is a future, which starts at its first poll and runs only while it is polled.
                    Some(_) if verb == "stream" => {
                        assert!((&mut started).now_or_never().is_none());
                        tokio::spawn(started);
                    }
                    Some(_) => drop(started),
                }
            }
        }
    }
    Ok(None)
}

fn classify(error: &(dyn std::error::Error + 'static)) -> Error {
    error.downcast_ref::<NovuError>().cloned().map(Error::Novu).unwrap_or_else(|| {
        assert_eq!(error.to_string(), THROWN);
        Error::Thrown
    })
}

async fn run_in(run: Run, place: &str) -> Result<(), Error> {
    let scenario = run.scenario;
    let code = |steps: &'static Value| {
        let run = run.clone();
        move |turn: Turn, extras| perform(run.clone(), turn, steps, extras)
    };
    let (steps, on_error) = (code(&scenario["steps"]), code(&scenario["onError"]));
    if place == "turn" {
        let ended = run.client.turn(run.conversation(), |turn| steps(turn, Extras::default())).await;
        return ended.map(drop).map_err(|error| classify(&*error));
    }
    let mut agent = Agent::new(run.novu.agent_id())
        .on_message(move |ctx: Context<Message>| steps(Turn::clone(&ctx), Extras::of(ctx)));
    if scenario["onError"].is_array() {
        agent = agent.on_error(move |_, ctx| on_error(Turn::clone(&ctx), Extras::of(ctx)));
    }
    let mut bridge = Bridge::builder([agent]);
    for steps in list(&scenario["middleware"]).iter().map(code) {
        bridge = bridge.middleware(move |ctx, next| {
            steps(Turn::clone(&ctx), Extras { locals: None, middleware: Some((ctx, next)) })
        });
    }
    let (bridge, delivery) = run.bridge(bridge).await;
    bridge.run(&delivery, true).await.map_err(|error| classify(&*error))
}

#[tokio::test]
async fn each_scenario_ends_as_stated() {
    run_all(|scenario| scenario["languages"].is_null(), run_in).await;
}
