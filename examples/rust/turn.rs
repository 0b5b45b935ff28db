//! Speaks in a conversation from a background job: streams an answer, sends a file and resolves.
//!
//! Set `NOVU_SECRET_KEY` (and `NOVU_API_URL`, unless you use Novu's US cloud), then run:
//! `cargo run -p novu-agents --example turn -- AGENT CONVERSATION JOB`
//!
//! The conversation is on Slack. Running it again with the same `JOB` posts no message twice.

use std::process::ExitCode;

use futures_util::stream;
use novu_agents::{BoxError, Client, ConversationRef, OutgoingFile, OutgoingMessage, Platform, TurnOptions};

#[tokio::main]
async fn main() -> ExitCode {
    if let Err(error) = send_report().await {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn send_report() -> Result<(), BoxError> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [agent, conversation, job] = &arguments[..] else {
        return Err("Usage: turn AGENT CONVERSATION JOB".into());
    };
    let conversation = ConversationRef::new(agent, conversation).with_platform(Platform::SLACK);

    Client::new()?
        .turn_with(conversation, TurnOptions::new().key(job), async |turn| {
            turn.typing("Writing the report").await?;
            // Any stream of text will do, such as a model's tokens.
            turn.stream(stream::iter(["Parcel 88 was ", "**delivered", "** on Friday."])).await?;

            let report = OutgoingFile::from_bytes("report.csv", "parcel,day\n88,Friday\n")?;
            turn.metadata().set("report", "sent")?;
            turn.reply(OutgoingMessage::new("Here is the report.").with_file(report)).await?;
            turn.resolve("Sent the report")?;
            Ok(())
        })
        .await
}
