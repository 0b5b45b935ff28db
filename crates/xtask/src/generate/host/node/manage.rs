//! `client.agents`, `client.conversations` and `client.skills`.

use heck::ToUpperCamelCase;

use super::syntax::{
    OptionInterface, OptionInterfaces, Property, comment, list, method, object, parameter, split,
};
use crate::generate::host::table::{Group, Method, Returns, Table, Type};

/// Options whose public name does not follow from their method's.
const PUBLISHED_OPTIONS: [(&str, &str); 7] = [
    ("agents.list", "ListAgentsOptions"),
    ("agents.listLinks", "ListLinksOptions"),
    ("agents.delete", "DeleteAgentOptions"),
    ("agents.sendWelcome", "InConversationOptions"),
    ("agents.authorizeMcpServer", "InConversationOptions"),
    ("agents.connector", "ConnectorOptions"),
    (VERIFY_CREDENTIALS, "CredentialOptions"),
];
/// It needs its options, and takes none of those that only pick or place a connector.
const VERIFY_CREDENTIALS: &str = "agents.verifyCredentials";
const NOT_CREDENTIALS: [&str; 2] = ["name", "environmentId"];

pub fn classes(table: &Table) -> String {
    let (mut interfaces, mut classes) = (OptionInterfaces::default(), String::new());
    for group in &table.management {
        classes += &comment("", &group.doc);
        classes += &format!("export class {} {{\n", group.name.to_upper_camel_case());
        classes += "  readonly #caller: Caller;\n\n  /** @internal */\n";
        classes += "  constructor(caller: Caller) {\n    this.#caller = caller;\n  }\n";
        for own in &group.methods {
            classes += &typed_method(table, &format!("{}.{}", group.name, own.name), own, &mut interfaces);
        }
        classes += "}\n\n";
    }
    interfaces.code() + &classes + &management(table)
}

/// What a client loads on first use.
fn management(table: &Table) -> String {
    let group =
        |group: &Group| format!("    {}: new {}(caller),\n", group.name, group.name.to_upper_camel_case());
    format!(
        "/** @internal */
export function management(client: CoreClient, link: Link) {{
  const caller = new Caller(client, link);
  return {{
{}  }};
}}
",
        table.management.iter().map(group).collect::<String>()
    )
}

fn typed_method(table: &Table, path: &str, own: &Method, interfaces: &mut OptionInterfaces) -> String {
    let (positional, mut named) = split(&own.arguments);
    let mut doc = own.doc.clone() + if own.needs_token { " Needs `bearerToken`." } else { "" };
    let (mut parameters, mut members) = (Vec::new(), Vec::new());
    for argument in positional {
        let name = if argument.ty == Type::Connector { "provider" } else { &argument.name };
        if argument.ty == Type::Connector {
            named.extend(table.options.connector.iter().map(Property::of));
            named.retain(|option| path != VERIFY_CREDENTIALS || !NOT_CREDENTIALS.contains(&&*option.name));
        }
        doc.extend(argument.doc.iter().map(|text| format!("\n@param {name} {text}")));
        parameters.push(parameter(name, argument));
        members.push(name.to_owned());
    }

    let mut arguments = vec![format!("{path:?}"), object(&members), "options".into()];
    let (function, common) =
        if own.returns == Returns::Pages { ("list", "ListOptions") } else { ("call", "ManageOptions") };
    let options = if named.is_empty() {
        common.into()
    } else {
        arguments.push(object(&Vec::from_iter(named.iter().map(Property::check_entry))));
        let published = PUBLISHED_OPTIONS.iter().find(|(user, _)| *user == path).map(|(_, name)| *name);
        let (name, users) = (format!("{}Options", path.to_upper_camel_case()), vec![path.into()]);
        interfaces.add(published, OptionInterface { name, users, parent: Some(common), members: named })
    };
    parameters.push(format!("options{}: {options}", if path == VERIFY_CREDENTIALS { "" } else { "?" }));

    let row = own.result.as_deref().unwrap_or("void");
    let result = match own.returns {
        Returns::One => format!("Promise<{row}>"),
        Returns::Optional => format!("Promise<{row} | undefined>"),
        Returns::List => format!("Promise<{row}[]>"),
        Returns::Pages => format!("AsyncIterable<{row}>"),
    };
    let body = list("    ", &format!("return this.#caller.{function}("), &arguments, ");");
    method(&doc, &own.name, &parameters, &result, &body)
}
