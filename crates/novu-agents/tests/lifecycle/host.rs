//! The scenarios, through `host`, as a binding with eager promises calls it. That covers those that
//! need a value which Rust's own API does not have.

use std::sync::Arc;

use novu_agents::host::{
    self, AgentOutline, Failure, Link, OwnTurn, Returned, Started, Step, Stream, Thrown, Wait,
};
use novu_agents::{Bridge, Turn};
use serde_json::{Value, json};

use crate::scenario::{BRIEFLY, Error, Run, control, list, pause, run_all, sorted_keys, text};

/// The host's exceptions, by number. The first is the code's own.
#[derive(Clone)]
struct Exceptions(Arc<std::sync::Mutex<Vec<Failure>>>);

const OWN: Failure = Failure::Thrown(0);

impl Exceptions {
    fn new() -> Self {
        Self(Arc::new(vec![OWN].into()))
    }

    fn keep(&self, failure: Failure) -> Thrown {
        let (mut kept, description) = (self.0.lock().unwrap(), format!("{failure:?}"));
        kept.push(failure);
        Thrown { number: kept.len() as u64 - 1, description }
    }

    fn find(&self, failure: Failure) -> Error {
        match failure {
            Failure::Thrown(0) => Error::Thrown,
            Failure::Thrown(number) => {
                let kept = self.0.lock().unwrap()[number as usize].clone();
                self.find(kept)
            }
            Failure::Novu(error) => Error::Novu(error),
            Failure::Kit(message) => panic!("{message}"),
        }
    }
}

fn send(turn: &Turn, verb: &str, arguments: Value) -> Result<Wait, Failure> {
    let Started::Sent(wait) = host::call(turn, verb, arguments)? else { panic!("{verb} was only queued") };
    Ok(wait)
}

fn queue(turn: &Turn, verb: &str, arguments: Value) -> Result<Option<String>, Failure> {
    let Started::Queued(id) = host::call(turn, verb, arguments)? else { panic!("{verb} was sent") };
    Ok(id)
}

async fn seen(wait: Wait) -> Result<(), Failure> {
    wait.await.map(drop).map_err(|unseen| unseen.see())
}

async fn produce(turn: &Turn, stream: &Stream, chunks: &Value) -> Result<(), Failure> {
    for chunk in list(chunks) {
        match chunk {
            Value::Null | Value::String(_) => stream.push(chunk.as_str())?,
            _ if chunk["throw"] == true => return Err(OWN),
            _ if chunk["units"].is_array() => {
                stream.push_utf16(&serde_json::from_value::<Vec<u16>>(chunk["units"].clone()).unwrap())?
            }
            _ if chunk["reply"].is_string() => {
                seen(send(turn, "reply", json!({ "content": chunk["reply"] }))?).await?
            }
            _ => pause(chunk).await,
        }
    }
    Ok(())
}

fn stream(turn: &Turn, chunks: &'static Value, exceptions: &Exceptions) -> Result<Wait, Failure> {
    let (turn, stream, exceptions) = (turn.clone(), Stream::open(turn)?, exceptions.clone());
    let wait = stream.wait();
    tokio::spawn(async move {
        match produce(&turn, &stream, chunks).await {
            Ok(()) => stream.finish(),
            Err(failure) => stream.fail(exceptions.keep(failure)),
        }
    });
    Ok(wait)
}

async fn perform(
    run: &Run,
    turn: &Turn,
    steps: &'static Value,
    exceptions: &Exceptions,
) -> Result<Value, Failure> {
    for step in list(steps) {
        match text(&step["do"]) {
            "control" => control(&run.novu, step).await,
            verb @ ("trigger" | "setMetadata") => drop(queue(turn, verb, step.clone())?),
            "throw" => return Err(OWN),
            "return" if step["ask"].is_string() => {
                return Ok(queue(turn, "ask", json!({ "prompt": step["ask"] }))?.into());
            }
            "return" if step["chunks"].is_array() => seen(stream(turn, &step["chunks"], exceptions)?).await?,
            "return" if step["metadataKeys"] == true => return Ok(sorted_keys(turn.metadata()).into()),
            "return" => return Ok(step["text"].clone()),
            verb => {
                let wait = match verb {
                    "stream" => stream(turn, &step["chunks"], exceptions)?,
                    _ => send(turn, verb, json!({ "content": step["text"] }))?,
                };
                match step["wait"].as_str() {
                    None => seen(wait).await?,
                    Some("catch") => drop(seen(wait).await),
                    Some("briefly") => drop(tokio::time::timeout(BRIEFLY, seen(wait)).await),
                    Some("detached") => drop(tokio::spawn(seen(wait))),
                    Some(_) => drop(wait),
                }
            }
        }
    }
    Ok(Value::Null)
}

async fn in_turn(run: &Run, exceptions: &Exceptions) -> Result<(), Failure> {
    let own = OwnTurn::open(&run.client, json!(run.conversation()), Default::default())?;
    match perform(run, own.turn(), &run.scenario["steps"], exceptions).await {
        Ok(_) => own.finish().await,
        Err(failure) => {
            own.fail().await;
            Err(failure)
        }
    }
}

async fn in_handler(run: &Run, exceptions: &Exceptions) -> Result<(), Failure> {
    let mut handlers = vec!["onMessage".to_owned()];
    handlers.extend(run.scenario["onError"].is_array().then(|| "onError".into()));
    let agent = host::agent(AgentOutline { id: run.novu.agent_id().into(), handlers, ..Default::default() })?;
    let (bridge, delivery) = run.bridge(Bridge::builder([agent])).await;
    let link = Link::default();
    assert!(link.run(&bridge, json!(delivery), true, 1).must_pull);
    loop {
        for step in link.next().await.0 {
            match step {
                Step::Invoke(invocation) => {
                    let (run, exceptions) = (run.clone(), exceptions.clone());
                    let steps = &run.scenario[if invocation.error.is_some() { "onError" } else { "steps" }];
                    tokio::spawn(async move {
                        invocation.finish(
                            match perform(&run, &invocation.context, steps, &exceptions).await {
                                Ok(value) => Returned::Value(value),
                                Err(failure) => Returned::Threw(exceptions.keep(failure)),
                            },
                        );
                    });
                }
                Step::End(_, result) => return result.map(drop),
                _ => {}
            }
        }
    }
}

#[tokio::test]
async fn each_scenario_ends_as_stated() {
    run_all(
        // Each binding composes middleware itself.
        |scenario| scenario["middleware"].is_null(),
        async |run, place| {
            let exceptions = Exceptions::new();
            let result = match place {
                "turn" => in_turn(&run, &exceptions).await,
                _ => in_handler(&run, &exceptions).await,
            };
            result.map_err(|failure| exceptions.find(failure))
        },
    )
    .await;
}
