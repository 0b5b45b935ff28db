//! The classes of options. Kotlin also takes arguments by position, so each lists the order that it has
//! promised, and any other option follows those.

use anyhow::Result;

use super::parameters::{Parameter, block, signature, tags};
use super::{file, file_in, kdoc, members};
use crate::generate::Output;
use crate::generate::host::NOT_FOR_CHAT;
use crate::generate::host::table::{Argument, Given, Table, Type};

const CLIENT_ORDER: &str = "secretKey apiUrl region timeout maxRetries resendWhenUnsure caFile bearerToken \
    environmentId bearerTokenProvider logger";
const CHAT_ORDER: &str = "conversationId apiUrl socketUrl region timeout maxRetries keepAlive caFile";
const BRIDGE_ORDER: &str = "client turnDeadline finishBeforeResponse waitUntil handlerContext \
    maxDeliveryBytes maxConcurrentTurns maxWaitingPerConversation shutdownTimeout store retention \
    previousSecretKeys onTurnEnd logger";
/// The options that the members `Client.turn` take.
const TURN_OPTIONS_OF_MEMBERS: usize = 2;

pub fn generate(table: &Table) -> Result<Vec<Output>> {
    let options = [client(table), chat(table), turn(table)].join("\n\n");
    let doc = |of: &str| format!("The options of a [{of}]. Give them by name; each has a default.");
    let bridge = class("BridgeOptions", &doc("Bridge"), BRIDGE_ORDER, of_bridge(table), &[]);
    let kit = class("TestKitOptions", &doc("TestKit"), "", of_test_kit(), &[]);
    Ok(vec![
        file("Options", &[], &options),
        file("server/BridgeOptions", &[], &bridge),
        file_in("dev.novuagents.testing", "server/TestKitOptions", &["dev.novuagents.*"], &kit),
        file_in("dev.novuagents.server", "server/ConnectorOptions", &["dev.novuagents.*"], &connector(table)),
    ])
}

fn parameters(options: &[Argument]) -> Vec<Parameter> {
    let optional = |option: &Argument| Argument { given: Given::Named, ..option.clone() };
    options.iter().map(|option| Parameter::of(&optional(option))).collect()
}

fn class(name: &str, doc: &str, order: &str, mut parameters: Vec<Parameter>, more: &[String]) -> String {
    let place = |name: &str| order.split_whitespace().position(|promised| promised == name);
    parameters.sort_by_key(|parameter| place(&parameter.name).unwrap_or(usize::MAX));
    // The JVM sees an internal property's getter, so a serialiser would print a secret through it.
    let property = |parameter: &Parameter| {
        let is_read_outside = parameter.passed.is_empty()
            || ["finishBeforeResponse", "maxDeliveryBytes", "shutdownTimeout"]
                .contains(&parameter.name.as_str());
        let visibility = if is_read_outside { "internal" } else { "private" };
        Parameter { name: format!("{visibility} val {}", parameter.name), ..parameter.clone() }
    };
    let add = format!("internal fun addTo(arguments: Arguments) = with(arguments) {}", block(&parameters));
    format!(
        "{}{} {{\n{}\n}}",
        kdoc(doc, &tags(&parameters)),
        signature(&format!("class {name}"), &Vec::from_iter(parameters.iter().map(property)), ""),
        members(&[&[add], more].concat()),
    )
}

pub fn of_client(table: &Table) -> Vec<Parameter> {
    let mut all = [parameters(&table.options.connection), parameters(&table.options.dashboard)].concat();
    for token in all.iter_mut().filter(|option| option.name == "bearerToken") {
        // The table's text also covers a function, which is an option of its own here.
        token.doc = Some("A dashboard user's token, for the routes that refuse a secret key.".into());
    }
    all.push(Parameter::own(
        "bearerTokenProvider",
        "(suspend () -> String)? = null",
        "In place of `bearerToken`, gives a fresh token before each attempt.",
    ));
    all.push(Parameter::own(
        "logger",
        "Logger? = null",
        "Takes this client's log records, each a [NovuLogRecord], in place of [NovuLog]. Its handlers run on \
        any thread, and must neither block nor call this library.",
    ));
    all
}

fn client(table: &Table) -> String {
    let all = of_client(table);
    let more = [
        with_trailing_provider(&all),
        "internal companion object {\n    val DEFAULT = ClientOptions()\n}".into(),
    ];
    let doc = "The options of a [Client]. Give them by name; each has a default.";
    class("ClientOptions", doc, CLIENT_ORDER, all, &more)
}

/// A constructor that ends with the token's function, so that programs may give it after the parentheses.
fn with_trailing_provider(all: &[Parameter]) -> String {
    let names = Vec::from_iter(CLIENT_ORDER.split_whitespace().take_while(|name| *name != "logger"));
    let named = |name: &&str| all.iter().find(|option| option.name == *name).cloned();
    let mut parameters = Vec::from_iter(names.iter().filter_map(named));
    if let Some(provider) = parameters.last_mut() {
        provider.declared = "suspend () -> String".into();
    }
    let call = format!(" : this({}, logger = null)", names.join(", "));
    kdoc("Takes `bearerTokenProvider` as a trailing function.", &[])
        + &signature("constructor", &parameters, &call)
}

fn chat(table: &Table) -> String {
    let mut all = parameters(&table.options.connection);
    all.retain(|option| !NOT_FOR_CHAT.contains(&option.name.as_str()));
    all.extend([
        Parameter::own(
            "conversationId",
            "String? = null",
            "The conversation to open. Without one, the first message starts a new one.",
        ),
        Parameter::own(
            "socketUrl",
            "String? = null",
            "Where Novu's socket is. `ws` and `wss` URLs mean a plain WebSocket, others Socket.IO.",
        ),
        Parameter::own(
            "keepAlive",
            "Duration? = null",
            "How often a plain WebSocket is pinged. The default is 25 seconds.",
        ),
    ]);
    class(
        "ChatOptions",
        "The options of a [Chat]. Give them by name; each has a default.",
        CHAT_ORDER,
        all,
        &[],
    )
}

pub fn of_bridge(table: &Table) -> Vec<Parameter> {
    let mut all = parameters(&table.options.bridge);
    for limit in all.iter_mut().filter(|option| option.name == "maxDeliveryBytes") {
        limit.declared = "Int = BridgeRequest.READ_LIMIT - 1".into();
        limit.doc = limit.doc.take().map(|doc| doc + " Read up to one byte more of a request.");
    }
    all.extend([
        Parameter::own(
            "client",
            "ClientOptions = ClientOptions.DEFAULT",
            "The options of the client whose key verifies deliveries, and which answers them. Turns answer at \
            the URLs in each delivery, unless it has an API URL.",
        ),
        Parameter::own(
            "waitUntil",
            "((turn: Job) -> Unit)? = null",
            "Is given a job that completes with each turn, for a host that stays awake until then. If it \
            throws, that is logged, and the turn goes on.",
        ),
        Parameter::own(
            "handlerContext",
            "CoroutineContext = EmptyCoroutineContext",
            "Added to each handler's coroutine context. Without a dispatcher that dispatches, handlers run on \
            `Dispatchers.IO`. A job in it is ignored.",
        ),
        Parameter::own(
            "onTurnEnd",
            "((report: TurnReport) -> Unit)? = null",
            "Is told of each turn once, however it ended. It may block. If it throws, that is logged.",
        ),
        Parameter::own(
            "logger",
            "Logger? = null",
            "Takes this bridge's log records, each a [NovuLogRecord], in place of its client's logger. Its \
            handlers must neither block nor call this library.",
        ),
    ]);
    all
}

pub fn of_test_kit() -> Vec<Parameter> {
    let option = |name: &str, ty: Type, doc: &str| {
        Parameter::of(&Argument { name: name.into(), ty, given: Given::Named, doc: Some(doc.into()) })
    };
    let own = |name, declared, passed: &str, doc| Parameter {
        passed: passed.into(),
        ..Parameter::own(name, declared, doc)
    };
    vec![
        own(
            "platform",
            "Platform? = null",
            r#"text("platform", platform?.value)"#,
            "Where the conversation is. The default is Slack.",
        ),
        option("subscriber", Type::Object, "The user in Novu's JSON: `subscriberId`, `firstName` and so on."),
        option("anonymous", Type::Flag, "The user is not linked to a subscriber."),
        option("context", Type::Object, "What handlers get as their `context`."),
        option("metadata", Type::Object, "What the conversation starts with."),
        option(
            "humanInteractions",
            Type::Flag,
            "Whether `ask` and its like are delivered. Off by default, as at Novu.",
        ),
        own(
            "ingest",
            "Boolean? = null",
            r#"ingest?.let { flag("ingest", it) }"#,
            "Whether Novu has its newer endpoint, which skips repeats. On by default, but off on 3.19.",
        ),
        option("turnDeadlineSeconds", Type::Seconds, "How long a turn may run. The default is 30 seconds."),
        option(
            "release",
            Type::Text,
            "Novu's generation: `later` by default, or `3.19` as self-hosted users run.",
        ),
        option("conversationId", Type::Text, "The conversation's id. By default each kit has its own."),
        Parameter::own(
            "middleware",
            "List<Middleware> = emptyList()",
            "What your bridge is given with `use`.",
        ),
    ]
}

fn connector(table: &Table) -> String {
    let provider = Parameter::own("provider", "ConnectorProvider", "Whose models it runs.");
    let mut all = parameters(&table.options.connector);
    all.insert(0, Parameter { passed: r#"text("provider", provider.value)"#.into(), ..provider });
    let doc = "Which connector to use, and the credentials to make it with. Give all but the first by name.";
    class("ConnectorOptions", doc, "provider", all, &[])
}

/// An overload of `Client.turn`, once a turn has options that the members lack.
fn turn(table: &Table) -> String {
    let options = parameters(&table.options.turn);
    if options.len() <= TURN_OPTIONS_OF_MEMBERS {
        return String::new();
    }
    let conversation = Parameter::own("conversation", "ConversationRef", "Where the turn speaks.");
    let body = Parameter::own("body", "suspend (Turn) -> T", "The turn's code.");
    let all = [vec![conversation], options, vec![body]].concat();
    format!(
        "{}{} = runTurn(conversation, body) {}",
        kdoc("Runs [body] as a turn in a conversation, as the member of this name does.", &tags(&all)),
        signature("suspend fun <T> Client.turn", &all, ": T"),
        block(&all),
    )
}
