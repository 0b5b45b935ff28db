//! What the Swift package adds to UniFFI's data types: string sets, short forms of union cases, and walks.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::Output;
use super::model::{Case, Field, Kind, Model, Ty, TypeDef};
use super::string_sets::{CHAT_SOURCE, Constant, StringSet};

pub const FOLDER: &str = "bindings/swift/Sources/NovuAgents/generated";
const KEYWORDS: &str = "as break case catch class continue default defer do else enum extension false for \
    func guard if import in init internal is let nil operator private protocol public repeat return self \
    static struct super switch throw throws true try var where while";

pub fn generate(model: &Model, chat_sets: &[StringSet]) -> Vec<Output> {
    let chat_sets = Vec::from_iter(chat_sets.iter().map(set)).join("\n\n");
    let chat = format!("// These come from {CHAT_SOURCE}.\n\n{chat_sets}");
    let mut outputs = vec![Output::new(format!("{FOLDER}/Chat.generated.swift"), "//", &chat)];
    for (topic, defs) in model.topics() {
        let defs = defs.iter().filter(|def| def.is_public() && !def.is_server_only() && !def.is_handwritten);
        let items: Vec<_> = defs.flat_map(|def| items(model, def)).collect();
        if !items.is_empty() {
            let path = format!("{FOLDER}/{}.generated.swift", topic.to_upper_camel_case());
            outputs.push(Output::new(path, "//", &items.join("\n\n")));
        }
    }
    outputs
}

fn items(model: &Model, def: &TypeDef) -> Vec<String> {
    match &def.kind {
        Kind::Set { values, .. } => vec![set(&StringSet::of_schema(def, values))],
        Kind::Record { fields, .. } => {
            let visit =
                |field: &Field| format!("try walk.member({:?}, self.{})", field.name, name(&field.name));
            vec![walk(def, fields.iter().map(visit).collect())]
        }
        Kind::Union { cases } => union(model, def, cases),
    }
}

fn set(StringSet { name: type_name, doc, constants }: &StringSet) -> String {
    let constant = |Constant { value, doc }: &Constant| {
        format!("    /// {doc}\n    public static let {} = Self(rawValue: {value:?})\n", name(value))
    };
    let constants = String::from_iter(constants.iter().map(constant));
    format!(
        "/// {doc}
public struct {type_name}: RawRepresentable, Hashable, Sendable, CustomStringConvertible, Walkable {{
    /// The value as it is on the wire.
    public let rawValue: String
    /// The value as it is on the wire.
    public var description: String {{ rawValue }}

    /// Makes any value, including one that has no constant yet.
    public init(rawValue: String) {{ self.rawValue = rawValue }}

{constants}
    func accept(_ walk: inout Walk) throws {{ try rawValue.accept(&walk) }}
}}"
    )
}

fn union(model: &Model, def: &TypeDef, cases: &[Case]) -> Vec<String> {
    let mut items = Vec::new();
    let helpers: Vec<_> = cases.iter().filter_map(|case| helper(model, case)).collect();
    if !helpers.is_empty() {
        items.push(format!("extension {} {{\n{}\n}}", def.name, helpers.join("\n\n")));
    }
    if let Some(case) = cases.iter().find(|case| matches!(case.ty, Ty::Text { .. })) {
        items.push(literal(def, case, "StringInterpolation", "stringLiteral value: String"));
    }
    let mut lists = cases.iter().filter_map(|case| match &case.ty {
        Ty::List(element) => Some((case, swift_type(element))),
        _ => None,
    });
    if let Some((case, element)) = lists.next() {
        items.push(literal(def, case, "ArrayLiteral", &format!("arrayLiteral value: {element}...")));
    }
    let names = cases.iter().map(|case| name(&case.name)).chain(["unknown".into()]);
    let arms = names.map(|case| format!("case .{case}(let value): try value.accept(&walk)"));
    items.push(walk(def, ["switch self {".into()].into_iter().chain(arms).chain(["}".into()]).collect()));
    items
}

fn literal(def: &TypeDef, case: &Case, protocol: &str, parameter: &str) -> String {
    let (type_name, case) = (&def.name, name(&case.name));
    format!(
        "extension {type_name}: ExpressibleBy{protocol} {{
    /// A literal stands for `{case}`.
    public init({parameter}) {{ self = .{case}(value) }}
}}"
    )
}

/// `.text("Hi")` for `.text(CardText(content: "Hi"))`. A lone required member goes without its label.
fn helper(model: &Model, case: &Case) -> Option<String> {
    let Ty::Named(record) = &case.ty else { return None };
    let def = model.get(record);
    let Kind::Record { fields, .. } = &def.kind else { return None };
    if def.is_read || def.is_handwritten {
        return None;
    }
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_required);
    let label = if required.len() == 1 { "_ " } else { "" };
    let (mut parameters, mut docs) = (Vec::new(), format!("    /// {}\n", def.doc));
    for field in required.iter().chain(&optional) {
        let (name, ty) = (name(&field.name), swift_type(&field.ty));
        docs += &format!("    /// - Parameter {name}: {}\n", field.doc);
        parameters.push(match field.ty {
            _ if field.is_required => format!("        {label}{name}: {ty}"),
            Ty::List(_) if !field.keeps_empty => format!("        {name}: {ty} = []"),
            _ => format!("        {name}: {ty}? = nil"),
        });
    }
    let parameters =
        if fields.is_empty() { String::new() } else { format!("\n{}\n    ", parameters.join(",\n")) };
    let arguments =
        Vec::from_iter(fields.iter().map(|field| format!("{0}: {0}", name(&field.name)))).join(", ");
    let case = name(&case.name);
    Some(format!(
        "{docs}    public static func {case}({parameters}) -> Self {{
        .{case}({record}({arguments}))
    }}"
    ))
}

fn walk(def: &TypeDef, lines: Vec<String>) -> String {
    let body = String::from_iter(lines.iter().map(|line| format!("        {line}\n")));
    format!(
        "extension {}: Walkable {{\n    func accept(_ walk: inout Walk) throws {{\n{body}    }}\n}}",
        def.name
    )
}

fn swift_type(ty: &Ty) -> String {
    match ty {
        Ty::Text { .. } | Ty::Literal(_) => "String".into(),
        Ty::Integer => "Int64".into(),
        Ty::Number => "Double".into(),
        Ty::Bool => "Bool".into(),
        Ty::Json | Ty::JsonObject => "JSONValue".into(),
        Ty::List(element) => format!("[{}]", swift_type(element)),
        Ty::Named(name) => name.clone(),
    }
}

pub fn name(wire_name: &str) -> String {
    let name = wire_name.to_lower_camel_case();
    if KEYWORDS.split_whitespace().any(|keyword| keyword == name) { format!("`{name}`") } else { name }
}
