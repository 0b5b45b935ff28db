//! Performs the steps of `tests/conformance/turns` with Rust's verbs.

use std::collections::HashMap;
use std::time::Duration;

use novu_agents::{
    Addressees, Answer, ApprovalCard, BoxError, Card, Context, MessageHandle, OutgoingFile, OutgoingMessage,
    Question, SUPPRESS, ToolApprovalCard, TopicRecipient, Trigger,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::rig::Notes;

#[derive(Clone)]
pub struct Script {
    pub case: Value,
    /// Each `expect` step that did not hold. A panic would only fail the turn.
    pub mismatches: Notes,
}

fn typed<T: DeserializeOwned>(json: &Value) -> T {
    serde_json::from_value(json.clone()).unwrap()
}

fn file(file: &Value) -> Result<OutgoingFile, BoxError> {
    let name = file["filename"].as_str().unwrap();
    let text = |member: &str| file[member].as_str();
    let mut made = match (text("url"), text("dataBase64"), text("dataUtf8")) {
        (Some(url), ..) => OutgoingFile::from_url(name, url),
        (_, Some(data), _) => OutgoingFile::new(name).with_data(data),
        (.., Some(text)) => OutgoingFile::from_bytes(name, text)?,
        _ => OutgoingFile::from_bytes(name, vec![0; typed(&file["dataZeroBytes"])])?,
    };
    made.mime_type = text("mimeType").map(String::from);
    Ok(made)
}

fn content(step: &Value) -> Result<OutgoingMessage, BoxError> {
    let message =
        step["markdown"].as_str().map_or_else(|| typed::<Card>(&step["card"]).into(), OutgoingMessage::new);
    let mut files = step["files"].as_array().into_iter().flatten();
    files.try_fold(message, |message, next| Ok(message.with_file(file(next)?)))
}

fn question(step: &Value) -> Question {
    let mut question = Question::new(step["prompt"].as_str().unwrap());
    if let Some(to) = step.get("to") {
        question = question.with_to(typed::<Addressees>(to));
    }
    if let Some(sender) = step["from"].as_str() {
        question = question.with_sender(sender);
    }
    if let Some(seconds) = step["ttlSeconds"].as_u64() {
        question = question.with_ttl(Duration::from_secs(seconds));
    }
    question
}

fn trigger(step: &Value) -> Trigger {
    let mut trigger = Trigger::new(step["workflowId"].as_str().unwrap());
    trigger.payload = step.get("payload").cloned();
    trigger.to = step.get("to").map(|to| match to["topicKey"].as_str() {
        Some(topic) => vec![novu_agents::Recipient::from(TopicRecipient::new(topic))].into(),
        None => typed(to),
    });
    trigger
}

impl Script {
    fn approval_card(&self) -> Option<ApprovalCard> {
        let render = self.case.get("renderApproval")?;
        let Some(wording) = render.get("builtIn") else { return Some(typed::<Card>(&render["card"]).into()) };
        let text = |member: &str| wording[member].as_str().unwrap();
        Some(
            ToolApprovalCard::new().with_title(text("title")).with_approve_label(text("approveLabel")).into(),
        )
    }

    /// `seen` is what the event is about, under its names on the wire.
    pub async fn perform<Subject>(
        self,
        handler: &'static str,
        ctx: Context<Subject>,
        mut seen: Value,
        approval_message: Option<MessageHandle>,
    ) -> Result<Answer, BoxError> {
        let mut handles: HashMap<_, _> =
            approval_message.map(|card| ("approvalMessage", card)).into_iter().collect();
        seen["humanResponse"] = json!(ctx.human_response());
        for step in self.case["handlers"][handler].as_array().unwrap() {
            let text = |member: &str| step[member].as_str().unwrap();
            match text("do") {
                "expect" => {
                    seen["metadata"] = ctx.metadata().current().into();
                    let actual = text("path").split('.').fold(&seen, |value, member| &value[member]);
                    if *actual != step["equals"] {
                        self.mismatches.add(format!("{step} met {actual}"));
                    }
                }
                "reply" => {
                    let message = content(step)?;
                    let handle = ctx.reply(message).await?;
                    handles.insert(step["as"].as_str().unwrap_or_default(), handle);
                }
                "edit" => {
                    let message = content(step)?;
                    handles[text("handle")].edit(message).await?;
                }
                "delete" => handles[text("handle")].delete().await?,
                "typing" => ctx.typing(step["status"].as_str()).await?,
                "typingStop" => ctx.stop_typing().await?,
                "metadataSet" => ctx.metadata().set(text("key"), step["value"].clone())?,
                "metadataDelete" => ctx.metadata().delete(text("key"))?,
                "metadataClear" => ctx.metadata().clear()?,
                "trigger" => ctx.trigger(trigger(step))?,
                "resolve" => ctx.resolve(step["summary"].as_str())?,
                "addReaction" => ctx.add_reaction(text("messageId"), text("emoji"))?,
                "deleteMessage" => ctx.delete_message(text("messageId"))?,
                "emit" => ctx.emit(text("name"), step["data"].clone()).await?,
                "ask" => drop(ctx.ask(question(step))?),
                "approve" => drop(ctx.ask_approval(question(step))?),
                "choose" => drop(ctx.ask_choice(question(step), typed::<Vec<String>>(&step["options"]))?),
                "tell" => drop(ctx.tell(question(step))?),
                "toolResult" => {
                    let mut result = step.clone();
                    result.as_object_mut().unwrap().remove("do");
                    ctx.tool_result(typed(&result)).await?;
                }
                "requestToolApproval" => {
                    ctx.request_tool_approval(typed(&step["toolCall"]), self.approval_card()).await?
                }
                "return" if step["suppress"] == true => return Ok(SUPPRESS),
                "return" => return Ok(content(step)?.into()),
                "throw" => return Err(text("message").into()),
                other => self.mismatches.add(format!("there is no step `{other}`")),
            }
        }
        Ok(().into())
    }
}
