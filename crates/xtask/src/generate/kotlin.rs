//! What the Kotlin package adds to UniFFI's data types: string sets, builders, factories and walks.

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};

use super::Output;
use super::model::{Case, Field, Kind, Model, Ty, TypeDef};
use super::string_sets::{CHAT_SOURCE, Constant, StringSet};

pub const FOLDER: &str = "bindings/kotlin/src/generated";
const PACKAGE: &str = "package dev.novuagents";
const IMPORTS: &str = "import kotlinx.serialization.json.JsonElement";
const KEYWORDS: &str = "as break class continue do else false for fun if in interface is null object package \
    return super this throw true try typealias typeof val var when while";

pub fn generate(model: &Model, chat_sets: &[StringSet]) -> Vec<Output> {
    let chat_sets = Vec::from_iter(chat_sets.iter().map(set)).join("\n\n");
    let chat = format!("// These come from {CHAT_SOURCE}.\n\n{PACKAGE}\n\n{chat_sets}");
    let mut outputs = vec![Output::new(format!("{FOLDER}/ChatSets.kt"), "//", &chat)];
    for (topic, defs) in model.topics() {
        let defs = defs.iter().filter(|def| def.is_public() && !def.is_handwritten);
        let items: Vec<_> = defs.flat_map(|def| items(model, def)).collect();
        if !items.is_empty() {
            let path = format!("{FOLDER}/{}.kt", topic.to_upper_camel_case());
            let text = format!("{PACKAGE}\n\n{IMPORTS}\n\n{}", items.join("\n\n"));
            outputs.push(Output::new(path, "//", &text));
        }
    }
    outputs
}

fn items(model: &Model, def: &TypeDef) -> Vec<String> {
    let has_builder = records(model).any(|(_, fields)| fields.iter().any(|f| child(f) == Some(&def.name)));
    let mut items = match &def.kind {
        Kind::Set { values, .. } => vec![set(&StringSet::of_schema(def, values))],
        Kind::Record { tags, fields } if has_builder => {
            let function = name(tags.first().map_or(&def.name, |tag| &tag.value));
            vec![builder(def, vec![factory(def, fields, &function, "Unit", |made| format!("add({made})"))])]
        }
        Kind::Record { fields, .. } if is_root(model, def, fields) => {
            vec![factory(def, fields, &name(&def.name), &def.name, str::to_owned)]
        }
        Kind::Record { .. } => Vec::new(),
        Kind::Union { cases } if has_builder => {
            vec![builder(def, case_factories(model, def, cases, true))]
        }
        Kind::Union { cases } => case_factories(model, def, cases, false),
    };
    // What management returns never goes back into Rust.
    if def.is_sent || def.topic != "management" {
        items.push(walk(def));
    }
    items
}

/// The records that callers make.
pub fn records(model: &Model) -> impl Iterator<Item = (&TypeDef, &[Field])> {
    let defs = model.types.iter().filter(|def| def.is_public() && !def.is_handwritten && !def.is_read);
    defs.filter_map(|def| match &def.kind {
        Kind::Record { fields, .. } => Some((def, fields.as_slice())),
        _ => None,
    })
}

/// The element type of a `children` list. Such a list is written as a block.
pub fn child(field: &Field) -> Option<&String> {
    match &field.ty {
        Ty::List(element) if field.name == "children" && field.is_required => match &**element {
            Ty::Named(name) => Some(name),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a record has children without being a child, as a card does.
pub fn is_root(model: &Model, def: &TypeDef, fields: &[Field]) -> bool {
    let mut children = records(model).flat_map(|(_, fields)| fields.iter().filter_map(child));
    !def.is_read
        && fields.iter().any(|field| child(field).is_some())
        && !children.any(|child| model.get(child).references().any(|name| name == def.name))
}

fn set(StringSet { name, doc, constants }: &StringSet) -> String {
    let constant = |Constant { value, doc }: &Constant| {
        let (constant, doc) = (value.to_shouty_snake_case(), comment(doc));
        format!("        /** {doc} */\n        val {constant}: {name} = {name}({value:?})\n")
    };
    let (doc, constants) = (comment(doc), String::from_iter(constants.iter().map(constant)));
    format!(
        "/**
 * {doc}
 *
 * @property value The value as it is on the wire. It need not have a constant.
 */
@JvmInline
value class {name}(val value: String) {{
    override fun toString(): String = value

    /** The known values. */
    companion object {{
{constants}    }}
}}"
    )
}

fn builder(def: &TypeDef, functions: Vec<String>) -> String {
    let name = &def.name;
    let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
    let functions = String::from_iter(functions.join("\n\n").lines().map(indent));
    format!(
        "/** Collects each [{name}] of a block, in order. */
@NovuDsl
class {name}Builder internal constructor() {{
    internal val items: MutableList<{name}> = mutableListOf()

    /** Adds one that was made elsewhere. */
    fun add(item: {name}) {{
        items += item
    }}

{functions}}}"
    )
}

/// A function for each case that holds a record: in the union's builder, or else on its companion.
fn case_factories(model: &Model, union: &TypeDef, cases: &[Case], is_in_builder: bool) -> Vec<String> {
    let union = &union.name;
    let case_factory = |case: &Case| {
        let (def, fields) =
            records(model).find(|(def, _)| matches!(&case.ty, Ty::Named(n) if *n == def.name))?;
        let (function, wrap) = (name(&case.name), |made: &str| format!("{union}.{}({made})", case.name));
        Some(match is_in_builder {
            true => factory(def, fields, &function, "Unit", |made| format!("add({})", wrap(made))),
            false => factory(def, fields, &format!("{union}.Companion.{function}"), union, wrap),
        })
    };
    cases.iter().filter_map(case_factory).collect()
}

/// A function that takes a record's members: the required ones, the others, and last the children.
fn factory(
    def: &TypeDef,
    fields: &[Field],
    function: &str,
    returns: &str,
    body: impl Fn(&str) -> String,
) -> String {
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|field| (child(field).is_some(), !field.is_required));
    let (mut docs, mut parameters, mut arguments) = (String::new(), String::new(), Vec::new());
    for field in fields {
        let (name, ty) = (name(&field.name), kotlin_type(&field.ty));
        let (parameter, argument) = match (child(field), &field.ty) {
            (Some(child), _) => (
                format!("{child}Builder.() -> Unit = {{}}"),
                format!("{child}Builder().apply({name}).items.toList()"),
            ),
            _ if field.is_required => (ty, name.clone()),
            (_, Ty::List(_)) if !field.keeps_empty => (format!("{ty} = emptyList()"), name.clone()),
            _ => (format!("{ty}? = null"), name.clone()),
        };
        docs += &format!(" * @param {name} {}\n", comment(&field.doc));
        parameters += &format!("\n    {name}: {parameter},");
        arguments.push(format!("{name} = {argument}"));
    }
    if !parameters.is_empty() {
        parameters.push('\n');
    }
    let (doc, body) = (comment(&def.doc), body(&format!("{}({})", def.name, arguments.join(", "))));
    format!("/**\n * {doc}\n{docs} */\nfun {function}({parameters}): {returns} = {body}")
}

fn walk(def: &TypeDef) -> String {
    let type_name = &def.name;
    let body: String = match &def.kind {
        Kind::Set { .. } => "    visit(value.value)\n".into(),
        Kind::Record { fields, .. } => {
            let member = |field: &Field| {
                format!(
                    "    member({:?}, value.{}) {{ {} }}\n",
                    field.name,
                    name(&field.name),
                    visit(&field.ty, "it")
                )
            };
            fields.iter().map(member).collect()
        }
        Kind::Union { cases } => {
            let cases =
                cases.iter().map(|case| (case.name.as_str(), &case.ty)).chain([("Unknown", &Ty::Json)]);
            let arms = cases
                .map(|(case, ty)| format!("        is {type_name}.{case} -> {}\n", visit(ty, "value.value")));
            format!("    when (value) {{\n{}    }}\n", String::from_iter(arms))
        }
    };
    format!("internal fun Walk.visit(value: {type_name}) {{\n{body}}}")
}

fn visit(ty: &Ty, value: &str) -> String {
    match ty {
        Ty::List(element) => format!("elements({value}) {{ {} }}", visit(element, "it")),
        _ => format!("visit({value})"),
    }
}

pub fn kotlin_type(ty: &Ty) -> String {
    match ty {
        Ty::Text { .. } | Ty::Literal(_) => "String".into(),
        Ty::Integer => "Long".into(),
        Ty::Number => "Double".into(),
        Ty::Bool => "Boolean".into(),
        Ty::Json | Ty::JsonObject => "JsonElement".into(),
        Ty::List(element) => format!("List<{}>", kotlin_type(element)),
        Ty::Named(name) => name.clone(),
    }
}

/// Kotlin's comments nest, so a media type such as `image/*` would open one.
pub fn comment(text: &str) -> String {
    text.replace("/*", "/&#42;").replace("*/", "&#42;/")
}

pub fn name(wire_name: &str) -> String {
    let name = wire_name.to_lower_camel_case();
    if KEYWORDS.split_whitespace().any(|keyword| keyword == name) { format!("`{name}`") } else { name }
}
