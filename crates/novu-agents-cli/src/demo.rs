//! `novu-agents demo`: the real client against an emulator in this process.

use anyhow::{Context, bail};
use novu_agents::{
    Card, CardButton, Client, Edit, NovuError, Reply, ReplyAction, ReplyRequest, Resolve, SentMessage,
    SetMetadata,
};
use novu_agents_emulator::{Emulator, Fault};
use serde_json::{Value, json};

use crate::output::say;
use crate::{SUCCESS, transcript};

const QUESTION: &str = "Hi! Where is parcel 88?";

pub async fn run() -> anyhow::Result<u8> {
    let novu = Emulator::start().await?;
    // Every option is explicit, so that the environment cannot send the demo anywhere else.
    let client =
        Client::builder().api_url(novu.url()).secret_key(novu.secret_key()).bypass_proxy().build()?;
    let demo = Demo { novu, client };

    say(&format!(
        "This is the real client, talking to a Novu that runs inside this process.\n\
         On Slack, a user asks: {QUESTION:?}"
    ))?;
    let question = demo.novu.user_says(demo.novu.conversation_id(), QUESTION)?;
    let answer = demo.answer(&question).await?;
    demo.make_a_mistake(&answer).await?;
    demo.meet_trouble().await?;

    say("\nThe conversation, as the user sees it:\n")?;
    say(&transcript::render(&demo.novu.conversation(demo.novu.conversation_id())?))?;
    say("\nNext, `novu-agents emulate` keeps this Novu running for your own code.")?;
    Ok(SUCCESS)
}

struct Demo {
    novu: Emulator,
    client: Client,
}

impl Demo {
    /// Returns the id of the first message.
    async fn answer(&self, question: &str) -> anyhow::Result<String> {
        say("\n1. Reply, and react to the question")?;
        let id = self.post(Reply::new("Let me look that up…").with_reaction(question, "eyes")).await?;
        say(&format!("   Posted as {id}."))?;

        say("\n2. Send a card, and remember the parcel")?;
        let card = Card::titled("Parcel 88").fields([("Where", "Leeds depot"), ("Due", "Friday")]).actions([
            CardButton::new("hold", "Hold it for me"),
            CardButton::new("redirect", "Send it elsewhere"),
        ]);
        let card_id = self.post(Reply::new(card).with_signal(SetMetadata::new("parcel", 88))).await?;
        say(&format!("   Posted as {card_id}."))?;

        say("\n3. Edit the first reply")?;
        let id = self.post(Edit::new(id, "Found it. It arrives on **Friday**.")).await?;
        say(&format!("   Edited {id}."))?;
        Ok(id)
    }

    /// The typed request cannot express this mistake, so it is made in JSON.
    async fn make_a_mistake(&self, message_id: &str) -> anyhow::Result<()> {
        say("\n4. Make a mistake: an edit and a reply in one request")?;
        let mut request = Value::from(self.request(Edit::new(message_id, "Thursday, in fact.")));
        request["reply"] = json!({"markdown": "Sorry about that!"});
        let before = self.novu.request_count();
        let error = failure(self.client.send_reply(self.novu.agent_id(), request).await)?;
        for violation in error.violations() {
            say(&format!("   Refused: {violation}"))?;
        }
        say(&format!("   Requests that reached Novu: {}.", self.novu.request_count() - before))
    }

    async fn meet_trouble(&self) -> anyhow::Result<()> {
        say("\n5. Send a message, and lose Novu's response on the way back")?;
        self.novu.inject(Fault::DropResponse);
        let before = self.novu.request_count();
        let error = failure(self.send(Reply::new("The driver will text you on the day.")).await)?;
        say(&format!(
            "   Attempts: {}. A resend could post twice, so the client stops and reports the outcome as {:?}.",
            self.novu.request_count() - before,
            error.outcome().as_str(),
        ))?;

        say("\n6. Say goodbye and resolve, while Novu is rate limiting")?;
        self.novu.inject(Fault::RateLimit { retry_after: 0 });
        let before = self.novu.request_count();
        let resolve = Resolve::new().with_summary("Gave the delivery date");
        self.post(Reply::new("Glad to help. Goodbye!").with_resolve(resolve)).await?;
        say(&format!(
            "   Attempts: {}. A 429 from Novu means that nothing was done, so the client sends it again.",
            self.novu.request_count() - before,
        ))
    }

    fn request(&self, action: impl Into<ReplyAction>) -> ReplyRequest {
        ReplyRequest::new(self.novu.conversation_id(), self.novu.integration_identifier(), action)
    }

    async fn send(&self, action: impl Into<ReplyAction>) -> novu_agents::Result<Option<SentMessage>> {
        self.client.send_reply(self.novu.agent_id(), self.request(action)).await
    }

    async fn post(&self, action: impl Into<ReplyAction>) -> anyhow::Result<String> {
        Ok(self.send(action).await?.context("the emulator returned no message id")?.message_id)
    }
}

fn failure<T>(result: novu_agents::Result<T>) -> anyhow::Result<NovuError> {
    match result {
        Ok(_) => bail!("a step that should have failed succeeded; please report this bug"),
        Err(error) => Ok(error),
    }
}
