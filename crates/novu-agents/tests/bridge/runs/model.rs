//! A scripted model, and the loop that an agent with no framework has around it.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::{Arc, Mutex};

use novu_agents::{Agent, BoxError, Context, MessageFormat, ModelRun, RelayWriter, Relayed};
use serde_json::{Value, json};

use crate::rig::{Notes, agent, with};

#[derive(Clone)]
pub struct Model {
    pub responses: Arc<Mutex<VecDeque<Value>>>,
    /// Each response, and the messages that it was given for.
    pub asked: Notes<(Value, Value)>,
    pub tools: Notes,
    pub hangs: Notes<()>,
    pub cancellations: Notes<()>,
    pub failures: Notes,
    hangs_after_its_run: bool,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn times(step: &Value) -> usize {
    step["times"].as_u64().unwrap_or(1) as usize
}

/// The calls that a run's input says it may make.
pub fn approved_calls(input: &Value) -> Vec<Value> {
    let calls = || list(&input["messages"]).iter().flat_map(|message| list(&message["toolCalls"]));
    let approved = list(&input["resume"]).iter().filter(|entry| entry["payload"]["approved"] == true);
    let call = |entry: &Value| {
        let call = calls().rfind(|call| call["id"] == entry["interruptId"]).unwrap();
        let input: Value = serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
        json!({ "id": call["id"], "name": call["function"]["name"], "input": input })
    };
    approved.map(call).collect()
}

pub fn call_event(id: &str, name: &str, input: &Value) -> Value {
    json!({ "type": "TOOL_CALL_CHUNK", "toolCallId": id, "toolCallName": name, "delta": input.to_string() })
}

pub fn paused_event(interrupts: Value) -> Value {
    json!({ "type": "RUN_FINISHED", "outcome": { "type": "interrupt", "interrupts": interrupts } })
}

struct NoteOnDrop(Notes<()>);

impl Drop for NoteOnDrop {
    fn drop(&mut self) {
        self.0.add(());
    }
}

impl Model {
    pub fn new(responses: &Value) -> Self {
        let responses = list(responses).iter().flat_map(|response| vec![response.clone(); times(response)]);
        Self {
            responses: Arc::new(Mutex::new(responses.collect())),
            asked: Notes::new(),
            tools: Notes::new(),
            hangs: Notes::new(),
            cancellations: Notes::new(),
            failures: Notes::new(),
            hangs_after_its_run: false,
        }
    }

    pub fn hanging_after_its_run(self) -> Self {
        Self { hangs_after_its_run: true, ..self }
    }

    pub fn agent(&self) -> Agent {
        let (model, failures) = (self.clone(), &self.failures);
        agent().on_run(with!(model => |ctx| model.run(&ctx).await)).on_error(with!(failures => |error, _| {
            failures.add(error.to_string());
            Ok(())
        }))
    }

    /// The messages of its last call, as text.
    pub fn last_input(&self) -> String {
        self.asked.all().last().unwrap().1.to_string()
    }

    async fn run(&self, ctx: &Context<ModelRun>) -> Result<Relayed, BoxError> {
        let run = ctx.relay_writer()?;
        for call in approved_calls(&ctx.run_input(None).await?) {
            self.call(&run, &call).await?;
        }
        loop {
            let messages = ctx.model_messages(MessageFormat::AgUi, None).await?;
            let response = self.responses.lock().unwrap().pop_front().expect("the model has no more to say");
            self.asked.add((response.clone(), messages.into()));
            if let Some(reasoning) = response.get("reasoning") {
                run.push(
                    json!({ "type": "REASONING_MESSAGE_CHUNK", "messageId": "thought", "delta": reasoning }),
                )?;
            }
            list(&response["text"]).iter().try_for_each(|chunk| run.push(chunk))?;
            let (calls, mut interrupts) = (list(&response["calls"]), Vec::new());
            for call in calls {
                run.push(call_event(
                    call["id"].as_str().unwrap(),
                    call["name"].as_str().unwrap(),
                    &call["input"],
                ))?;
            }
            for call in calls {
                match call["name"].as_str() {
                    Some("refund") => interrupts
                        .push(json!({ "id": call["id"], "reason": "tool_call", "toolCallId": call["id"] })),
                    _ => self.call(&run, call).await?,
                }
            }
            match response["then"].as_str() {
                Some("fail") => return Err("the provider is down".into()),
                Some(_) => self.hang().await,
                None if !interrupts.is_empty() => run.push(paused_event(interrupts.into()))?,
                None if !calls.is_empty() => continue,
                None => {}
            }
            let relayed = run.finish().await?;
            if self.hangs_after_its_run {
                self.hang().await;
            }
            return Ok(relayed);
        }
    }

    /// The refund of order 13 takes effect, and never returns.
    async fn call(&self, run: &RelayWriter, call: &Value) -> Result<(), BoxError> {
        let (name, order) = (call["name"].as_str().unwrap(), call["input"]["order"].as_u64());
        self.tools.add(order.map_or(name.into(), |order| format!("{name} {order}")));
        if name == "slow" || order == Some(13) {
            self.hang().await;
        }
        let content = match name {
            "lookup" => format!("order {} has shipped", order.unwrap()),
            "refund" => format!("order {} is refunded", order.unwrap()),
            _ => "the warehouse is offline".into(),
        };
        let metadata = json!({ "isError": name == "broken" });
        Ok(run.push(json!({ "type": "TOOL_CALL_RESULT", "toolCallId": call["id"], "content": content, "metadata": metadata }))?)
    }

    async fn hang(&self) {
        let _cancelled = NoteOnDrop(self.cancellations.clone());
        self.hangs.add(());
        pending().await
    }
}
