//! `novu-agents demo`: the real client against an emulator in this process.

use std::time::Duration;

use anyhow::{Context, bail};
use novu_agents::{Card, CardButton, Client, ConversationRef, Edit, Platform, ReplyRequest, Turn};
use novu_agents_emulator::{Emulator, Fault};
use serde_json::{Value, json};

use crate::output::say;
use crate::{SUCCESS, transcript};

const QUESTION: &str = "Hi! Where is parcel 88?";
const ANSWER: &str =
    "**Good news:** parcel 88 is on its way, and **reached Leeds this morning**, a little ahead of time.";
const TOKEN_PAUSE: Duration = Duration::from_millis(110);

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
    let conversation = ConversationRef::new(demo.novu.agent_id(), demo.novu.conversation_id())
        .with_platform(Platform::SLACK);
    let speak = async |turn| {
        demo.stream(&turn).await?;
        demo.answer(&turn, &question).await?;
        demo.show_faults(&turn).await
    };
    demo.client.turn(conversation, speak).await?;
    demo.send_invalid_request().await?;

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
    async fn stream(&self, turn: &Turn) -> anyhow::Result<()> {
        say("\n1. Start a turn, and stream an answer word by word. Every draft is balanced markdown")?;
        let writer = turn.stream_writer()?;
        let mut shown = 0;
        for token in ANSWER.split_inclusive(' ') {
            writer.push(token)?;
            tokio::time::sleep(TOKEN_PAUSE).await;
            self.show_drafts(&mut shown)?;
        }
        writer.finish().await?;
        self.show_drafts(&mut shown)
    }

    /// Prints what Novu was sent after the first `shown` requests.
    fn show_drafts(&self, shown: &mut usize) -> anyhow::Result<()> {
        for request in self.novu.requests().iter().skip(*shown) {
            let draft =
                request.body["events"][0]["event"]["content"]["markdown"].as_str().unwrap_or_default();
            say(&format!("   {} {draft}", if *shown == 0 { "Post:" } else { "Edit:" }))?;
            *shown += 1;
        }
        Ok(())
    }

    async fn answer(&self, turn: &Turn, question: &str) -> anyhow::Result<()> {
        say("\n2. React to the question, remember the parcel, and reply")?;
        let before = self.novu.request_count();
        turn.add_reaction(question, "eyes")?;
        turn.metadata().set("parcel", 88)?;
        let reply = turn.reply("Let me look up the day…").await?;
        say(&format!("   Requests for all three: {}.", self.novu.request_count() - before))?;

        say("\n3. Send a card, and edit the reply")?;
        let card = Card::titled("Parcel 88").fields([("Where", "Leeds depot"), ("Due", "Friday")]).actions([
            CardButton::new("hold", "Hold it for me"),
            CardButton::new("redirect", "Send it elsewhere"),
        ]);
        turn.reply(card).await?;
        Ok(reply.edit("It arrives on **Friday**.").await?)
    }

    async fn show_faults(&self, turn: &Turn) -> anyhow::Result<()> {
        say("\n4. Say goodbye and resolve, and lose Novu's response on the way back")?;
        self.novu.inject(Fault::DropResponse);
        let before = self.novu.request_count();
        turn.resolve("Gave the delivery date")?;
        turn.reply("Glad to help. Goodbye!").await?;
        say(&format!(
            "   Attempts: {}. Novu knows the message by its id, so the user gets it once.",
            self.novu.request_count() - before,
        ))
    }

    /// The typed request cannot express this mistake, so it is made in JSON.
    async fn send_invalid_request(&self) -> anyhow::Result<()> {
        say("\n5. Make a mistake on the older reply route: an edit and a reply in one request")?;
        let conversation = self.novu.conversation(self.novu.conversation_id())?;
        let last = conversation.messages.last().context("the emulator has no message")?;
        let edit = Edit::new(&last.id, "Thursday, in fact.");
        let mut request =
            Value::from(ReplyRequest::new(&conversation.id, &conversation.integration_identifier, edit));
        request["reply"] = json!({"markdown": "Sorry about that!"});
        let before = self.novu.request_count();
        let Err(error) = self.client.send_reply(self.novu.agent_id(), request).await else {
            bail!("a step that should have failed succeeded; please report this bug");
        };
        for violation in error.violations() {
            say(&format!("   Refused: {violation}"))?;
        }
        say(&format!("   Requests that reached Novu: {}.", self.novu.request_count() - before))
    }
}
