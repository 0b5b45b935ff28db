//! The agent that `dev` serves when it has no bridge: a menu of what an agent can do.

use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use novu_agents::{
    Action, Agent, Answer, BoxError, Card, CardButton, Context, IdentifiedChoice, Message, OutgoingFile,
    OutgoingMessage, ToolCall, ToolDecision, ToolResult, Trigger, Turn,
};
use serde_json::{Value, json};

type HandlerResult = Result<Answer, BoxError>;

/// Each word is a button's id, and does the same when written.
const TOPICS: [(&str, &str); 11] = [
    ("model", "Run a model"),
    ("stream", "Stream an answer"),
    ("card", "Show a card"),
    ("tool", "Use a tool"),
    ("file", "Send a file"),
    ("edit", "Edit a message"),
    ("ask", "Ask a question"),
    ("choose", "Offer a choice"),
    ("confirm", "Ask for approval"),
    ("fail", "Fail"),
    ("resolve", "Resolve"),
];
const TIMES: [&str; 3] = ["Morning", "Afternoon", "Evening"];
const WHEN: &str = "When suits you?";
const NEIGHBOUR: &str = "May I leave it with a neighbour?";
const TOKEN_PAUSE: Duration = Duration::from_millis(60);
const STORY: &str = "Parcel **88** is on its way, and *ahead of time*:

| Day | Where |
|---|---|
| Monday | Picked up in Bristol |
| Wednesday | Sorted in Leeds |
| Friday | ~~Saturday~~ At your door |

- This text was streamed, so the inspector shows one post and then its edits.
- In a handler, that is `ctx.stream(tokens)`.";

pub fn agent(id: &str) -> Agent {
    Agent::new(id)
        .on_message(read)
        .on_action(follow_click)
        .on_tool_approval(use_tool)
        .on_reaction(|ctx| async move {
            let reaction = ctx.reaction();
            Ok(reaction.added.then(|| format!("I saw your `{}`.", reaction.emoji.name)))
        })
        .on_message_updated(|ctx| async move { Ok(format!("Now it says: {}", ctx.message().text)) })
        .on_message_deleted(|_| async { Ok("I saw that you deleted a message.") })
}

async fn read(ctx: Context<Message>) -> HandlerResult {
    let message = ctx.message();
    if ctx.human_response().is_some() {
        ctx.metadata().set("address", message.text.as_str())?;
        return Ok("Noted. It is in the metadata, under **Details**.".into());
    }
    if let Some(attachment) = message.attachments.first() {
        let bytes = ctx.download(attachment).await?;
        return Ok(format!("I downloaded your file, which has {} bytes.", bytes.len()).into());
    }
    let topic = message.text.trim().to_lowercase();
    if TOPICS.iter().any(|(word, _)| *word == topic) {
        return show(&ctx, &topic).await;
    }
    ctx.add_reaction(&message.platform_message_id, "wave")?;
    let words = TOPICS.map(|(word, _)| word).join(", ");
    let menu = Card::titled("What shall I show you?").with_subtitle(format!(
        "Click, or write one of: {words}. You can also attach a file, react or edit."
    ));
    Ok(menu.actions(TOPICS.map(|(word, label)| CardButton::new(word, label))).into())
}

async fn follow_click(ctx: Context<Action>) -> HandlerResult {
    if let Some(response) = ctx.human_response() {
        let option = response.option_id.as_deref().unwrap_or_default();
        let (question, answer) = match option {
            "approve" => (NEIGHBOUR, "Approve"),
            "deny" => (NEIGHBOUR, "Deny"),
            time => (WHEN, time),
        };
        return Ok(format!("To “{question}” you answered **{answer}**.").into());
    }
    match ctx.action() {
        Action { action_id, value: Some(value), .. } => {
            ctx.metadata().set(action_id, value.as_str())?;
            Ok(format!("I set `{action_id}` to `{value}` in the metadata.").into())
        }
        Action { action_id, .. } => show(&ctx, action_id).await,
    }
}

async fn show(turn: &Turn, topic: &str) -> HandlerResult {
    match topic {
        "stream" => {
            turn.typing("Looking for parcel 88").await?;
            turn.stream(paced(STORY.split_inclusive(' ').collect())).await?;
        }
        "model" => drop(turn.relay(paced(model_run())).await?),
        "card" => return Ok(parcel_card().into()),
        "tool" => {
            let call = ToolCall::new(format!("call-{}", uuid::Uuid::new_v4().simple()), "refund");
            turn.request_tool_approval(call.with_input(json!({"parcel": 88, "amount": 12.5})), None).await?;
        }
        "file" => {
            let file =
                OutgoingFile::from_bytes("parcel-88.csv", "day,where\nMonday,Bristol\nWednesday,Leeds\n")?;
            if let Err(refusal) = turn.reply(OutgoingMessage::new("Here is its route.").with_file(file)).await
            {
                return Ok(format!("The file was refused: {refusal}").into());
            }
        }
        "edit" => {
            let message = turn.reply("It arrives on Saturday.").await?;
            tokio::time::sleep(Duration::from_secs(1)).await;
            if let Err(refusal) = message.edit("It arrives on **Friday**.").await {
                return Ok(format!("The edit was refused: {refusal}").into());
            }
        }
        "ask" => drop(turn.ask("Where shall it go?")?),
        "choose" => drop(turn.ask_choice(WHEN, TIMES.map(|time| IdentifiedChoice::new(time, time)))?),
        "confirm" => drop(turn.ask_approval(NEIGHBOUR)?),
        "resolve" => {
            turn.resolve("The tour is over")?;
            return Ok("Goodbye! Write again to reopen the conversation.".into());
        }
        _ => return Err("the demo agent was asked to fail".into()),
    }
    Ok(().into())
}

async fn use_tool(ctx: Context<ToolDecision>) -> HandlerResult {
    let ToolDecision { approved, tool_call, .. } = ctx.decision();
    if !approved {
        return Ok("No refund, then.".into());
    }
    ctx.tool_started(tool_call.clone()).await?;
    let result = ToolResult::new(&tool_call.id).with_tool_name(&tool_call.name);
    ctx.tool_result(result.with_output(json!({"refunded": true}))).await?;
    ctx.trigger(Trigger::new("refund-issued").with_payload(json!({"parcel": 88})))?;
    Ok("Refunded. **Tools** has the call, and **Signals** the workflow that it started.".into())
}

fn paced<T: Send + 'static>(items: Vec<T>) -> BoxStream<'static, T> {
    let slowly = |item| async move {
        tokio::time::sleep(TOKEN_PAUSE).await;
        item
    };
    stream::iter(items).then(slowly).boxed()
}

/// What a model's adapter would give, as text and AG-UI events. One of its two tools fails.
fn model_run() -> Vec<Value> {
    let words = |text: &'static str| text.split_inclusive(' ').map(Value::from);
    let call = |name: &str, input: Value, result: &str, has_failed: bool| {
        let id = format!("call-{name}");
        [
            json!({"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name}),
            json!({"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": input.to_string()}),
            json!({"type": "TOOL_CALL_RESULT", "toolCallId": id, "content": result, "metadata": {"isError": has_failed}}),
        ]
    };
    let run = words("Let me look that up.")
        .chain(call("find_parcel", json!({"parcel": 88}), r#"{"where":"Leeds","due":"Friday"}"#, false))
        .chain(call("get_weather", json!({"city": "Leeds"}), "The forecast is out of reach.", true))
        .chain(words(
            "Parcel 88 is in Leeds, and due on **Friday**. This run was scripted; **Tools** has its calls.",
        ));
    run.collect()
}

/// One of each element.
fn parcel_card() -> Value {
    let options =
        |labels: [&str; 2]| labels.map(|label| json!({"label": label, "value": label.to_lowercase()}));
    json!({"type": "card", "title": "Parcel 88", "subtitle": "Two books and a lamp", "children": [
        {"type": "fields", "children": [
            {"type": "field", "label": "Where", "value": "Leeds depot"},
            {"type": "field", "label": "Due", "value": "Friday"},
        ]},
        {"type": "table", "headers": ["Item", "Price"], "rows": [["Books", "£18.00"], ["Lamp", "£24.50"]], "align": ["left", "right"]},
        {"type": "section", "children": [
            {"type": "text", "content": "Nobody was in **last time**.", "style": "muted"},
            {"type": "image", "url": "https://example.com/door.png", "alt": "Your door"},
            {"type": "link", "label": "Delivery terms", "url": "https://example.com/terms"},
        ]},
        {"type": "divider"},
        {"type": "actions", "children": [
            {"type": "select", "id": "day", "label": "Day", "options": options(["Friday", "Monday"])},
            {"type": "radio_select", "id": "place", "label": "Leave it at the", "options": options(["Door", "Shed"])},
            {"type": "button", "id": "parcel", "value": "held", "label": "Hold it", "style": "primary"},
            {"type": "button", "id": "parcel", "value": "returned", "label": "Return it", "style": "danger"},
            {"type": "link-button", "label": "Track", "url": "https://example.com/track/88"},
        ]},
    ]})
}
