//! The messages as the user sees them.

use std::collections::HashMap;

use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use super::{card, markdown};
use crate::playground::update::ViewUpdate;
use crate::snapshot::{ActivityKind, Attachment, Message, Sender};
use crate::world::{Edits, Thread};

pub(super) fn list(update: &mut ViewUpdate, thread: &Thread) {
    let mut messages: Vec<_> = thread.newest_first().collect();
    messages.reverse();
    let (own_reactions, channel) = (user_reactions(thread), &thread.channel);
    let item = |message: &&Message| {
        let is_own = message.sender == Sender::User;
        let files: Vec<_> =
            message.files.iter().enumerate().map(|(at, shown)| file(thread, message, at, shown)).collect();
        let quoted = message.quotes.as_ref().and_then(|id| messages.iter().rfind(|other| other.id == *id));
        json!({
            "sender": message.sender,
            "author": if is_own { thread.user_name() } else { thread.conversation.agent_id.clone() },
            "createdAt": thread.stored(&message.id).map(|stored| &stored.created_at),
            "text": message.markdown,
            "card": message.card,
            "files": files,
            "quote": quoted.map(|quoted| markdown::preview(quoted)),
            "reactions": message.reactions,
            "ownReactions": own_reactions.get(message.id.as_str()).map_or(&[][..], Vec::as_slice),
            "edits": message.edits,
            "canReact": channel.reactions,
            "canEdit": is_own && channel.edits == Edits::Applied,
            "canDelete": is_own && channel.deletes,
        })
    };
    let finish = |mut item: Value| {
        item["nodes"] = markdown::nodes(item["text"].as_str().unwrap_or_default()).into();
        if !item["card"].is_null() {
            item["card"] = card::shown(&item["card"], thread);
        }
        item
    };
    update.list("messages", &messages, |message| message.id.clone(), item, finish);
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
