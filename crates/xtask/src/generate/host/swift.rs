//! Swift's verbs, options and error kinds. Swift has no bridge and no management.

mod function;
mod parameter;

use anyhow::Result;
use heck::ToSnakeCase;

use super::table::{Argument, ErrorKind, Gives, Receiver, Sent, Table, Verb};
use super::{NOT_FOR_CHAT, output};
use crate::generate::Output;
use crate::generate::model::Model;
use crate::generate::swift::{FOLDER, name};
use function::{Function, doc_comment};
use parameter::Parameter;

pub fn generate(table: &Table, _: &Model) -> Result<Vec<Output>> {
    let receivers = [
        ("Turn", Receiver::Turn),
        ("MessageHandle", Receiver::Message),
        ("ConversationMetadata", Receiver::Metadata),
    ];
    let mut verbs = Vec::new();
    for (ty, receiver) in receivers {
        let methods = table.verbs_on(receiver).map(overloads).collect::<Result<Vec<_>>>()?;
        verbs.push(extension(ty, &methods.concat()));
    }
    let options = [
        extension("Client", &[client_init(&table.options.connection)?, turn(&table.options.turn)?]),
        extension("Chat", &[connect(&table.options.connection)?]),
    ];
    let kinds = extension("ErrorKind", &Vec::from_iter(table.errors.iter().map(error_kind)));
    let files = [("Verbs", verbs.join("\n\n")), ("Options", options.join("\n\n")), ("ErrorKind", kinds)];
    Ok(files.map(|(file, text)| output(format!("{FOLDER}/{file}.generated.swift"), "//", &text)).into())
}

fn extension(ty: &str, members: &[String]) -> String {
    format!("extension {ty} {{\n{}\n}}", members.join("\n\n"))
}

fn error_kind(kind: &ErrorKind) -> String {
    let (doc, wire_name) = (doc_comment(&kind.doc, "", ""), kind.name.to_snake_case());
    format!("{doc}    public static let {} = Self(rawValue: {wire_name:?})", name(&kind.name))
}

/// One method for each form of the argument that has the most. An argument with fewer repeats its last.
fn overloads(verb: &Verb) -> Result<Vec<String>> {
    let forms =
        verb.arguments.iter().enumerate().map(|(place, argument)| Parameter::of_verb(verb, place, argument));
    let forms = forms.collect::<Result<Vec<_>>>()?;
    let count = forms.iter().map(Vec::len).max().unwrap_or(1);
    let overload =
        |index: usize| forms.iter().map(|forms| forms[index.min(forms.len() - 1)].clone()).collect();
    Ok((0..count).map(|index| method(verb, overload(index))).collect())
}

fn method(verb: &Verb, parameters: Vec<Parameter>) -> String {
    let own_id = (verb.on == Receiver::Message).then(|| r#""messageId": .textValue(value: id)"#.to_owned());
    let entries = Vec::from_iter(own_id.into_iter().chain(entries(&parameters)));
    let (effects, call) = match verb.sent {
        Sent::Awaited => ("async throws", "try await core.send"),
        Sent::Queued => ("throws", "try core.queue"),
    };
    let arguments = if entries.is_empty() { String::new() } else { format!(", {}", dictionary(&entries)) };
    let call = format!("{call}({:?}{arguments})", verb.name);
    let (result, body) = match verb.gives {
        None => ("", call),
        Some(Gives::RequestId) => (" -> String", format!("let id = {call}\nreturn try required(id)")),
        Some(Gives::Message) => (
            " -> MessageHandle",
            format!("let id = {call}\nreturn try MessageHandle(id: required(id), core: core)"),
        ),
    };
    let queued = if verb.sent == Sent::Queued { " It is queued, and goes with a later request." } else { "" };
    Function {
        doc: &format!("{}{queued}", verb.doc),
        returns: None,
        is_discardable: verb.gives.is_some(),
        head: &format!("func {}", name(verb.method())),
        parameters,
        tail: &format!("{effects}{result}"),
        body,
    }
    .to_string()
}

fn client_init(connection: &[Argument]) -> Result<String> {
    let parameters = options(connection)?;
    Ok(Function {
        doc: "Checks the options. Nothing is sent until the first call.",
        returns: None,
        is_discardable: false,
        head: "init",
        body: format!("try self.init(options: {})", dictionary(&entries(&parameters))),
        parameters,
        tail: "throws",
    }
    .to_string())
}

fn turn(turn: &[Argument]) -> Result<String> {
    let mut parameters = vec![Parameter::plain("_ conversation: ConversationRef", "Where to speak.")];
    parameters.extend(options(turn)?);
    parameters.extend([
        Parameter::plain(
            "isolation: isolated (any Actor)? = #isolation",
            "The actor that `body` runs on, which is the caller's.",
        ),
        Parameter::plain("_ body: (Turn) async throws -> Value", "What to say and do."),
    ]);
    let options = dictionary(&entries(&parameters));
    Ok(Function {
        doc: "Runs `body` as a turn in a conversation.\n\nWhen `body` returns, its open streams run to their end, \
            what it queued is sent, and a call that failed unawaited fails the turn. When it throws or the task \
            is cancelled, what it queued is dropped, and the user is shown nothing.",
        returns: Some("What `body` returned."),
        is_discardable: true,
        head: "func turn<Value: Sendable>",
        parameters,
        tail: "async throws -> Value",
        body: format!(
            "let options: Arguments = {options}\n\
             return try await runTurn(conversation, options: options, isolation: isolation, body)"
        ),
    }
    .to_string())
}

fn connect(connection: &[Argument]) -> Result<String> {
    let mut parameters = vec![
        Parameter::plain("applicationIdentifier: String", "The environment's public identifier."),
        Parameter::plain("credentials: ChatCredentials", "What your server made for this user."),
        Parameter::plain(
            "conversationId: String? = nil",
            "The conversation to open. Without one, the first message starts a new one.",
        ),
    ];
    for option in connection.iter().filter(|option| !NOT_FOR_CHAT.contains(&option.name.as_str())) {
        parameters.push(Parameter::of_option(option)?);
        // Swift takes labels in one order, and a chat's own options stand beside their kin.
        parameters.extend(match option.name.as_str() {
            "apiUrl" => Some(Parameter::plain(
                "socketURL: String? = nil",
                "Where Novu's socket is. `ws(s)://` means a plain WebSocket, and `http(s)://` Socket.IO.",
            )),
            "maxRetries" => Some(Parameter::plain(
                "keepAlive: Duration? = nil",
                "How often a plain WebSocket is pinged. The default is 25 seconds.",
            )),
            _ => None,
        });
    }
    let http = dictionary(&entries(&parameters));
    Ok(Function {
        doc: "Signs in and loads the conversation's newest page. The socket opens in the background.",
        returns: Some("The chat, signed in."),
        is_discardable: false,
        head: "static func connect",
        parameters,
        tail: "async throws -> Chat",
        body: format!(
            "let http: Arguments = {http}
let options = NativeChatOptions(
    http: http.given, conversationId: conversationId, socketUrl: socketURL,
    keepAliveSeconds: keepAlive?.inSeconds)
return try await signIn(applicationIdentifier, credentials, options)"
        ),
    }
    .to_string())
}

fn options(options: &[Argument]) -> Result<Vec<Parameter>> {
    options.iter().map(Parameter::of_option).collect()
}

fn entries(parameters: &[Parameter]) -> Vec<String> {
    parameters.iter().filter_map(|parameter| parameter.entry.clone()).collect()
}

fn dictionary(entries: &[String]) -> String {
    format!("[\n{}]", String::from_iter(entries.iter().map(|entry| format!("    {entry},\n"))))
}
