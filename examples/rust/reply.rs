//! Posts a card to a conversation, then edits it.
//!
//! Set `NOVU_SECRET_KEY` (and `NOVU_API_URL`, unless you use Novu's US cloud), then run:
//! `cargo run -p novu-agents --example reply -- AGENT INTEGRATION CONVERSATION`

use std::error::Error;
use std::process::ExitCode;

use novu_agents::{Card, Client, Edit, Reply, ReplyRequest, SetMetadata};

#[tokio::main]
async fn main() -> ExitCode {
    if let Err(error) = report_on_parcel().await {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn report_on_parcel() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [agent, integration, conversation] = &arguments[..] else {
        return Err("Usage: reply AGENT INTEGRATION CONVERSATION".into());
    };
    let client = Client::new()?;

    let card = Card::titled("Parcel 88").fields([("Due", "Friday")]);
    let reply = Reply::new(card).with_signal(SetMetadata::new("parcel", 88));
    let sent = client.send_reply(agent, ReplyRequest::new(conversation, integration, reply)).await?;
    let message_id = sent.ok_or("Novu did not name the message.")?.message_id;

    let edit = Edit::new(&message_id, "Parcel 88 was **delivered**.");
    client.send_reply(agent, ReplyRequest::new(conversation, integration, edit)).await?;
    println!("Posted and edited {message_id}");
    Ok(())
}
