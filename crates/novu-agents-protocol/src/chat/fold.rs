//! Builds one message from its events.

use std::collections::HashMap;
use std::mem::discriminant;

use serde_json::{Value, json};

use super::event::Change;
use super::exchange::{Answer, Subject};
use super::log::Log;
use super::types::*;

/// The message and the sequence at which it began, unless it is unknown, deleted or empty.
pub(super) fn fold(log: &Log, id: &str) -> Option<(u64, ChatMessage)> {
    if log.is_deleted(id) {
        return None;
    }
    // An edit waits for the page that holds its message.
    let mut changes = log.changes(id).skip_while(|(_, change)| matches!(change, Change::Edit(_))).peekable();
    let &(first, _) = changes.peek()?;
    let (mut draft, mut role) = (Draft::default(), ChatRole::ASSISTANT);
    let (mut created_at, mut previous) = (&first.timestamp, first.sequence);
    for (envelope, change) in changes {
        if log.has_run_end_between(previous, envelope.sequence) {
            draft.end_streams();
        }
        previous = envelope.sequence;
        match change {
            Change::Message(author, _) => role = author.clone(),
            Change::Edit(_) => created_at = &envelope.timestamp,
            _ => {}
        }
        draft.apply(change, envelope.sequence, log);
    }
    if log.has_run_end_between(previous, u64::MAX) {
        draft.end_streams();
    }
    let parts = Some(draft.finish()).filter(|parts| !parts.is_empty())?;
    let (created_at, status) = (created_at.clone(), ChatMessageStatus::SENT);
    Some((first.sequence, ChatMessage { id: id.into(), role, parts, created_at, status }))
}

#[derive(Default)]
struct Draft {
    parts: Vec<ChatPart>,
    /// Indices into `parts`, so that no event searches a long message.
    streaming_texts: Vec<usize>,
    thoughts: HashMap<String, usize>,
    subjects: HashMap<Subject, usize>,
    /// The parts before this one stream no more.
    ended: usize,
    tool_inputs: HashMap<usize, String>,
}

impl Draft {
    fn apply(&mut self, change: &Change, sequence: u64, log: &Log) {
        match change {
            Change::Message(_, content) => self.set_content(content),
            Change::Edit(content) => *self = Self { parts: content.clone(), ..Self::default() },
            Change::TextStart => self.start_text(),
            Change::TextDelta(delta) => {
                if self.streaming_texts.is_empty() {
                    self.start_text();
                }
                if let Some(text) = self.streaming_text() {
                    text.text += delta;
                }
            }
            Change::TextEnd(content) => {
                self.set_content(content);
                if let Some(text) = self.streaming_text() {
                    text.state = ChatPartState::DONE;
                }
                self.streaming_texts.pop();
            }
            Change::Thinking(thinking) => self.think(thinking),
            Change::Tool(tool) => self.call_tool(tool.clone(), sequence, log),
            Change::ToolDelta { tool_use_id, delta } => {
                if let Some(&index) = self.subjects.get(&Subject::Tool(tool_use_id.clone())) {
                    *self.tool_inputs.entry(index).or_default() += delta;
                }
            }
            Change::Approval(approval) => self.ask_approval(approval.clone(), sequence, log),
            Change::McpConnection(link) => self.ask_connection(link.clone(), sequence, log),
            Change::Append(part) => self.parts.push(part.clone()),
        }
    }

    fn start_text(&mut self) {
        self.streaming_texts.push(self.parts.len());
        self.parts
            .push(ChatPart::Text(ChatTextPart { text: String::new(), state: ChatPartState::STREAMING }));
    }

    fn streaming_text(&mut self) -> Option<&mut ChatTextPart> {
        match &mut self.parts[*self.streaming_texts.last()?] {
            ChatPart::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Each part takes the place of an earlier one of its kind, so a repeated message doubles nothing.
    fn set_content(&mut self, content: &[ChatPart]) {
        let known = self.parts.len();
        let mut unclaimed = HashMap::new();
        for part in content {
            let kind = discriminant(part);
            let streamed = if matches!(part, ChatPart::Text(_)) { self.streaming_texts.pop() } else { None };
            let earlier = unclaimed.entry(kind).or_insert(0..known);
            match streamed.or_else(|| earlier.find(|&index| discriminant(&self.parts[index]) == kind)) {
                Some(index) => self.parts[index] = part.clone(),
                None => self.parts.push(part.clone()),
            }
        }
    }

    fn think(&mut self, thinking: &ChatThinkingPart) {
        match self.thoughts.get(&thinking.thinking_id).map(|&index| &mut self.parts[index]) {
            Some(ChatPart::Thinking(part)) => {
                part.text += &thinking.text;
                if thinking.state == ChatPartState::DONE {
                    part.state = ChatPartState::DONE;
                }
            }
            _ if thinking.state == ChatPartState::DONE => {}
            _ => {
                self.thoughts.insert(thinking.thinking_id.clone(), self.parts.len());
                self.parts.push(ChatPart::Thinking(thinking.clone()));
            }
        }
    }

    fn call_tool(&mut self, mut tool: ChatToolPart, sequence: u64, log: &Log) {
        let subject = Subject::Tool(tool.tool_use_id.clone());
        if let Some(&index) = self.subjects.get(&subject)
            && let ChatPart::Tool(earlier) = &mut self.parts[index]
        {
            if tool.input.is_some() {
                self.tool_inputs.remove(&index);
            }
            tool.source = tool.source.or(earlier.source.take());
            tool.input = tool.input.or(earlier.input.take());
        }
        if let Some(Answer { state, detail }) = log.exchange(&subject).and_then(|all| all.answer(sequence)) {
            (tool.state, tool.output) = (state.clone(), detail.clone());
        }
        self.put(subject, ChatPart::Tool(tool));
    }

    fn ask_approval(&mut self, mut approval: ChatApprovalPart, sequence: u64, log: &Log) {
        let subject = Subject::Approval(approval.approval_id.clone());
        if let Some(answer) = log.exchange(&subject).and_then(|all| all.first_answer(sequence)) {
            approval.state = answer.state.clone();
        }
        self.put(subject, ChatPart::Approval(approval.clone()));

        // Novu sends a tool's result but not its call, so the approval is all that names the tool.
        let ChatApprovalPart { tool_use_id, tool_name, source, input, .. } = approval;
        let calls = log.exchange(&Subject::Tool(tool_use_id.clone()));
        if calls.is_some_and(|calls| calls.answer(sequence).is_some() && !calls.is_shown(sequence)) {
            let state = ChatPartState::INPUT_AVAILABLE;
            let tool = ChatToolPart { tool_use_id, tool_name, state, source, input, output: None };
            self.call_tool(tool, sequence, log);
        }
    }

    fn ask_connection(&mut self, mut link: ChatMcpConnectionPart, sequence: u64, log: &Log) {
        let subject = Subject::McpConnection(link.action_id.clone());
        let answer =
            log.exchange(&subject).and_then(|all| all.answer(sequence).or(all.early_answer(sequence)));
        if let Some(Answer { state, detail }) = answer {
            link.state = state.clone();
            link.message = detail.as_ref().and_then(Value::as_str).map(String::from);
        }
        self.put(subject, ChatPart::McpConnection(link));
    }

    fn put(&mut self, subject: Subject, part: ChatPart) {
        let index = *self.subjects.entry(subject).or_insert(self.parts.len());
        match self.parts.get_mut(index) {
            Some(earlier) => *earlier = part,
            None => self.parts.push(part),
        }
    }

    fn end_streams(&mut self) {
        for part in &mut self.parts[self.ended..] {
            if let ChatPart::Text(ChatTextPart { state, .. })
            | ChatPart::Thinking(ChatThinkingPart { state, .. }) = part
            {
                *state = ChatPartState::DONE;
            }
        }
        self.ended = self.parts.len();
        self.streaming_texts.clear();
    }

    fn finish(mut self) -> Vec<ChatPart> {
        for (index, text) in self.tool_inputs {
            if let ChatPart::Tool(tool) = &mut self.parts[index] {
                tool.input =
                    Some(serde_json::from_str(&text).unwrap_or_else(|_| json!({ "__stream": text })));
            }
        }
        self.parts
    }
}
