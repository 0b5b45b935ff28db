//! The TypeScript package's types and card helpers. The types are the wire's own JSON.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToLowerCamelCase;

use super::Output;
use super::model::{Field, Kind, Model, Tag, Ty, TypeDef};

const FOLDER: &str = "bindings/node/lib/generated";
const CARD_TOPIC: &str = "cards";
/// Records whose members exclude each other. Each comes out as `<name>Members`, which
/// `lib/request.ts` narrows to the public type.
const NARROWED: [&str; 2] = ["ReplyRequest", "Content"];
/// A case that Novu has added arrives as its own JSON. The tag here only stands for its tag, since
/// `type: string` would stop a check of `type` from narrowing the known cases.
const UNKNOWN_CASE: &str = r#"{ type: "(any other)"; [member: string]: unknown }"#;

pub fn generate(model: &Model) -> Vec<Output> {
    let mut outputs = Vec::new();
    let mut index = String::new();
    for (topic, defs) in model.topics().filter(|(_, defs)| defs.iter().all(TypeDef::is_public)) {
        let definitions: String = defs.iter().map(definition).collect();
        let imports = imports(model, topic, defs.iter().flat_map(TypeDef::references));
        outputs.push(output(topic, &format!("{imports}\n{definitions}")));

        let names = defs.iter().map(|def| def.name.as_str()).filter(|name| !NARROWED.contains(name));
        let names: String = names.map(|name| format!("  {name},\n")).collect();
        index += &format!("export type {{\n{names}}} from \"./{topic}.js\";\n");
    }
    outputs.push(output("index", &index));
    outputs.push(output("card-helpers", &card_helpers(model)));
    outputs
}

fn output(name: &str, text: &str) -> Output {
    Output::new(format!("{FOLDER}/{name}.ts"), "//", text)
}

/// What the file named `file` must import to use `names`.
fn imports<'a>(model: &Model, file: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mut modules = BTreeMap::<String, BTreeSet<&str>>::new();
    for name in names {
        let topic = &model.get(name).topic;
        if NARROWED.contains(&name) {
            modules.entry("../request".into()).or_default().insert(name);
        } else if topic != file {
            modules.entry(format!("./{topic}")).or_default().insert(name);
        }
    }
    let import = |(module, names): (String, BTreeSet<&str>)| {
        let names: String = names.iter().map(|name| format!("  {name},\n")).collect();
        format!("import type {{\n{names}}} from \"{module}.js\";\n")
    };
    modules.into_iter().map(import).collect()
}

fn definition(def: &TypeDef) -> String {
    let name = &def.name;
    let alias = |cases: Vec<String>| format!("export type {name} =\n  | {};", cases.join("\n  | "));
    let body = match &def.kind {
        Kind::Record { tags, fields } => {
            let suffix = if NARROWED.contains(&name.as_str()) { "Members" } else { "" };
            let members = tags.iter().map(tag_member).chain(fields.iter().map(|field| member(def, field)));
            format!("export interface {name}{suffix} {{\n{}}}", members.collect::<String>())
        }
        Kind::Set { values, is_open } => {
            // Plain `string` would swallow the known values, and with them an editor's suggestions.
            let other = is_open.then(|| "(string & {})".into());
            alias(values.iter().map(|value| format!("{value:?}")).chain(other).collect())
        }
        Kind::Union { cases } => {
            let unknown = def.is_read.then(|| UNKNOWN_CASE.into());
            alias(cases.iter().map(|case| type_name(def, &case.ty)).chain(unknown).collect())
        }
    };
    format!("{}{body}\n\n", comment("", &def.doc))
}

fn tag_member(Tag { name, value, is_required, .. }: &Tag) -> String {
    comment("  ", &format!("Always `{value}`.")) + &property(name, &format!("{value:?}"), *is_required)
}

fn member(owner: &TypeDef, field: &Field) -> String {
    comment("  ", &field.doc) + &property(&field.name, &type_name(owner, &field.ty), field.is_required)
}

fn property(name: &str, ty: &str, is_required: bool) -> String {
    let is_identifier = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let name = if is_identifier { name.into() } else { format!("{name:?}") };
    match (is_required, ty) {
        (true, _) => format!("  {name}: {ty};\n"),
        (false, "unknown") => format!("  {name}?: unknown;\n"),
        // An undefined member is absent, also under `exactOptionalPropertyTypes`.
        (false, _) => format!("  {name}?: {ty} | undefined;\n"),
    }
}

/// What is only sent takes as much as it can: read-only arrays, and objects typed by an interface.
fn type_name(owner: &TypeDef, ty: &Ty) -> String {
    match ty {
        Ty::Text { .. } => "string".into(),
        Ty::Literal(value) => format!("{value:?}"),
        Ty::Integer | Ty::Number => "number".into(),
        Ty::Bool => "boolean".into(),
        Ty::Json => "unknown".into(),
        Ty::JsonObject if owner.is_read => "Record<string, unknown>".into(),
        Ty::JsonObject => "object".into(),
        Ty::List(element) if owner.is_read => format!("Array<{}>", type_name(owner, element)),
        Ty::List(element) => format!("ReadonlyArray<{}>", type_name(owner, element)),
        Ty::Named(name) => name.clone(),
    }
}

fn comment(indent: &str, text: &str) -> String {
    format!("{indent}/** {} */\n", one_line(text))
}

fn one_line(text: &str) -> String {
    text.trim().replace('\n', " ").replace("*/", "*\\/")
}

/// A function for each tagged record of a card, named after its tag.
fn card_helpers(model: &Model) -> String {
    let (mut used, mut functions) = (Vec::new(), String::new());
    for def in model.types.iter().filter(|def| def.topic == CARD_TOPIC) {
        if let Kind::Record { tags, fields } = &def.kind
            && let [tag] = &tags[..]
        {
            used.push(def.name.as_str());
            let required = fields.iter().filter(|field| field.is_required);
            used.extend(required.filter_map(|field| field.ty.named()));
            functions += &card_helper(def, tag, fields);
        }
    }
    format!("{}\n{functions}", imports(model, "card-helpers", used.into_iter()))
}

/// Required members are arguments, and the others come last in one object.
fn card_helper(def: &TypeDef, tag: &Tag, fields: &[Field]) -> String {
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_required);
    let mut doc = format!(" * {}\n", one_line(&def.doc));
    let mut parameters = Vec::new();
    let mut members = vec![format!("{}: {:?}", tag.name, tag.value)];
    for Field { name, ty, doc: text, .. } in required {
        doc += &format!(" * @param {name} {}\n", one_line(text));
        parameters.push(format!("{name}: {}", type_name(def, ty)));
        members.push(name.clone());
    }
    if !optional.is_empty() {
        let names: Vec<_> = optional.iter().map(|field| format!("{:?}", field.name)).collect();
        doc += " * @param more The optional members.\n";
        parameters.push(format!("more?: Pick<{}, {}>", def.name, names.join(" | ")));
        members.push("...more".into());
    }
    format!(
        "/**\n{doc} */\nexport function {}({}): {} {{\n  return {{ {} }};\n}}\n\n",
        tag.value.to_lower_camel_case(),
        parameters.join(", "),
        def.name,
        members.join(", "),
    )
}
