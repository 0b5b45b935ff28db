//! Does what each line of input says.

use std::io::BufRead;
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use novu_agents::{Chat, ChatDecision, ChatPart, ChatRole, ChatSendOptions, ChatSnapshot};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::{FAILURE, SUCCESS, card, output};

/// How long to wait for an agent that does nothing.
const ANSWER_PATIENCE: Duration = Duration::from_secs(30);
/// How long an answer must stand still to count as whole, where no run says so.
const STILLNESS: Duration = Duration::from_secs(2);

/// Ends when the input has, and the agent has answered its last line.
pub async fn run_lines(chat: &Chat, sending: ChatSendOptions) -> u8 {
    // A read of standard input cannot be cancelled, so it gets a thread that the exit does not wait for.
    let (sender, mut lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin().lock().lines().try_for_each(|line| sender.blocking_send(line))
    });
    let (mut code, mut user) = (SUCCESS, User { chat, sending, unanswered: None });
    while let Some(line) = lines.recv().await {
        let result = async { user.run_line(line.context("cannot read the input as UTF-8")?.trim()).await };
        if let Err(error) = result.await {
            output::print_error(&format!("error: {error:#}"));
            code = FAILURE;
        }
    }
    user.await_answer(|_| false).await;
    code
}

struct User<'a> {
    chat: &'a Chat,
    sending: ChatSendOptions,
    /// What the agent had said before the last thing that the user sent.
    unanswered: Option<Vec<Value>>,
}

impl User<'_> {
    async fn run_line(&mut self, line: &str) -> anyhow::Result<()> {
        let (command, argument) = line.split_once(' ').unwrap_or((line, ""));
        match command {
            "" => Ok(()),
            "/click" => self.click(argument.trim()).await,
            "/approve" => self.decide(ChatDecision::APPROVE).await,
            "/deny" => self.decide(ChatDecision::DENY).await,
            "/stop" => {
                anyhow::ensure!(
                    self.chat.stop().await?,
                    "the agent is taking no turn, so there is nothing to stop"
                );
                self.unanswered = None;
                Ok(())
            }
            "/older" => {
                self.await_answer(|_| false).await;
                Ok(self.chat.load_older().await?)
            }
            _ => self.post(self.chat.send_with(line, self.sending.clone())).await,
        }
    }

    async fn click(&mut self, target: &str) -> anyhow::Result<()> {
        let find = |snapshot: &ChatSnapshot| {
            let mut parts = snapshot.messages.iter().rev().flat_map(|message| &message.parts);
            parts.find_map(|part| match part {
                ChatPart::Card(part) if !target.is_empty() => {
                    Some((part.source_message_id.clone(), card::find_control(&json!(part.card), target)?))
                }
                _ => None,
            })
        };
        let (message_id, (action_id, value)) = self
            .find(find)
            .await
            .context("no card has such a button or option; give its label (Novu 3.19.0 sends no buttons)")?;
        self.post(self.chat.click(&message_id, &action_id, value.as_deref())).await
    }

    async fn decide(&mut self, decision: ChatDecision) -> anyhow::Result<()> {
        let find = |snapshot: &ChatSnapshot| {
            snapshot.pending_actions.iter().rev().find_map(|part| match part {
                ChatPart::Approval(approval) => Some(approval.approval_id.clone()),
                _ => None,
            })
        };
        let approval_id = self.find(find).await.context("no tool call is waiting for approval")?;
        self.post(self.chat.answer_approval(&approval_id, decision)).await
    }

    async fn post<T>(&mut self, call: impl Future<Output = novu_agents::Result<T>>) -> anyhow::Result<()> {
        let before = said_by_agent(&self.chat.snapshot());
        call.await?;
        self.unanswered = Some(before);
        Ok(())
    }

    /// Piped input runs ahead of the agent, so what it names may be in the answer that is on its way.
    async fn find<T>(&mut self, find: impl Fn(&ChatSnapshot) -> Option<T>) -> Option<T> {
        self.await_answer(|snapshot| find(snapshot).is_some()).await;
        find(&self.chat.snapshot())
    }

    async fn await_answer(&mut self, is_enough: impl Fn(&ChatSnapshot) -> bool) {
        let Some(before) = self.unanswered.take() else { return };
        let is_answered = |snapshot: &ChatSnapshot| {
            !snapshot.is_running
                && snapshot.messages.last().is_some_and(|last| last.role != ChatRole::USER)
                && said_by_agent(snapshot) != before
        };
        let (mut snapshots, mut deadline) = (self.chat.snapshots(), Instant::now() + ANSWER_PATIENCE);
        let (mut has_run, mut answered_at, mut last) = (false, None, None);
        while let Ok(Some(snapshot)) = timeout_at(deadline, snapshots.next()).await {
            if last.replace(snapshot.clone()).as_ref() == Some(&snapshot) {
                continue;
            }
            has_run |= snapshot.is_running;
            if is_enough(&snapshot) || (has_run && is_answered(&snapshot)) {
                return;
            }
            // Release 3.19.0 has no runs, and a stream's edits come more slowly as it goes on.
            let patience = match is_answered(&snapshot) && snapshot.typing.is_none() {
                true => STILLNESS + answered_at.get_or_insert_with(Instant::now).elapsed() / 2,
                false => ANSWER_PATIENCE,
            };
            deadline = Instant::now() + patience;
        }
    }
}

/// Without the state of approvals, which is the user's doing.
fn said_by_agent(snapshot: &ChatSnapshot) -> Vec<Value> {
    let messages = snapshot.messages.iter().filter(|message| message.role != ChatRole::USER);
    let part = |part: &ChatPart| match part {
        ChatPart::Approval(approval) => json!(approval.approval_id),
        _ => json!(part),
    };
    messages.flat_map(|message| &message.parts).map(part).collect()
}
