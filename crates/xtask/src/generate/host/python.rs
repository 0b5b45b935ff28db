//! The Python package's typed methods, in its private package `_api`.
//!
//! A verb is written once. Its class's hand-written base decides whether it blocks or is awaited.

mod stub;
mod syntax;

use std::collections::BTreeSet;

use anyhow::Result;
use heck::{ToSnakeCase, ToUpperCamelCase};
use quote::{format_ident, quote};

use super::table::{Argument, Given, Gives, Member, Method, Receiver, Returns, Sent, Table, Type, Verb};
use super::{output, rust_output};
use crate::generate::Output;
use crate::generate::model::Model;
use crate::generate::python::{has_record, identifier};
use syntax::{Parameter, bracketed, class, class_with, data_imports, method, property};

const FOLDER: &str = "bindings/python/python/novu_agents/_api";
/// The hand-written public names that load on first use, by module.
const HAND_WRITTEN: [(&str, &[&str]); 11] = [
    ("_agent", &["SUPPRESS", "Agent", "Suppress"]),
    ("_bridge", &["Accepted", "Bridge", "CutOff"]),
    ("_card_schema", &["card_schema"]),
    ("_chat", &["ChatCredentials"]),
    ("_context", &["LlmMessage", "ToolDecision"]),
    ("_http", &["BridgeRequest", "BridgeResponse"]),
    ("_middleware", &["AsyncNext", "Next"]),
    ("_remote", &["remote_runner"]),
    ("_reports", &["BridgeStats", "TurnReport"]),
    ("_turn", &["AsyncMessageHandle", "AsyncTurn", "MessageHandle", "Relayed", "Turn"]),
    ("_writer", &["AsyncStreamWriter", "StreamWriter"]),
];

pub fn generate(table: &Table, model: &Model) -> Result<Vec<Output>> {
    let modules = [
        ("bridge", bridge(table, model)),
        ("client", client(table, model)),
        ("contexts", contexts(table, model)),
        ("errors", errors(table)),
        ("handlers", handlers(table)),
        ("management", management(table, model)),
        ("verbs", verbs(table, model)),
    ];
    let file = |name: &str, text: &str| output(format!("{FOLDER}/{name}.py"), "#", text);
    let mut outputs = Vec::from_iter(
        modules
            .iter()
            .map(|(name, text)| file(name, &format!("from __future__ import annotations\n\n{text}"))),
    );
    outputs.extend([file("__init__", &index(table)), option_sets(table)?, stub::generate()?]);
    Ok(outputs)
}

/// Tells type checkers of the public names that load on first use, and tells the package where they are.
fn index(table: &Table) -> String {
    let sorts = context_sorts(table).into_iter().map(Some).chain([None]);
    let contexts = sorts.map(|sort| ("_api.contexts", context_class(sort)));
    let groups = table.management.iter().map(|group| ("_api.management", group.name.to_upper_camel_case()));
    let both_kinds =
        contexts.chain(groups).flat_map(|(module, name)| [(module, format!("Async{name}")), (module, name)]);
    let (mut imports, mut places) = (String::new(), String::new());
    let others = HAND_WRITTEN.into_iter().chain([("_api.verbs", &["Metadata"][..])]);
    let others = others.flat_map(|(module, names)| names.iter().map(move |name| (module, name.to_string())));
    for (module, name) in both_kinds.chain(others) {
        imports += &format!("    from ..{module} import {name} as {name}\n");
        places += &format!("    \"{name}\": \"{module}\",\n");
    }
    format!("import typing as _typing\n\nif _typing.TYPE_CHECKING:\n{imports}\n_MODULE_OF = {{\n{places}}}")
}

fn errors(table: &Table) -> String {
    let (mut names, mut classes) = (Vec::new(), String::new());
    for kind in &table.errors {
        // These three would shadow built-in exceptions.
        let name = match kind.name.as_str() {
            "permission" => "PermissionDeniedError".into(),
            "connection" | "timeout" => format!("Api{}Error", kind.name.to_upper_camel_case()),
            name => format!("{}Error", name.to_upper_camel_case()),
        };
        let body =
            format!("    __module__ = \"novu_agents\"\n    kind = \"{}\"\n", kind.name.to_snake_case());
        classes += &class(&format!("{name}(NovuError)"), &kind.doc, [body]);
        names.push(format!("\"{name}\""));
    }
    format!("from .._errors import NovuError\n\n{}\n{classes}", bracketed(0, "__all__ = [", &names, "]"))
}

fn verbs(table: &Table, model: &Model) -> String {
    let methods = |receiver| table.verbs_on(receiver).map(|each| verb(model, each));
    let metadata =
        property("property", "metadata", "Metadata", "The conversation's metadata.", "Metadata(self._core)");
    let metadata_doc =
        "A conversation's metadata. A handler's turn starts with what Novu sent, and any other with nothing.";
    let classes = [
        class(
            "MessageVerbs(MessageBase[_Done])",
            "What can be done to a message.",
            methods(Receiver::Message),
        ),
        class("Metadata(MetadataBase)", metadata_doc, methods(Receiver::Metadata)),
        class(
            "TurnVerbs(TurnBase[_Done, _Posted, _Handle])",
            "What a turn can say and do.",
            std::iter::once(metadata).chain(methods(Receiver::Turn)),
        ),
    ]
    .concat();
    format!(
        "from collections.abc import Mapping, Sequence\nfrom typing import TYPE_CHECKING, Any, TypeAlias\n\n\
         from .._verbs import MessageBase, MetadataBase, TurnBase, _Done, _Handle, _Posted\n\n\
         if TYPE_CHECKING:\n{}\n{VERB_TYPES}{classes}",
        data_imports(model, 4, &format!("{VERB_TYPES}{classes}")),
    )
}

const VERB_TYPES: &str = r#"Json: TypeAlias = Mapping[str, Any]
Showable: TypeAlias = "str | Card | Content | Json"
Prompt: TypeAlias = "str | HumanPrompt | Card | Json"
Files: TypeAlias = "Sequence[OutgoingFile | Json] | None"
"#;

fn verb(model: &Model, verb: &Verb) -> String {
    let mut parameters = Vec::from_iter(verb.arguments.iter().map(|each| Parameter::of(model, each, "Json")));
    let mut arguments = Vec::from_iter(parameters.iter().map(Parameter::by_wire_name));
    if verb.name == "toolResult" {
        // Python takes the result's members one by one.
        parameters = vec![
            Parameter::new("toolCallId", "str", Given::Required, "The call that this answers."),
            Parameter::new("output", "object", Given::Optional, "The result as any JSON value."),
            Parameter::new("toolName", "str", Given::Named, "The tool's name."),
            Parameter::new("preview", "str", Given::Named, "A short text form of the result."),
        ];
        let members = Vec::from_iter(parameters.iter().map(Parameter::by_wire_name));
        arguments = vec![format!("result=dict({})", members.join(", "))];
    }
    if verb.on == Receiver::Message {
        arguments.insert(0, "messageId=self.id".into());
    }
    arguments.insert(0, format!("\"{}\"", verb.name));
    let (returns, call) = match (verb.sent, verb.gives) {
        (Sent::Awaited, Some(Gives::Message)) => ("_Posted", "return self._post("),
        (Sent::Awaited, _) => ("_Done", "return self._send("),
        (Sent::Queued, Some(_)) => ("str", "return self._ask("),
        (Sent::Queued, None) => ("None", "self._queue("),
    };
    let note = if verb.sent == Sent::Queued {
        " It is sent with the next request, or at the turn's end."
    } else {
        ""
    };
    method(
        verb.method(),
        &parameters,
        returns,
        &format!("{}{note}", verb.doc),
        &bracketed(8, call, &arguments, ")"),
    )
}

fn context_sorts(table: &Table) -> BTreeSet<&str> {
    table.events.iter().filter_map(|event| event.context.as_deref()).collect()
}

fn context_class(sort: Option<&str>) -> String {
    format!("{}Context", sort.unwrap_or_default().to_upper_camel_case())
}

fn contexts(table: &Table, model: &Model) -> String {
    let members_of = |sort: Option<&str>| {
        let is_in = |member: &&Member| match sort {
            Some(sort) => member.contexts.iter().any(|each| each == sort),
            None => member.contexts.is_empty(),
        };
        Vec::from_iter(table.context.iter().filter(is_in).map(|member| context_member(model, member)))
    };
    let mut classes = class_with(
        "@lock_free\n",
        "_AnyEvent(EventMethods[_Bytes])",
        "What every event has.",
        members_of(None),
    );
    for (prefix, bytes, kind) in [("", "bytes", "plain `def`"), ("Async", "Later[bytes]", "`async def`")] {
        let doc = format!("What every {kind} handler has. `on_resolve` and `on_error` take this.");
        let bases = format!("_AnyEvent[{bytes}], {prefix}Once, {prefix}ModelInput, {prefix}Turn");
        classes += &class(&format!("{prefix}Context({bases})"), &doc, []);
    }
    for sort in context_sorts(table) {
        let (members, base) = (members_of(Some(sort)), format!("_{}Event", sort.to_upper_camel_case()));
        let has_handle = members.iter().any(|member| member.contains("_Handle"));
        let head = format!("{base}(Event{})", if has_handle { ", Generic[_Handle]" } else { "" });
        classes += &class_with("@lock_free\n", &head, "What only this sort of event has.", members);
        let events = table.events.iter().filter(|event| event.context.as_deref() == Some(sort));
        let doc =
            format!("For {}.", Vec::from_iter(events.map(|event| format!("`{}`", event.name))).join(", "));
        for prefix in ["", "Async"] {
            let handle = if has_handle { format!("[{prefix}MessageHandle]") } else { String::new() };
            classes += &class(
                &format!("{prefix}{}({base}{handle}, {prefix}Context)", context_class(Some(sort))),
                &doc,
                [],
            );
        }
    }
    let by_event = String::from_iter(table.events.iter().map(|event| {
        let class = context_class(event.context.as_deref());
        format!("    \"{}\": ({class}, Async{class}),\n", event.name)
    }));
    format!(
        "from functools import cached_property\nfrom typing import Any, Generic\n\n\
         from .._context import AsyncOnce, Event, EventMethods, Once, ToolDecision, _Bytes\nfrom .._lazy import lock_free\n\
         from .._model_input import AsyncModelInput, ModelInput\n\
         from .._turn import AsyncMessageHandle, AsyncTurn, Later, MessageHandle, Turn\n\
         from .._verbs import _Handle\n{}{classes}\n\n\
         CONTEXTS: dict[str, tuple[type[Context], type[AsyncContext]]] = {{\n{by_event}}}",
        data_imports(model, 0, &classes),
    )
}

fn context_member(model: &Model, member: &Member) -> String {
    let name = &member.name;
    let (annotation, value) = match &member.ty {
        Type::Schema(ty) if ty == "ToolDecision" => {
            ("ToolDecision[_Handle]".into(), "self._decision()".into())
        }
        Type::Schema(ty) => {
            let listed = |ty: &str| if member.list { format!("list[{ty}]") } else { ty.into() };
            let annotation = listed(ty) + if member.optional { " | None" } else { "" };
            // A set of strings is no class.
            let class = listed(if has_record(model, ty) { ty } else { "str" });
            (annotation, format!("self._read({class}, \"{name}\")"))
        }
        Type::Text => ("str".into(), format!("str(self._event.member(\"{name}\"))")),
        Type::Number => ("int".into(), format!("int(self._event.member(\"{name}\"))")),
        _ => ("Any".to_owned(), format!("self._event.member(\"{name}\")")),
    };
    property("cached_property", name, &annotation, &member.doc, &value)
}

fn handlers(table: &Table) -> String {
    let variable = |sort: Option<&str>| match sort {
        None => "_OnResolve".into(),
        Some("toolApproval") => "_OnApproval".into(),
        Some(sort) => format!("_On{}", sort.to_upper_camel_case()),
    };
    let (mut names, mut variables) = (Vec::new(), String::new());
    for sort in context_sorts(table).into_iter().map(Some).chain([None]) {
        let (name, class) = (variable(sort), context_class(sort));
        let handler = if sort == Some("run") { "_RunHandler" } else { "_Handler" };
        variables += &format!("{name} = TypeVar(\"{name}\", bound=\"{handler}[{class}, Async{class}]\")\n");
        names.extend([format!("Async{class}"), class]);
    }
    let decorators = table.events.iter().map(|event| {
        let ty = variable(event.context.as_deref());
        let body = format!("        return self._add(\"{}\", handler)", event.name);
        method(&event.name, &[Parameter::new("handler", &ty, Given::Required, "")], &ty, &event.doc, &body)
    });
    format!(
        "from typing import TypeVar\n\nfrom .._handlers import Handlers, _Handler, _RunHandler\n{}\n\n{variables}{}",
        bracketed(0, "from .contexts import (", &names, ")"),
        class("EventHandlers(Handlers)", "A decorator for each event.", decorators),
    )
}

fn management(table: &Table, model: &Model) -> String {
    let mut classes = String::new();
    for group in &table.management {
        // Below its definition, a method named `list` would hide the type.
        let (lists, others): (Vec<_>, Vec<_>) = group.methods.iter().partition(|each| each.name == "list");
        for (prefix, is_async) in [("", false), ("Async", true)] {
            let methods = others.iter().chain(&lists);
            let methods = methods.map(|each| management_method(table, model, &group.name, each, is_async));
            let head = format!("{prefix}{}({prefix}Methods)", group.name.to_upper_camel_case());
            let doc = format!("{}\nIt is `{prefix}Client.{}`.", group.doc, identifier(&group.name));
            classes += &class(&head, &doc, methods);
        }
    }
    format!(
        "from collections.abc import AsyncIterator, Iterator, Mapping, Sequence\nfrom typing import Any\n\n\
         from .._managing import AsyncMethods, Methods\n{}{classes}",
        data_imports(model, 0, &classes),
    )
}

fn management_method(table: &Table, model: &Model, group: &str, method: &Method, is_async: bool) -> String {
    let parameter = |argument| Parameter::of(model, argument, "Mapping[str, Any]");
    let mut parameters = Vec::new();
    for argument in &method.arguments {
        if argument.ty != Type::Connector {
            parameters.push(parameter(argument));
            continue;
        }
        parameters.push(Parameter::new("provider", "ConnectorProvider", Given::Required, ""));
        parameters.extend(table.options.connector.iter().map(|option| parameter(option).named()));
    }
    if method.name == "verifyCredentials" {
        // It looks for no connector, and has nothing to try without a key.
        parameters.retain(|each| !["name", "environmentId"].contains(&each.wire_name.as_str()));
        parameters.iter_mut().filter(|each| each.wire_name == "apiKey").for_each(|key| key.default = None);
    }
    let result = method.result.clone().unwrap_or("None".into());
    let (returns, record) = match method.returns {
        Returns::One => (result.clone(), result),
        Returns::Optional => (format!("{result} | None"), result),
        Returns::List => (format!("list[{result}]"), format!("list[{result}]")),
        Returns::Pages => {
            let doc = "How many rows to fetch at a time, from 1 to 100. The default is 100.";
            parameters.push(Parameter::new("pageSize", "int", Given::Named, doc));
            (format!("{}Iterator[{result}]", if is_async { "Async" } else { "" }), result)
        }
    };
    let doc = "How many seconds one attempt of this call may take.";
    parameters.push(Parameter::new("timeout", "float", Given::Named, doc));
    let is_coroutine = is_async && method.returns != Returns::Pages;
    let (record, give) = if method.result.is_some() { (record, "return ") } else { ("object".into(), "") };
    let call = match method.returns {
        Returns::Pages => "return self._rows(".into(),
        _ => format!("{give}{}self._call(", if is_coroutine { "await " } else { "" }),
    };
    let mut arguments = vec![record, format!("\"{group}.{}\"", method.name)];
    arguments.extend(parameters.iter().map(Parameter::by_wire_name));
    let doc = format!("{}{}", method.doc, if method.needs_token { " Needs `bearer_token`." } else { "" });
    let text = self::method(&method.name, &parameters, &returns, &doc, &bracketed(8, &call, &arguments, ")"));
    if is_coroutine { text.replacen("def ", "async def ", 1) } else { text }
}

fn options(model: &Model, options: &[Argument]) -> Vec<Parameter> {
    options.iter().map(|option| Parameter::of(model, option, "Mapping[str, Any]").named()).collect()
}

/// A statement that passes `leading`, and then the options as one dict.
fn pass_options(call: &str, leading: &[&str], options: &[Parameter]) -> String {
    let entries = Vec::from_iter(options.iter().map(|option| format!("\"{0}\": {0}", option.name)));
    let arguments = [leading, &["options"]].concat().join(", ");
    format!("{}\n        {call}({arguments})", bracketed(8, "options = {", &entries, "}"))
}

const OPTION_IMPORTS: &str = "from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence\n\
    from os import PathLike\nfrom typing import TYPE_CHECKING, Any, Literal\n";
const CHECKS_OPTIONS: &str =
    "Checks the options, and raises `ConfigError` for a wrong one. Nothing is sent yet.";
const TURN_DOC: &str = "At the block's end, what it queued is sent, and a call that failed unawaited raises. \
    If the block raises, what it queued is dropped, and the user is shown nothing.";

fn client(table: &Table, model: &Model) -> String {
    let mut all = options(model, &[&table.options.connection[..], &table.options.dashboard].concat());
    let doc = "Where its logs go. The default is the logger `novu_agents`.";
    all.push(Parameter::new("logger", "Logger", Given::Named, doc));
    let init = method("__init__", &all, "None", CHECKS_OPTIONS, &pass_options("self._configure", &[], &all));
    let mut classes = class("_ClientOptions(ClientBase)", "The options of both clients.", [init]);
    let mut groups = Vec::new();
    for (prefix, block, open) in
        [("", "a `with`", "open_turn"), ("Async", "an `async with`", "open_async_turn")]
    {
        let mut members = Vec::from_iter(table.management.iter().map(|group| {
            let name = format!("{prefix}{}", group.name.to_upper_camel_case());
            groups.push(name.clone());
            let value = format!("novu_agents.{name}(self._core, self._token)");
            property("cached_property", &group.name, &name, &group.doc, &value)
        }));
        let mut parameters = options(model, &table.options.turn);
        let (returns, call) = (
            format!("Abstract{prefix}ContextManager[{prefix}Turn]"),
            format!("return load(\"_turn\").{open}"),
        );
        let body = pass_options(&call, &["self._core", "conversation"], &parameters);
        let (ty, doc) = ("ConversationRef | Mapping[str, Any]", "A `ConversationRef`, or its JSON.");
        parameters.insert(0, Parameter::new("conversation", ty, Given::Required, doc));
        let doc = format!("Speaks in a conversation for the length of {block} block.\n{TURN_DOC}");
        let body = format!("{body}  # type: ignore[no-any-return]");
        members.push(method("turn", &parameters, &returns, &doc, &body));
        classes += &class_with(
            "@lock_free\n",
            &format!("{prefix}ClientMethods(_ClientOptions)"),
            "Turns and management.",
            members,
        );
    }
    format!(
        "from functools import cached_property\n{OPTION_IMPORTS}\nimport novu_agents\n\n\
         from .._client_base import ClientBase\nfrom .._lazy import load, lock_free\n\nif TYPE_CHECKING:\n    \
         from contextlib import AbstractAsyncContextManager, AbstractContextManager\n    from logging import Logger\n\n    \
         from .._turn import AsyncTurn, Turn\n    from ..generated import ConversationRef\n{}\n{classes}",
        bracketed(4, "from .management import (", &groups, ")"),
    )
}

/// A bridge's options that hold Python's own objects.
const PYTHON_OPTIONS: [(&str, &str, &str); 3] = [
    (
        "client",
        "Client | AsyncClient",
        "The client to answer with, in place of `secretKey` and the other connection options.",
    ),
    ("logger", "Logger", "Where its logs go. The default is its client's logger, or else `novu_agents`."),
    (
        "onTurnEnd",
        "Callable[[TurnReport], object]",
        "Is called once for each turn, however it ended. It may be async, and otherwise runs on a thread.",
    ),
];

fn bridge(table: &Table, model: &Model) -> String {
    let mut parameters = options(model, &table.options.bridge);
    // The hook and the connection's options follow the first two, and newer options come last.
    let newer = parameters.split_off(2);
    let hook = "Is given each turn's end: an `asyncio.Future` under ASGI, and else a `concurrent.futures.Future`. \
        For a host that stays awake until such a future is done.";
    parameters.push(Parameter::new("waitUntil", "Callable[[Any], object]", Given::Named, hook));
    let connection = options(model, &table.options.connection);
    let names = Vec::from_iter(connection.iter().map(|option| format!("\"{}\"", option.name)));
    parameters.extend(connection.into_iter().chain(newer));
    parameters.extend(PYTHON_OPTIONS.map(|(name, ty, doc)| Parameter::new(name, ty, Given::Named, doc)));
    let body = pass_options("self._configure", &["agents"], &parameters);
    parameters.insert(0, Parameter::new("agents", "Iterable[Agent]", Given::Required, ""));
    let configure = "    def _configure(self, agents: Iterable[Agent], options: dict[str, Any]) -> None:\n        \
        raise NotImplementedError\n";
    let members = [method("__init__", &parameters, "None", CHECKS_OPTIONS, &body), configure.into()];
    format!(
        "from logging import Logger\n{OPTION_IMPORTS}\nfrom .._agent import Agent\n\
         from .._client import AsyncClient, Client\nfrom .._reports import TurnReport\n\n{}\n{}",
        bracketed(0, "CONNECTION_OPTIONS = (", &names, ")"),
        class("BridgeOptions", "A bridge's options.", members)
    )
}

/// The native module's half: each set of options, read from a dict of keywords.
fn option_sets(table: &Table) -> Result<Output> {
    let sets = &table.options;
    let sets = [
        ("connection", &sets.connection),
        ("dashboard", &sets.dashboard),
        ("bridge", &sets.bridge),
        ("turn", &sets.turn),
    ];
    let functions = sets.map(|(set, options)| {
        let fields = options.iter().map(|option| {
            let read = match option.ty {
                Type::Text if set == "turn" => quote!(text),
                Type::Text | Type::Region | Type::Token => quote!(setting),
                _ => quote!(value),
            };
            let (field, keyword) = (format_ident!("{}", option.name.to_snake_case()), identifier(&option.name));
            quote!(#field: #read(keywords, #keyword)?)
        });
        let (function, ty) = (format_ident!("{set}"), format_ident!("{}Options", set.to_upper_camel_case()));
        quote!(pub fn #function(keywords: &Keywords<'_>) -> Result<host::#ty> { Ok(host::#ty { #(#fields),* }) })
    });
    let file = quote! {
        use novu_agents::host;

        use crate::error::Result;
        use crate::options::{Keywords, setting, text, value};

        #(#functions)*
    };
    rust_output("bindings/python/src/generated/option_sets.rs", file)
}
