//! The manual's Rust samples, each with what it takes for granted. Those that read the environment or
//! need a server of the reader's are compiled and not run.

use std::time::Duration;

use axum::Router;
use futures_util::{StreamExt, stream};
use novu_agents::testing::{TestError, TestKit};
use novu_agents::*;
use novu_agents_emulator::{Emulator, Fault};
use serde_json::json;
use tokio::net::TcpListener;

type Ran = Result<(), BoxError>;

fn client_of(novu: &Emulator) -> Result<Client> {
    Client::builder().api_url(novu.url()).secret_key(novu.secret_key()).bypass_proxy().build()
}

#[tokio::test]
async fn a_turn_survives_a_lost_response() -> Ran {
    let novu = Emulator::builder().idempotency(true).start().await?;
    novu.inject(Fault::DropResponse);
    report(&novu).await?; // the code under test, which calls novu.url() with novu.secret_key()
    assert_eq!(novu.conversation(novu.conversation_id())?.messages.len(), 1);
    Ok(())
}

async fn report(novu: &Emulator) -> Result<()> {
    let (client, conversation_id, job_id) = (client_of(novu)?, novu.conversation_id(), "job-7");
    let tokens = stream::iter(["Sales are up."]);
    let conversation = ConversationRef::new("helpdesk", conversation_id).with_platform(Platform::SLACK);
    client
        .turn_with(conversation, TurnOptions::new().key(job_id), async |turn| {
            turn.stream(tokens).await?;
            turn.metadata().set("report", "sent")?;
            turn.resolve("Sent the report")
        })
        .await?;
    Ok(())
}

#[tokio::test]
async fn a_managed_agent_is_created() -> Ran {
    let novu = Emulator::start().await?;
    let (client, provider_key) = (client_of(&novu)?, "sk-one");
    let agents = client.agents();
    let claude = agents.connector(&ConnectorOptions::new("anthropic").api_key(provider_key)).await?;
    let runtime = ManagedRuntimeSpec::new(claude.provider_id, claude.id).with_system_prompt("Be brief.");
    let agent = agents.create(NewAgent::new("Research", "research").with_managed_runtime(runtime)).await?;
    agents.link_provider(&agent.identifier, "novu-web-chat").await?;

    let mut conversations =
        client.conversations().list(ConversationFilter::new().with_agent_id(&agent.identifier));
    while let Some(conversation) = conversations.try_next().await? {
        println!("{}", conversation.title);
    }
    let statuses = Vec::from_iter(novu.requests().iter().filter_map(|request| request.status));
    assert_eq!(statuses, [200, 201, 201, 201, 200]);
    Ok(())
}

#[test]
fn the_card_is_valid() {
    let card = Card::titled("Parcel 88")
        .fields([("Due", "Friday")])
        .actions([CardButton::new("hold", "Hold it").with_style(ButtonStyle::PRIMARY)]);
    let request = ReplyRequest::new("6710f3a2c4b5d6e7f8091a2b", "slack-helpdesk", Reply::new(card));
    assert_eq!(validate_reply(request), []);
}

fn support() -> Agent {
    Agent::new("support").on_message(|ctx| async move { Ok(format!("You said {}", ctx.message().text)) })
}

#[tokio::test]
async fn it_echoes() -> Result<(), TestError> {
    let kit = TestKit::start([support()]).await?; // needs the feature `testing`
    let replies = kit.say("hello").await?;
    assert_eq!(replies[0].markdown.as_deref(), Some("You said hello"));
    Ok(())
}

#[expect(dead_code)]
mod only_compiled {
    use super::*;

    async fn serve(listener: TcpListener, stop: impl Future<Output = ()> + Send + 'static) -> Ran {
        let support = Agent::new("support")
            .on_message(|ctx| async move { Ok(format!("You said {}", ctx.message().text)) });
        let bridge = Bridge::new([support])?; // reads NOVU_SECRET_KEY

        let app = Router::new().nest_service("/api/novu", bridge.clone());
        axum::serve(listener, app).with_graceful_shutdown(stop).await?;
        bridge.close(Some(Duration::from_secs(20))).await;
        Ok(())
    }

    async fn act_as_the_user() -> Ran {
        let novu = Emulator::builder()
            .secret_key("test")
            .bridge_url("http://127.0.0.1:4000/api/novu")
            .start()
            .await?;
        novu.user().say("I want a refund")?.wait().await?;
        novu.user().click("Order 88")?.wait().await?;
        Ok(())
    }

    async fn chat(
        credentials: ChatCredentials,
        application_identifier: &str,
        draw: fn(&ChatSnapshot),
    ) -> Ran {
        let chat = Chat::builder(application_identifier, credentials).connect().await?; // needs the feature `chat`
        chat.send("Where is my parcel?").await?;
        let mut snapshots = chat.snapshots();
        while let Some(snapshot) = snapshots.next().await {
            draw(&snapshot);
        }
        let options = ChatSendOptions::new().with_metadata(json!({ "page": "/shoes/42" }));
        chat.send_with("Is this in stock?", options).await?;
        Ok(())
    }
}
