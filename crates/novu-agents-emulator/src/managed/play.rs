//! Playing a managed agent's script, all at once and under the lock.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::api_error::ApiError;
use crate::effects::{Content, Effects, Post};
use crate::error::ControlError;
use crate::snapshot::ActivityKind;
use crate::world::{Edits, Paused, Step, World};

const NO_SCRIPT: &str = "The emulator runs no model, and this managed agent has no script left to play.";

enum Flow {
    Next,
    Pause(String),
    End,
    Fail(String),
}

pub(crate) fn queue_script(world: &mut World, agent_id: &str, steps: Vec<Step>) -> Result<(), ControlError> {
    let agent = world.agents.get_mut(agent_id).ok_or_else(|| ControlError::unknown_agent(agent_id))?;
    let managed = agent.managed.as_mut().ok_or_else(|| {
        ControlError::impossible(format!(
            "{agent_id} plays no script; create an agent with runtime \"managed\""
        ))
    })?;
    for step in &steps {
        if let Step::ConnectMcp { mcp_id } = step
            && managed.mcp_server(mcp_id).is_none()
        {
            return Err(ControlError::impossible(format!(
                "enable the MCP server {mcp_id:?} for {agent_id} first"
            )));
        }
    }
    agent.scripts.push_back(steps);
    Ok(())
}

/// Runs the turn that an event starts, and returns its outcome. A message starts the next script;
/// anything else goes on with a paused one, if what that waits for has happened.
pub(crate) fn play(
    world: &mut World,
    api_url: &str,
    conversation_id: &str,
    is_message: bool,
) -> &'static str {
    let Some((mut steps, mut answer)) = next_steps(world, conversation_id, is_message) else {
        return "completed";
    };
    let run_id = format!("run_{}", world.ledger.next_number());
    drop(Effects::on(world, conversation_id, None).map(|mut effects| effects.start_run(&run_id)));
    let mut flow = Flow::Next;
    while let (Flow::Next, Some(step)) = (&flow, steps.front()) {
        let done = perform(world, api_url, conversation_id, step, answer.take());
        flow = done.unwrap_or_else(|error| Flow::Fail(error.message().to_owned()));
        if matches!(flow, Flow::Next) {
            steps.pop_front();
        }
    }
    let Ok(mut effects) = Effects::on(world, conversation_id, None) else { return "error" };
    let outcome = match flow {
        Flow::Fail(message) => {
            effects.fail_run(&run_id, Some(message), None);
            return "error";
        }
        Flow::Pause(request_id) => {
            effects.thread.paused = Some(Paused { request_id, steps });
            "paused"
        }
        Flow::Next | Flow::End => "completed",
    };
    effects.finish_run(&run_id, Some(outcome.to_owned()));
    outcome
}

/// The user's answer to the request that paused a script.
struct UserResponse {
    request_id: String,
    is_yes: bool,
}

fn next_steps(
    world: &mut World,
    conversation_id: &str,
    is_message: bool,
) -> Option<(VecDeque<Step>, Option<UserResponse>)> {
    let thread = world.threads.get_mut(conversation_id)?;
    if is_message {
        thread.paused = None;
        let script = world.agents.get_mut(&thread.conversation.agent_id)?.scripts.pop_front();
        return Some((script.unwrap_or_else(|| vec![Step::Say { text: NO_SCRIPT.into() }]).into(), None));
    }
    let awaited = &thread.paused.as_ref()?.request_id;
    let is_yes = match &thread.conversation.history.last()?.kind {
        ActivityKind::ToolApprovalDecision { approval_id, approved, .. } if approval_id == awaited => {
            *approved
        }
        ActivityKind::McpConnectionResult { action_id, status, .. } if action_id == awaited => {
            status == "connected"
        }
        _ => return None,
    };
    let Paused { request_id, steps } = thread.paused.take()?;
    Some((steps, Some(UserResponse { request_id, is_yes })))
}

fn perform(
    world: &mut World,
    api_url: &str,
    conversation_id: &str,
    step: &Step,
    answer: Option<UserResponse>,
) -> Result<Flow, ApiError> {
    let new_id = format!("call_{}", world.ledger.next_number());
    let mut effects = Effects::on(world, conversation_id, None)?;
    match (step, answer) {
        (Step::Say { text }, _) => drop(effects.post(Content::text(text).into())?),
        (Step::Stream { chunks }, _) => stream(&mut effects, chunks)?,
        (Step::UseTool { name, input, output }, _) => use_tool(&mut effects, new_id, name, input, output),
        (Step::AskApproval { name, input, .. }, None) => {
            let request = json!({"approvalId": new_id, "toolCallId": new_id, "name": name, "input": input});
            effects.request_approval(&request, &json!({"toolApprovalCard": {}}))?;
            return Ok(Flow::Pause(new_id));
        }
        (Step::AskApproval { name, input, output, .. }, Some(UserResponse { request_id, is_yes: true })) => {
            use_tool(&mut effects, request_id, name, input, output);
        }
        (Step::AskApproval { if_denied, .. }, Some(_)) => {
            if_denied.as_ref().map(|text| effects.post(Content::text(text).into())).transpose()?;
            return Ok(Flow::End);
        }
        (Step::ConnectMcp { mcp_id }, None) => {
            return connect(world, api_url, conversation_id, mcp_id, new_id);
        }
        (Step::ConnectMcp { .. }, Some(answer)) => {
            return Ok(if answer.is_yes { Flow::Next } else { Flow::End });
        }
        (Step::Resolve { summary }, _) => effects.resolve(summary.clone()),
        (Step::Fail { message }, _) => return Ok(Flow::Fail(message.clone())),
    }
    Ok(Flow::Next)
}

fn stream(effects: &mut Effects, chunks: &[String]) -> Result<(), ApiError> {
    let Some((first, rest)) = chunks.split_first() else { return Ok(()) };
    if effects.thread.channel.edits != Edits::Applied || effects.thread.feed.is_some() {
        return effects.post(Post { deltas: chunks, ..Content::text(chunks.concat()).into() }).map(drop);
    }
    let (id, mut text) = (effects.post(Content::text(first).into())?, first.clone());
    rest.iter().try_for_each(|chunk| {
        text.push_str(chunk);
        effects.edit(&id, Content::text(&text))
    })
}

fn use_tool(effects: &mut Effects, tool_call_id: String, name: &str, input: &Value, output: &Value) {
    effects.show_tool(
        &json!({"toolUseId": tool_call_id, "toolName": name}),
        Some(input).filter(|input| !input.is_null()),
    );
    let (tool_name, output) = (Some(name.to_owned()), output.clone());
    effects.thread.record(ActivityKind::ToolResult { tool_call_id, tool_name, output, preview: None });
}

fn connect(
    world: &mut World,
    api_url: &str,
    conversation_id: &str,
    mcp_id: &str,
    action_id: String,
) -> Result<Flow, ApiError> {
    let conversation = &world.threads[conversation_id].conversation;
    let managed = world.agents.get_mut(&conversation.agent_id).and_then(|agent| agent.managed.as_mut());
    let Some(server) = managed.and_then(|managed| managed.mcp_server(mcp_id)) else {
        return Ok(Flow::Fail(format!("The MCP server {mcp_id} is not enabled")));
    };
    let connection = server.connection(&mut world.ledger, &conversation.subscriber_id);
    if connection.connected_at.is_some() {
        return Ok(Flow::Next);
    }
    let authorize_url = connection.authorize_url(api_url);
    let mut effects = Effects::on(world, conversation_id, None)?;
    // Web chat's client draws the request from an event.
    if effects.thread.conversation.platform != "web_chat" {
        let link = json!({"type": "link-button", "label": "Connect", "url": authorize_url});
        let actions = json!({"type": "actions", "children": [link]});
        let card = json!({"type": "card", "title": format!("Connect {mcp_id}"), "children": [actions]});
        effects.post(Content::card(card).into())?;
    }
    let request = ActivityKind::McpConnectionRequest {
        action_id: action_id.clone(),
        mcp_id: mcp_id.to_owned(),
        authorize_url,
    };
    effects.thread.record(request);
    Ok(Flow::Pause(action_id))
}
