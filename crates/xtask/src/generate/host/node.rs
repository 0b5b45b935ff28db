//! The Node package's typed methods, options and error kinds.

mod context;
mod manage;
mod syntax;
mod turn;

use anyhow::Result;
use heck::ToSnakeCase;

use super::table::{Argument, Table, Type};
use crate::generate::Output;
use crate::generate::model::Model;
use syntax::{Property, check, comment, imports, interface};

pub fn generate(table: &Table, model: &Model) -> Result<Vec<Output>> {
    let files = [
        ("errors", error_kind(table)),
        ("options", options(table)),
        ("bridge-options", bridge_options(table)),
        ("turn", turn::classes(table)),
        ("context", context::contexts(table)),
        ("handlers", context::handlers(table)),
        ("manage", manage::classes(table)),
    ];
    let outputs = files.iter().map(|(name, code)| {
        let text = format!("{}\n{code}", imports(model, &files, name, code));
        super::output(format!("bindings/node/lib/generated/api/{name}.ts"), "//", &text)
    });
    Ok(outputs.collect())
}

fn error_kind(table: &Table) -> String {
    let (mut doc, mut cases) =
        ("What sort of thing went wrong. Later versions may add kinds.\n".to_owned(), String::new());
    for kind in &table.errors {
        doc += &format!("\n- `{}`: {}", kind.name.to_snake_case(), kind.doc);
        cases += &format!("  | {:?}\n", kind.name.to_snake_case());
    }
    format!("{}export type ErrorKind =\n{cases}  | (string & {{}});\n", comment("", &doc))
}

/// What a client and a bridge both take.
fn shared_options(table: &Table) -> Vec<Property> {
    let logger = Property::optional(
        "logger",
        "Logger",
        "Where log lines go. The default is the console, for warnings and errors.",
    );
    let mut shared = properties(&table.options.connection);
    shared.push(logger.checked_as("an object with `error` and `warn`"));
    shared
}

fn options(table: &Table) -> String {
    let sets = &table.options;
    let client = [shared_options(table), properties(&sets.dashboard)].concat();
    let signal = Property::optional(
        "signal",
        "AbortSignal",
        "Cancels the turn, which rejects with the signal's reason. What has not left yet is dropped.",
    );
    let mut turn = properties(&sets.turn);
    turn.push(signal.checked_as("an AbortSignal"));

    let omitted = Vec::from_iter(sets.dashboard.iter().map(|option| format!("{:?}", option_name(option))));
    [
        interface("The options of a client. Each has a default.", "ClientOptions", None, &client),
        comment("", "What a client and a bridge both take."),
        format!("export type SharedOptions = Omit<ClientOptions, {}>;\n\n", omitted.join(" | ")),
        interface("The options of `client.turn`.", "TurnOptions", None, &turn),
        check("CLIENT_OPTIONS", "ClientOptions", &client),
        check("TURN_OPTIONS", "TurnOptions", &turn),
    ]
    .concat()
}

/// These name the client, so they are in a file that the client does not import.
fn bridge_options(table: &Table) -> String {
    let agents = Property {
        is_required: true,
        ..Property::optional("agents", "readonly Agent[]", "The agents to serve.")
    };
    let wait_until = Property::optional(
        "waitUntil",
        "((turn: Promise<void>) => unknown)",
        "Is given the end of each turn, for a host that stays awake for such a promise. The default is the \
         host's own, where it offers one.",
    );
    let client = Property::optional(
        "client",
        "Client",
        "A client to answer with, in place of the connection's options. Its logger is the default.",
    );
    let on_turn_end = Property::optional(
        "onTurnEnd",
        "((report: TurnReport) => unknown)",
        "Is called once for each turn, however it ended. If it fails, that is logged and harms no turn.",
    );
    let fallback = Property::optional(
        "fallback",
        "((request: Request) => Response | PromiseLike<Response>)",
        "Serves Novu's workflows on the same route. It gets every action but an agent's event, and the \
         bridge adds its agents to what it answers to `discover`.",
    );
    let mut bridge = vec![agents.checked_as("an array"), wait_until.checked_as("a function")];
    bridge.extend(properties(&table.options.bridge));
    bridge.push(client.checked_as("an object"));
    bridge.extend([on_turn_end, fallback].map(|hook| hook.checked_as("a function")));

    let doc = "The options of a bridge. Turns answer at the URLs in each delivery, unless an API URL is set.";
    interface(doc, "BridgeOptions", Some("SharedOptions"), &bridge)
        + &check("BRIDGE_OPTIONS", "BridgeOptions", &[bridge, shared_options(table)].concat())
}

/// JavaScript counts in milliseconds. `lib/options.ts` converts whatever ends in `Ms`.
fn option_name(option: &Argument) -> String {
    format!("{}{}", option.name, if option.ty == Type::Seconds { "Ms" } else { "" })
}

fn properties(options: &[Argument]) -> Vec<Property> {
    let property = |option: &Argument| {
        let mut property = Property { name: option_name(option), ..Property::of(option) };
        if option.ty == Type::Seconds {
            property.doc = property.doc.replacen('.', ", in milliseconds.", 1);
        }
        if option.ty == Type::Texts {
            property.check = "an array of strings";
        }
        property
    };
    options.iter().map(property).collect()
}
