//! `novu-agents conversations`.

use novu_agents::{ConversationFilter, ConversationRecord, ConversationUpdate, Conversations, Participant};
use serde_json::{Map, Value, json};

use super::print::{self, one_line};
use super::{Common, timeline};
use crate::output::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List conversations, newest first
    List(Filter),
    /// Show a conversation and its timeline
    Show(Conversation),
    /// Change a conversation, with NOVU_BEARER_TOKEN. What is left out stays as it is
    Update {
        #[command(flatten)]
        conversation: Conversation,
        #[command(flatten)]
        changes: Changes,
    },
    /// Delete a conversation, with NOVU_BEARER_TOKEN
    Delete(Conversation),
}

#[derive(clap::Args)]
pub struct Conversation {
    /// Its conv_… identifier, as `list` shows it
    #[arg(value_name = "CONVERSATION")]
    id: String,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Changes {
    /// Reopen it, or resolve it
    #[arg(long, value_parser = ["active", "resolved"])]
    status: Option<String>,
    /// What lists call it
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Its whole metadata, with the keys that should stay, such as '{"plan": "pro"}'
    #[arg(long, value_name = "JSON", value_parser = parse_object)]
    metadata: Option<Map<String, Value>>,
}

fn parse_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!(r#"{error}; give a JSON object, such as '{{"plan": "pro"}}'"#))
}

impl From<Changes> for ConversationUpdate {
    fn from(changes: Changes) -> Self {
        let mut update = Self::new();
        update.status = changes.status.map(Into::into);
        update.title = changes.title;
        update.metadata = changes.metadata.map(Into::into);
        update
    }
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only open ones, or only resolved ones
    #[arg(long, value_parser = ["active", "resolved"])]
    status: Option<String>,
    /// Only this agent's, by its identifier
    #[arg(long)]
    agent: Option<String>,
    /// Only those with this subscriber
    #[arg(long, value_name = "ID")]
    subscriber: Option<String>,
    /// Only those whose identifier contains this
    #[arg(long, value_name = "TEXT")]
    identifier: Option<String>,
    /// Such as slack, teams, whatsapp, telegram, email or web_chat; repeat it for more
    #[arg(long = "platform", value_name = "PLATFORM", value_delimiter = ',')]
    platforms: Vec<String>,
    /// Only those begun since, as in 2026-01-31 or 2026-01-31T09:00:00Z
    #[arg(long, value_name = "TIME")]
    created_after: Option<String>,
}

impl From<Filter> for ConversationFilter {
    fn from(flags: Filter) -> Self {
        let mut filter = Self::new();
        filter.status = flags.status.map(Into::into);
        filter.agent_id = flags.agent;
        filter.subscriber_id = flags.subscriber;
        filter.identifier = flags.identifier;
        filter.platforms = flags.platforms.into_iter().map(Into::into).collect();
        filter.created_after = flags.created_after;
        filter
    }
}

pub async fn run(command: Command, common: &Common) -> anyhow::Result<()> {
    let (conversations, as_json) = (common.client()?.conversations(), common.json);
    match command {
        Command::List(filter) => {
            let headings =
                ["CONVERSATION", "STATUS", "AGENT", "PLATFORM", "SUBSCRIBER", "LAST ACTIVITY", "TITLE"];
            print::list(as_json, conversations.list(ConversationFilter::from(filter)), headings, cells).await
        }
        Command::Show(Conversation { id }) => show(&conversations, &id, as_json).await,
        Command::Update { conversation, changes } => {
            let updated = conversations.update(&conversation.id, ConversationUpdate::from(changes)).await?;
            print::result(as_json, &updated, &describe(&updated))
        }
        Command::Delete(Conversation { id }) => {
            conversations.delete(&id).await?;
            print::result(as_json, &json!({"deleted": id}), &format!("Deleted {id}."))
        }
    }
}

async fn show(conversations: &Conversations, identifier: &str, as_json: bool) -> anyhow::Result<()> {
    let conversation = conversations.get(identifier).await?;
    let mut activities = conversations.activities(identifier);
    if as_json {
        let before = format!(r#"{{"conversation":{},"activities":"#, json!(conversation));
        return print::json_array(&before, activities, "}").await;
    }
    say(&format!("{}\n", describe(&conversation)))?;
    while let Some(activity) = activities.try_next().await.map_err(print::partial_listing_error)? {
        if !print::item("", &timeline::entry(&activity))? {
            break;
        }
    }
    Ok(())
}

fn cells(conversation: ConversationRecord) -> [String; 7] {
    let ids = |are_agents: bool| {
        let group =
            conversation.participants.iter().filter(|who| (who.type_.as_str() == "agent") == are_agents);
        Vec::from_iter(group.map(public_id)).join(",")
    };
    let (agents, people) = (ids(true), ids(false));
    let platforms =
        Vec::from_iter(conversation.channels.iter().map(|channel| channel.platform.as_str())).join(",");
    let (status, last) = (conversation.status.to_string(), timeline::time(&conversation.last_activity_at));
    [conversation.identifier, status, agents, platforms, people, last, conversation.title]
}

fn public_id(who: &Participant) -> &str {
    who.agent.as_ref().map_or(&who.id, |agent| &agent.identifier)
}

fn participant(who: &Participant) -> String {
    let person = who.subscriber.iter().flat_map(|person| [&person.first_name, &person.last_name]).flatten();
    let names = Vec::from_iter(person.chain(who.agent.iter().map(|agent| &agent.name)).map(String::as_str));
    one_line(&format!("{} ({} {})", names.join(" "), who.type_, public_id(who)))
}

fn describe(conversation: &ConversationRecord) -> String {
    let channels = conversation.channels.iter().map(|channel| {
        let first = channel.first_platform_message_id.as_ref().map(|id| format!(", first message {id}"));
        one_line(&format!(
            "{}, thread {}{}",
            channel.platform,
            channel.platform_thread_id,
            first.unwrap_or_default()
        ))
    });
    let metadata = json!(conversation.metadata);
    let metadata =
        metadata.as_object().into_iter().flatten().map(|(key, value)| format!("{} = {value}", one_line(key)));
    print::fields([
        ("conversation", conversation.identifier.clone()),
        ("id for replies", conversation.id.clone()),
        ("title", one_line(&conversation.title)),
        ("status", conversation.status.to_string()),
        ("began", timeline::time(&conversation.created_at)),
        ("last activity", timeline::time(&conversation.last_activity_at)),
        ("participants", Vec::from_iter(conversation.participants.iter().map(participant)).join("\n")),
        ("platform", Vec::from_iter(channels).join("\n")),
        ("metadata", Vec::from_iter(metadata).join("\n")),
    ])
}
