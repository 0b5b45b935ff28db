//! Folds one run's events into its messages, its state and its interrupts.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::message::{Call, Message, Role, json_bytes};
use super::paused::Interrupt;
use crate::limits::{RUN_BYTES, RUN_TOOL_CALLS};
use crate::text::{excerpt, is_blank};
use crate::types::ToolCall;

/// What any event counts for, so that a run of empty ones reaches the limit too.
const EVENT_BYTES: usize = 8;

/// What a run's input held, and its events may refer to.
#[derive(Default)]
pub struct Given {
    /// The state that a delta applies to.
    pub state: Option<Value>,
    /// The calls that it resumes.
    pub calls: Vec<Call>,
}

/// What an event means for the user.
#[derive(Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "one is alive at a time")]
pub enum Change {
    /// More of the answer.
    Text(String),
    /// A tool is being called. The call has no input yet.
    CallStarted(ToolCall),
    /// A call has ended.
    CallEnded {
        /// The call, without its input.
        call: ToolCall,
        /// What it gave. None if that has been told already, and only its failure is news.
        result: Option<Message>,
        /// Whether it failed.
        has_failed: bool,
    },
}

/// All that a run has produced so far. A failure is the cause, as a sentence.
#[derive(Default)]
pub struct Transcript {
    messages: Vec<Message>,
    message_ids: HashMap<String, usize>,
    /// Where the messages after the last result begin.
    after_results: usize,
    calls: Vec<CallSoFar>,
    /// The newest call under each id, since models reuse them.
    call_ids: HashMap<String, usize>,
    /// The message that is not the agent's own words, and whose text is left out.
    hidden_message: Option<String>,
    /// The message that the text last came from, unless a call has come since.
    speaking: Option<usize>,
    text: String,
    state: Option<Value>,
    interrupts: Vec<Interrupt>,
    has_started: bool,
    has_finished: bool,
    bytes: usize,
}

struct CallSoFar {
    call: Call,
    /// None for a subagent's call or an earlier run's, which this run's messages do not hold.
    message: Option<usize>,
    has_result: bool,
}

type Read<T> = Result<T, String>;

fn required<'a>(event: &'a Value, name: &str) -> Read<&'a str> {
    event[name].as_str().ok_or_else(|| broken(event, &format!("has no text `{name}`")))
}

fn broken(event: &Value, problem: &str) -> String {
    let kind = excerpt(event["type"].as_str().unwrap_or_default(), 50);
    format!("The run's {kind} event {problem}, so it is not valid AG-UI 1.0.")
}

impl Transcript {
    /// Takes an event, or a piece of text. Null and an event of an unknown type change nothing.
    pub fn push(&mut self, mut event: Value, given: &Given) -> Read<Option<Change>> {
        self.count(EVENT_BYTES)?;
        let kind = match &event {
            Value::Null => return Ok(None),
            Value::String(delta) => return self.write(None, delta),
            _ => event["type"].as_str().ok_or(
                "A run gave something that is neither text nor an AG-UI event with a `type`. Use an adapter \
                 for the model's framework, or give the text alone.",
            )?,
        };
        let is_own = event["subagentRunId"].is_null();
        let id = event["messageId"].as_str();
        match kind {
            "RUN_STARTED" => (self.has_started, self.has_finished) = (true, false),
            "RUN_FINISHED" => self.finish(&event, given)?,
            "RUN_ERROR" => {
                let cause = event["message"].as_str().unwrap_or("it gave no cause");
                return Err(format!("The model's run failed: {}", excerpt(cause, 1000)));
            }
            "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CHUNK" if is_own => {
                if id.is_some() && (id != self.hidden_message.as_deref() || kind == "TEXT_MESSAGE_START") {
                    let is_hidden = event["role"].as_str().is_some_and(|role| role != "assistant");
                    self.hidden_message = id.filter(|_| is_hidden).map(String::from);
                }
                if let Some(delta) = event["delta"].as_str().filter(|_| self.hidden_message.is_none()) {
                    return self.write(id, delta);
                }
            }
            "TEXT_MESSAGE_CONTENT" if is_own && (id.is_none() || id != self.hidden_message.as_deref()) => {
                return self.write(id, required(&event, "delta")?);
            }
            "REASONING_MESSAGE_START" | "REASONING_MESSAGE_CONTENT" | "REASONING_MESSAGE_CHUNK" if is_own => {
                let delta = event["delta"].as_str().unwrap_or_default();
                self.count(delta.len())?;
                let message = self.message(id, Role::Reasoning)?;
                self.messages[message].append(delta);
            }
            "REASONING_ENCRYPTED_VALUE" if is_own => return self.keep_encrypted(&event),
            "TOOL_CALL_START" => return self.start_call(&event, given).map(Some),
            "TOOL_CALL_ARGS" => self.add_arguments(&event, required(&event, "delta")?)?,
            "TOOL_CALL_CHUNK" => return self.take_chunk(&event, given),
            "TOOL_CALL_RESULT" => return self.end_call(event, given),
            "MESSAGES_SNAPSHOT" => self.learn_calls(&event)?,
            "STATE_SNAPSHOT" if is_own => self.state = Some(event["snapshot"].take()),
            "STATE_DELTA" if is_own => self.patch_state(&event, given)?,
            _ => {}
        }
        Ok(None)
    }

    fn count(&mut self, bytes: usize) -> Read<()> {
        self.bytes += bytes;
        if self.bytes > RUN_BYTES {
            return Err(
                "The run has produced over 64 MiB, so it was stopped. Limit its steps or tokens.".into()
            );
        }
        Ok(())
    }

    /// The message with this id. With none, it is the last one, if that can take more text.
    fn message(&mut self, id: Option<&str>, role: Role) -> Read<usize> {
        let known = match id {
            Some(id) => self.message_ids.get(id).copied(),
            None => self.messages.len().checked_sub(1),
        };
        // What follows a call's result is a new message, even under an old id.
        match known.filter(|index| self.messages[*index].role == role && *index >= self.after_results) {
            Some(index) => Ok(index),
            None => {
                let id = id.map_or_else(|| format!("message-{}", self.messages.len()), String::from);
                self.add(Message::new(id, role, Value::Null))
            }
        }
    }

    fn add(&mut self, message: Message) -> Read<usize> {
        self.count(size_of::<Message>() + message.id.len())?;
        self.message_ids.insert(message.id.clone(), self.messages.len());
        self.messages.push(message);
        Ok(self.messages.len() - 1)
    }

    fn write(&mut self, id: Option<&str>, delta: &str) -> Read<Option<Change>> {
        if delta.is_empty() {
            return Ok(None);
        }
        self.count(delta.len())?;
        let message = self.message(id, Role::Assistant)?;
        self.messages[message].append(delta);
        let start = self.text.len();
        if self.speaking.replace(message) != Some(message) && !is_blank(&self.text) {
            self.text.push_str("\n\n");
        }
        self.text.push_str(delta);
        Ok(Some(Change::Text(self.text[start..].into())))
    }

    fn add_call(&mut self, call: Call, message: Option<usize>) -> Read<usize> {
        self.count(call.id.len() + call.function.name.len() + call.function.arguments.len())?;
        if self.calls.len() == RUN_TOOL_CALLS {
            return Err("The run has made 10,000 tool calls, so it was stopped. Limit its steps.".into());
        }
        self.call_ids.insert(call.id.clone(), self.calls.len());
        self.calls.push(CallSoFar { call, message, has_result: false });
        Ok(self.calls.len() - 1)
    }

    /// A call of this run, or one that it resumes.
    fn find_call(&mut self, id: &str, given: &Given) -> Read<Option<usize>> {
        if let Some(index) = self.call_ids.get(id) {
            return Ok(Some(*index));
        }
        let resumed = given.calls.iter().find(|call| call.id == id);
        resumed.map(|call| self.add_call(call.clone(), None)).transpose()
    }

    fn start_call(&mut self, event: &Value, given: &Given) -> Read<Change> {
        let (id, name) = (required(event, "toolCallId")?, required(event, "toolCallName")?);
        // Some frameworks announce a call again when they resume it.
        let is_resumed = !self.call_ids.contains_key(id) && given.calls.iter().any(|call| call.id == id);
        let message = match self.messages.last() {
            _ if is_resumed || !event["subagentRunId"].is_null() => None,
            Some(last) if last.role == Role::Assistant => Some(self.messages.len() - 1),
            _ => {
                let parent = event["parentMessageId"].as_str().unwrap_or(id);
                Some(self.add(Message::new(parent, Role::Assistant, Value::Null))?)
            }
        };
        self.add_call(Call::new(id, name, String::new()), message)?;
        self.speaking = None;
        Ok(Change::CallStarted(ToolCall::new(id, name)))
    }

    fn add_arguments(&mut self, event: &Value, delta: &str) -> Read<()> {
        self.count(delta.len())?;
        let index = match event["toolCallId"].as_str() {
            Some(id) => self.call_ids.get(id).copied(),
            None => self.calls.len().checked_sub(1),
        };
        let index = index.ok_or_else(|| broken(event, "is for a call that has not started"))?;
        self.calls[index].call.function.arguments.push_str(delta);
        Ok(())
    }

    fn take_chunk(&mut self, event: &Value, given: &Given) -> Read<Option<Change>> {
        let is_new = |id: &str| self.call_ids.get(id).is_none_or(|index| self.calls[*index].has_result);
        let started = event["toolCallId"]
            .as_str()
            .is_some_and(is_new)
            .then(|| self.start_call(event, given))
            .transpose()?;
        self.add_arguments(event, event["delta"].as_str().unwrap_or_default())?;
        Ok(started)
    }

    fn end_call(&mut self, mut event: Value, given: &Given) -> Read<Option<Change>> {
        let content = event["content"].take();
        let call_id = required(&event, "toolCallId")?;
        if !content.is_string() && !content.is_array() {
            return Err(broken(&event, "has no text or list as its `content`"));
        }
        let Some(index) = self.find_call(call_id, given)? else { return Ok(None) };
        self.count(json_bytes(&content))?;
        let id = event["messageId"].as_str().map_or_else(|| format!("{call_id}-result"), String::from);
        let mut result = Message::result(id, call_id, content);
        let has_failed = event["metadata"]["isError"] == true;
        result.error = has_failed.then(|| result.text());
        if event["subagentRunId"].is_null() {
            self.after_results = self.add(result.clone())? + 1;
        }
        (self.calls[index].has_result, self.speaking) = (true, None);
        let call = ToolCall::new(call_id, &self.calls[index].call.function.name);
        Ok(Some(Change::CallEnded { call, result: Some(result), has_failed }))
    }

    fn keep_encrypted(&mut self, event: &Value) -> Read<Option<Change>> {
        let (id, value) = (required(event, "entityId")?, required(event, "encryptedValue")?);
        self.count(value.len())?;
        if event["subtype"] == "tool-call" {
            if let Some(index) = self.call_ids.get(id) {
                self.calls[*index].call.encrypted_value = Some(value.into());
            }
            return Ok(None);
        }
        let index = match self.message_ids.get(id) {
            Some(index) => *index,
            None => self.add(Message::new(id, Role::Reasoning, "".into()))?,
        };
        let message = &mut self.messages[index];
        message.encrypted_value = Some(value.into());
        // AG-UI has no event for a failed call. This is where Pydantic AI tells of one.
        let outcome =
            || serde_json::from_str::<Value>(value).unwrap_or_default()["pydantic_ai"]["outcome"].take();
        let has_failed = || ["failed", "retried"].iter().any(|failed| outcome() == *failed);
        let call = message.answers().and_then(|id| self.call_ids.get(id)).filter(|_| has_failed());
        Ok(call.map(|index| {
            let Call { id, function, .. } = &self.calls[*index].call;
            message.error = Some(message.text());
            Change::CallEnded { call: ToolCall::new(id, &function.name), result: None, has_failed: true }
        }))
    }

    /// An interrupt may be for a call that only a snapshot has told of.
    fn learn_calls(&mut self, event: &Value) -> Read<()> {
        let last =
            event["messages"].as_array().and_then(|all| all.iter().rfind(|one| one["role"] == "assistant"));
        let calls = last.and_then(|last| serde_json::from_value::<Vec<Call>>(last["toolCalls"].clone()).ok());
        for call in calls.into_iter().flatten() {
            if !self.call_ids.contains_key(&call.id) {
                self.add_call(call, None)?;
            }
        }
        Ok(())
    }

    fn patch_state(&mut self, event: &Value, given: &Given) -> Read<()> {
        self.count(json_bytes(&event["delta"]))?;
        let patch: json_patch::Patch = serde_json::from_value(event["delta"].clone())
            .map_err(|_| broken(event, "holds no JSON Patch"))?;
        let state = self.state.get_or_insert_with(|| given.state.clone().unwrap_or_else(|| json!({})));
        if let Err(error) = json_patch::patch(state, &patch) {
            tracing::warn!("a change to the run's state does not apply, and is left out: {error}");
        }
        Ok(())
    }

    fn finish(&mut self, event: &Value, given: &Given) -> Read<()> {
        let outcome = &event["outcome"];
        let interrupts: Vec<Interrupt> = if outcome["type"] == "interrupt" {
            serde_json::from_value(outcome["interrupts"].clone())
                .map_err(|_| broken(event, "has an interrupt with no `id` or `reason`"))?
        } else {
            Vec::new()
        };
        for id in interrupts.iter().filter_map(Interrupt::call_to_approve) {
            if self.find_call(id, given)?.is_none() {
                return Err(broken(event, "asks to approve a call that the run has not made"));
            }
        }
        (self.interrupts, self.has_finished) = (interrupts, true);
        Ok(())
    }

    /// No more events will come. Gives the last of the text, which is the questions that the run ends with.
    pub fn end(&mut self) -> Read<String> {
        if self.has_started && !self.has_finished {
            return Err("The run's events ended before RUN_FINISHED, so its answer may be incomplete.".into());
        }
        let (start, questions) = (self.text.len(), self.interrupts.iter().filter_map(Interrupt::question));
        for (id, question) in Vec::from_iter(questions.map(|(id, text)| (id.to_owned(), text.to_owned()))) {
            self.write(Some(&id), &question)?;
        }
        Ok(self.text[start..].into())
    }

    /// Whether its RUN_FINISHED has come.
    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    /// All that the user is to read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its state, if it has changed that.
    pub fn state(&self) -> Option<&Value> {
        self.state.as_ref()
    }

    /// What it waits for.
    pub fn interrupts(&self) -> &[Interrupt] {
        &self.interrupts
    }

    /// The newest call with this id, with as much of its input as has come.
    pub fn call(&self, id: &str) -> Option<&Call> {
        self.call_ids.get(id).map(|index| &self.calls[*index].call)
    }

    /// The calls that have no result.
    pub fn open_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(|call| !call.has_result).map(|call| &call.call)
    }

    /// The calls that it waits to have approved.
    pub fn calls_to_approve(&self) -> impl Iterator<Item = &Call> {
        let ids = self.interrupts.iter().filter_map(Interrupt::call_to_approve);
        ids.map(|id| &self.calls[self.call_ids[id]].call)
    }

    /// Its messages. A call that broke off in its arguments is left out, since nothing can have run it.
    pub fn messages(&self) -> Vec<Message> {
        let mut messages = self.messages.clone();
        for CallSoFar { call, message, has_result } in &self.calls {
            let mut call = call.clone();
            if call.function.arguments.is_empty() {
                call.function.arguments = "{}".into();
            }
            let is_whole =
                *has_result || serde_json::from_str::<IgnoredAny>(&call.function.arguments).is_ok();
            if let Some(index) = message.filter(|_| is_whole) {
                messages[index].tool_calls.push(call);
            }
        }
        messages
    }
}
