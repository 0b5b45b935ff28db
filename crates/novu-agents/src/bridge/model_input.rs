//! What a handler gives its model: the conversation, and the answers that a paused run waits for.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use novu_agents_protocol::run::{
    Dialog, Given, Message, MessageFormat, NoResult, PROTOCOL_VERSION, Paused, Record, Resume, Sources,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Context;
use crate::store::Turns;
use crate::turn::relay::journal_key;
use crate::{ErrorKind, Result};

/// Under the 32 MB that Anthropic takes in one request, with room for tools and instructions.
const DEFAULT_MAX_BYTES: usize = 20 * 1024 * 1024;
/// Past this many pictures, Anthropic takes only small ones.
const MOST_FILES: usize = 20;
const DOWNLOADS_AT_ONCE: usize = 4;

/// How a model gets the user's pictures and PDFs. It is always told that they were sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileMode {
    /// They are downloaded, and their bytes are in the messages.
    #[default]
    Inline,
    /// The provider fetches them, by links that last 15 minutes.
    Url,
    /// They are left out.
    None,
}

/// What goes into a model's messages.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct MessageOptions {
    files: Option<FileMode>,
    max_bytes: Option<usize>,
}

impl MessageOptions {
    /// Files inline, and 20 MiB in all.
    pub fn new() -> Self {
        Self::default()
    }

    /// How the model gets pictures and PDFs.
    pub fn files(self, files: FileMode) -> Self {
        Self { files: Some(files), ..self }
    }

    /// The most that the messages may take. The oldest turns are left out first, and files get the room that is left.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: Some(max_bytes), ..self }
    }
}

/// Where a turn finds the conversation's earlier turns.
#[derive(Clone)]
pub(crate) struct Earlier {
    pub turns: Turns,
    /// Whether rows had left the history that Novu sent.
    pub history_was_full: bool,
    /// Of the turns that this one interrupted.
    pub interrupted: Option<Arc<[Record]>>,
}

/// Giving the conversation to a model.
impl<Subject> Context<Subject> {
    /// The conversation as a model takes it, with all that this turn has relayed so far.
    ///
    /// The messages start with the user, end with the user or a tool's result, and leave no call unanswered.
    pub async fn model_messages(
        &self,
        format: MessageFormat,
        options: impl Into<Option<MessageOptions>>,
    ) -> Result<Vec<Value>> {
        Ok(self.dialog(options.into().unwrap_or_default()).await?.messages(format))
    }

    /// AG-UI's `RunAgentInput`: the messages, the last state, and in `resume` the answers to a paused run.
    ///
    /// An approved call is given to one run only. If that run's result is lost, later ones are told that it is unknown.
    pub async fn run_input(&self, options: impl Into<Option<MessageOptions>>) -> Result<Value> {
        let options = options.into().unwrap_or_default();
        // This can fail, and must do so before an approval is spent.
        let mut dialog = self.dialog(options).await?;
        let mut has_recovered = false;
        self.turn.handed_over().get_or_try_init(|| self.hand_over(&mut has_recovered)).await?;
        if has_recovered {
            dialog = self.dialog(options).await?;
        }
        let mut runs = self.turn.runs();
        let is_open = |resume: &&Resume| resume.call_id().is_none_or(|id| dialog.is_open(id));
        let resume = Vec::from_iter(runs.resume().iter().filter(is_open).cloned());
        let call_ids = Vec::from_iter(resume.iter().filter_map(Resume::call_id));
        let state = runs.state().or(dialog.state.as_ref()).cloned();
        let payload = &self.payload;
        let mut input = json!({
            "threadId": payload.conversation_id,
            "runId": uuid::Uuid::new_v4(),
            "protocolVersion": PROTOCOL_VERSION,
            "state": state.as_ref().unwrap_or(&json!({})),
            "tools": [],
            "context": [],
            "forwardedProps": { "novu": {
                "agentId": payload.agent_id,
                "platform": payload.platform,
                "subscriber": payload.subscriber,
                "context": payload.context,
            } },
        });
        input["messages"] = dialog.messages_to_resume(&call_ids).into();
        if !resume.is_empty() {
            input["resume"] = resume.iter().map(Resume::entry).collect();
        }
        runs.given = Given { state, calls: dialog.open_calls_with(&call_ids) };
        Ok(input)
    }

    /// Notes at Novu, and in the journal, that the approved calls may run from now on.
    async fn hand_over(&self, has_recovered: &mut bool) -> Result<()> {
        let (paused, approved) = {
            let runs = self.turn.runs();
            let is_last_click = !runs.prompt.is_message && !runs.prompt.resume.is_empty();
            (runs.prompt.paused.clone().filter(|_| is_last_click), runs.approved_calls())
        };
        if let Some(mut paused) = paused {
            paused.is_resumed = true;
            self.turn.keep_paused(&paused).await.map_err(|failed| self.outbox().report(failed))?;
        }
        let (mut to_run, mut recovered) = (Vec::new(), Vec::new());
        for id in approved {
            let unknown = || NoResult::Unknown.message(&id);
            match self.begin_once(&journal_key(&id)).await {
                Ok(None) => to_run.push(id),
                Ok(Some(result)) => {
                    recovered.push(Message::deserialize(result).unwrap_or_else(|_| unknown()))
                }
                Err(error) if error.kind() == ErrorKind::Conflict => {
                    tracing::warn!(
                        "an earlier attempt ended during the approved call {id:?}, so the model is told that its \
                         result is unknown; check whether it took effect"
                    );
                    recovered.push(unknown());
                }
                Err(error) => return Err(error),
            }
        }
        *has_recovered = !recovered.is_empty();
        self.turn.runs().hand_over(to_run, recovered);
        Ok(())
    }

    async fn dialog(&self, options: MessageOptions) -> Result<Dialog> {
        self.outbox().check_process()?;
        let mut older = self.earlier.turns.entries(&self.payload.conversation_id).await?;
        let mut records = Record::take_from(&mut older);
        records.extend(self.earlier.interrupted.iter().flat_map(|interrupted| interrupted.iter().cloned()));
        let mut payload = Cow::Borrowed(&*self.payload);
        if self.earlier.history_was_full {
            payload.to_mut().extend_history(older);
        }
        let applied = self.outbox().with_applied(<[_]>::to_vec);
        let mut dialog = {
            let mut runs = self.turn.runs();
            runs.is_used = true;
            let (paused, resume): (Option<&Paused>, _) = (runs.prompt.paused.as_ref(), &runs.prompt.resume);
            Sources {
                payload: &payload,
                records,
                paused,
                resume,
                applied: &applied,
                relayed: runs.messages(),
            }
            .into_dialog()
        };
        let room = dialog.trim(options.max_bytes.unwrap_or(DEFAULT_MAX_BYTES));
        match options.files.unwrap_or_default() {
            FileMode::Inline => self.inline_files(&mut dialog, room / 4 * 3).await,
            FileMode::Url => dialog.files().take(MOST_FILES).for_each(|file| file.link()),
            FileMode::None => {}
        }
        Ok(dialog)
    }

    /// A file that does not fit, or cannot be had, is one that the model is told it cannot see.
    async fn inline_files(&self, dialog: &mut Dialog, mut room: usize) {
        let mut unplanned = room;
        let mut files = Vec::from_iter(dialog.files().take(MOST_FILES));
        files.retain(|file| {
            unplanned.checked_sub(file.stated_bytes()).inspect(|rest| unplanned = *rest).is_some()
        });
        let urls = Vec::from_iter(files.iter().filter_map(|file| file.url()).map(String::from));
        let downloads = stream::iter(urls).map(|url| self.fetch(url)).buffered(DOWNLOADS_AT_ONCE);
        let mut downloads = std::pin::pin!(downloads);
        for file in files {
            match downloads.next().await {
                Some(Ok((url, bytes))) if bytes.len() <= room => {
                    room -= bytes.len();
                    file.inline(&bytes);
                    self.turn.runs().files.insert(url, bytes);
                }
                Some(Err(error)) => {
                    self.outbox().log.enter(|| tracing::warn!("the model does not get a file. {error}"))
                }
                _ => {}
            }
        }
    }

    async fn fetch(&self, url: String) -> Result<(String, Bytes)> {
        let known = self.turn.runs().files.get(&url).cloned();
        let bytes = match known {
            Some(bytes) => bytes,
            None => self.outbox().route.client.transport.download(Some(&url)).await?.into(),
        };
        Ok((url, bytes))
    }
}
