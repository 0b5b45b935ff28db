//! The messages as the user sees them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use super::marks::Mark;
use super::{answers, card, markdown};
use crate::json::iso;
use crate::playground::update::ViewUpdate;
use crate::snapshot::{ActivityKind, Attachment, Message, Sender};
use crate::world::{Edits, Thread};

const TYPED_ANSWER: &str = "Write a label to answer. Only the playground takes that: on this channel, Novu reads typed answers only to `ask` and to a tool's approval.";

enum Row<'a> {
    Message(&'a Message),
    Mark(&'a Mark),
}

/// A mark follows the messages of its own millisecond.
fn rows<'a>(thread: &'a Thread, marks: &'a [Mark]) -> Vec<Row<'a>> {
    let (mut rows, mut marks) = (Vec::new(), marks.iter().rev().peekable());
    for message in thread.newest_first() {
        let posted = thread.stored(&message.id).map(|stored| &stored.created_at);
        while let Some(mark) = marks.next_if(|mark| posted.is_some_and(|posted| iso(mark.at) >= *posted)) {
            rows.push(Row::Mark(mark));
        }
        rows.push(Row::Message(message));
    }
    rows.extend(marks.map(Row::Mark));
    rows.reverse();
    rows
}

pub(super) fn list(update: &mut ViewUpdate, thread: &Thread, marks: &[Mark]) {
    let (own_reactions, channel) = (user_reactions(thread), &thread.channel);
    let (outcomes, rewritten) = (answers::outcomes(thread), rewritten(thread));
    let unanswerable = answers::typed_choices(thread).and_then(|(request, _)| request.message_id.as_ref());
    let item = |row: &Row| {
        let message = match row {
            Row::Message(message) => message,
            Row::Mark(mark) => return json!({"sender": "playground", "text": mark.text, "tone": mark.tone}),
        };
        let (is_own, id) = (message.sender == Sender::User, message.id.as_str());
        let files: Vec<_> =
            message.files.iter().enumerate().map(|(at, shown)| file(thread, message, at, shown)).collect();
        let quoted =
            message.quotes.as_ref().and_then(|id| thread.newest_first().find(|other| other.id == *id));
        let change = if is_own || rewritten.contains(id) { "edited" } else { "streamed" };
        json!({
            "sender": message.sender,
            "author": if is_own { thread.user_name() } else { thread.conversation.agent_id.clone() },
            "createdAt": thread.stored(id).map(|stored| &stored.created_at),
            "text": message.markdown,
            "card": message.card,
            "picks": thread.picks.get(id),
            "outcome": outcomes.get(id),
            "remark": (unanswerable == Some(&message.id)).then_some(TYPED_ANSWER),
            "files": files,
            "quote": quoted.map(markdown::preview),
            "reactions": message.reactions,
            "ownReactions": own_reactions.get(id).map_or(&[][..], Vec::as_slice),
            "change": (message.edits > 0).then_some(change),
            "canReact": channel.reactions,
            "canEdit": is_own && channel.edits == Edits::Applied,
            "canDelete": is_own && channel.deletes,
        })
    };
    let finish = |mut item: Value| {
        let parse = if item["sender"] == "agent" { markdown::nodes } else { markdown::plain_nodes };
        item["nodes"] = parse(item["text"].as_str().unwrap_or_default()).into();
        if !item["card"].is_null() {
            item["card"] = card::shown(&item["card"], &item["picks"], thread);
        }
        item
    };
    let key = |row: &Row| match row {
        Row::Message(message) => message.id.clone(),
        Row::Mark(mark) => mark.key.clone(),
    };
    update.list("messages", &rows(thread, marks), key, item, finish);
}

/// The messages with an edit that did more than add to their text, as a stream's edits do.
fn rewritten(thread: &Thread) -> HashSet<&str> {
    let (mut texts, mut rewritten) = (HashMap::new(), HashSet::new());
    for activity in &thread.conversation.history {
        if let ActivityKind::Message { message_id, markdown, .. }
        | ActivityKind::Edit { message_id, markdown, .. } = &activity.kind
            && let Some(before) = texts.insert(message_id, markdown.as_deref())
        {
            // A draft closes the markup that is open at its end.
            let before = before.map(|text| text.trim_end_matches(|end: char| !end.is_alphanumeric()));
            if !before.zip(markdown.as_ref()).is_some_and(|(before, text)| text.starts_with(before)) {
                rewritten.insert(message_id.as_str());
            }
        }
    }
    rewritten
}

/// By message. Only the history has them.
fn user_reactions(thread: &Thread) -> HashMap<&str, Vec<&str>> {
    let mut reactions: HashMap<&str, Vec<&str>> = HashMap::new();
    for activity in &thread.conversation.history {
        if let ActivityKind::Reaction { message_id, emoji, added } = &activity.kind {
            let on_message = reactions.entry(message_id).or_default();
            on_message.retain(|other| other != emoji);
            on_message.extend(added.then_some(emoji.as_str()));
        }
    }
    reactions
}

fn file(thread: &Thread, message: &Message, position: usize, file: &Attachment) -> Value {
    let remote = file.url.as_deref().filter(|_| message.sender == Sender::Agent);
    let place = [
        ("conversation", &thread.conversation.id),
        ("message", &message.id),
        ("position", &position.to_string()),
        // An edit may replace the file, and a browser keeps a picture by its address.
        ("edits", &message.edits.to_string()),
    ];
    let own = format!("/_playground/file?{}", Serializer::new(String::new()).extend_pairs(place).finish());
    json!({
        "name": file.filename,
        "size": file.size,
        "url": remote.map_or(Some(own), markdown::safe_url),
        "isRemote": remote.is_some(),
        "isPicture": remote.is_none() && picture_type(file).is_some(),
    })
}

/// Not SVG, which can hold scripts.
const PICTURES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub(in crate::playground) fn picture_type(file: &Attachment) -> Option<&'static str> {
    PICTURES.into_iter().find(|picture| file.mime_type.as_deref() == Some(picture))
}
