//! Both ends of a conversation: the user's `Chat`, and the agent's handlers.

use std::ops::Deref;

use anyhow::{Context as _, Result, bail, ensure};
use futures_util::StreamExt;
use futures_util::future::OptionFuture;
use novu_agents::{
    Action, BoxError, CardElement, Chat, ChatConnection, ChatPart, ChatSnapshot, Context, HandlerError,
    Message, NovuError, ToolDecision,
};
use serde_json::Value;
use tokio::sync::oneshot;

use super::endpoint::{Call, Delivery, Failures, Handler, Inbox};
use super::{Novu, eventually};

pub(crate) struct Conversation {
    pub chat: Chat,
    pub subscriber_id: String,
    inbox: Inbox,
    /// A delivery that has arrived, and that no test has looked at.
    waiting: Option<Delivery>,
}

/// A handler's context. The handler runs until the test ends it.
#[must_use]
pub(crate) struct Turn<Subject> {
    context: Context<Subject>,
    result: oneshot::Sender<Result<(), BoxError>>,
    delivery: Delivery,
    failures: Failures,
}

impl Novu {
    /// A new subscriber, who is connected and has written nothing.
    pub(crate) async fn conversation(&self) -> Result<Conversation> {
        let subscriber_id = self.new_subscriber()?;
        let inbox = self.endpoint.serve(&self.client, &self.agent_id, &subscriber_id)?;
        let chat = self.chat(&subscriber_id)?.connect().await?;
        let conversation = Conversation { chat, subscriber_id, inbox, waiting: None };
        conversation.until("a connection", |chat| chat.connection == ChatConnection::CONNECTED).await?;
        Ok(conversation)
    }

    /// As after a deployment, or at another instance.
    pub(crate) fn restart_bridge(&self, conversation: &mut Conversation) -> Result<()> {
        conversation.inbox =
            self.endpoint.serve(&self.client, &self.agent_id, &conversation.subscriber_id)?;
        Ok(())
    }

    pub(crate) fn stop_bridge(&self, conversation: &Conversation) {
        self.endpoint.stop_serving(&conversation.subscriber_id);
    }
}

macro_rules! turns {
    ($($method:ident: $handler:ident with $subject:ty;)*) => {
        $(pub async fn $method(&mut self) -> Result<Turn<$subject>> {
            let delivery = self.delivery().await?;
            match eventually(stringify!($method), self.inbox.calls.recv()).await? {
                Some(Call { handler: Handler::$handler(context), result }) => {
                    Ok(Turn { context, result, delivery, failures: self.inbox.failures.clone() })
                }
                other => bail!("expected {}, and got {:?}", stringify!($method), other.map(|call| call.handler)),
            }
        })*
    };
}

/// The agent's end.
impl Conversation {
    turns! {
        on_message: Message with Message;
        on_action: Action with Action;
        on_tool_approval: ToolApproval with ToolDecision;
        on_resolve: Resolve with ();
    }

    async fn delivery(&mut self) -> Result<Delivery> {
        match self.waiting.take() {
            Some(delivery) => Ok(delivery),
            None => {
                eventually("a delivery", self.inbox.deliveries.recv()).await?.context("the bridge is gone")
            }
        }
    }

    /// Waits until the bridge has the next delivery, which may be queued behind a running turn.
    pub async fn until_delivered(&mut self) -> Result<()> {
        self.waiting = Some(self.delivery().await?);
        Ok(())
    }

    /// The next delivery, for which the bridge must run no handler.
    pub async fn unhandled_delivery(&mut self) -> Result<Value> {
        let Delivery { payload, turn_end } = self.delivery().await?;
        tokio::select! {
            biased;
            Some(call) = self.inbox.calls.recv() => bail!("a handler ran: {:?}", call.handler),
            ended = eventually("the bridge to finish", OptionFuture::from(turn_end)) => ended.map(|_| payload),
        }
    }
}

/// The user's end.
impl Conversation {
    pub async fn send(&self, text: &str) -> Result<()> {
        self.chat.send(text).await?;
        Ok(())
    }

    /// Sends a message, and gives the turn that it starts.
    pub async fn say(&mut self, text: &str) -> Result<Turn<Message>> {
        self.send(text).await?;
        self.on_message().await
    }

    pub fn id(&self) -> Result<String> {
        self.chat.snapshot().conversation_id.context("the conversation has no id")
    }

    /// Waits until the chat is as described, and gives it as it then is.
    pub async fn until(&self, what: &str, holds: impl Fn(&ChatSnapshot) -> bool) -> Result<ChatSnapshot> {
        let mut matching = self.chat.snapshots().filter(|snapshot| std::future::ready(holds(snapshot)));
        let found =
            eventually(what, matching.next()).await.and_then(|found| found.context("the chat closed"));
        found.with_context(|| {
            let chat = self.chat.snapshot();
            format!(
                "the chat shows {:?}, with the connection error {:?}",
                shown(&chat),
                chat.connection_error
            )
        })
    }

    /// Waits until the chat shows exactly these texts.
    pub async fn sees(&self, texts: &[&str]) -> Result<ChatSnapshot> {
        self.until(&format!("{texts:?}"), |chat| shown(chat) == texts).await
    }

    /// Waits for a message that holds these words, in Novu's or the client's own wording.
    pub async fn sees_words(&self, words: &str) -> Result<ChatSnapshot> {
        self.until(&format!("{words:?}"), |chat| shown(chat).iter().any(|text| text.contains(words))).await
    }
}

/// The texts in a chat. A card counts as the text in its body, which is all that release 3.19 shows.
pub(crate) fn shown(chat: &ChatSnapshot) -> Vec<String> {
    let text = |part: &ChatPart| match part {
        // On a free plan, Novu signs an agent's messages.
        ChatPart::Text(part) => {
            part.text.split("Powered by [Novu]").next().map(|text| text.trim_end().into())
        }
        ChatPart::Card(part) => {
            let texts = part.card.children.iter().filter_map(|element| match element {
                CardElement::Text(text) => Some(text.content.as_str()),
                _ => None,
            });
            Some(Vec::from_iter(texts).join("\n"))
        }
        _ => None,
    };
    chat.messages.iter().flat_map(|message| &message.parts).filter_map(text).collect()
}

impl<Subject> Turn<Subject> {
    /// The delivery as Novu sent it.
    pub fn payload(&self) -> &Value {
        &self.delivery.payload
    }

    /// Lets the handler return, and waits until the bridge has sent all that the turn did.
    pub async fn end(self) -> Result<()> {
        let failures = self.end_with(Ok(())).await?;
        ensure!(failures.is_empty(), "the turn failed: {failures:?}");
        Ok(())
    }

    /// The same, after a last reply.
    pub async fn answer(self, text: &str) -> Result<()> {
        self.context.reply(text).await?;
        self.end().await
    }

    /// Ends it, and gives the verbs whose effects failed.
    pub async fn end_with_failures(self) -> Result<Vec<String>> {
        let failures = self.end_with(Ok(())).await?;
        let effects =
            failures.iter().filter_map(|error| error.downcast_ref()).flat_map(NovuError::failed_effects);
        Ok(effects.map(|effect| effect.verb.clone()).collect())
    }

    /// Has the handler return an error.
    pub async fn fail(self, message: &str) -> Result<()> {
        self.end_with(Err(message.into())).await.map(drop)
    }

    async fn end_with(self, result: Result<(), BoxError>) -> Result<Vec<HandlerError>> {
        let _ = self.result.send(result);
        eventually("the turn's end", OptionFuture::from(self.delivery.turn_end)).await?;
        Ok(std::mem::take(&mut self.failures.lock().expect("no holder panics")))
    }
}

impl<Subject> Deref for Turn<Subject> {
    type Target = Context<Subject>;

    fn deref(&self) -> &Context<Subject> {
        &self.context
    }
}
