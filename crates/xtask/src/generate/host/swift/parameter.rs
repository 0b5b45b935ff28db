//! How an argument or an option of the table is declared in Swift, and how it crosses into Rust.

use anyhow::{Result, bail};
use heck::ToLowerCamelCase;

use super::super::table::{Argument, Given, Type, Verb};
use crate::generate::swift::name;

/// A verb's first argument has no label, and the others have one. These have it the other way round.
const OTHERWISE_LABELLED: [(&str, &str); 4] = [
    ("addReaction", "messageId"),
    ("removeReaction", "messageId"),
    ("resolve", "summary"),
    ("setMetadata", "value"),
];
/// Optional in the table, and required in Swift, where `nil` is JSON's null.
const REQUIRED: [(&str, &str); 1] = [("emit", "data")];

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub declaration: String,
    pub doc: Option<String>,
    /// Its line in the dictionary that crosses.
    pub entry: Option<String>,
}

impl Parameter {
    /// One that is not in the table.
    pub fn plain(declaration: &str, doc: &str) -> Self {
        let name = declaration.trim_start_matches("_ ").split(':').next().unwrap_or_default();
        Self { name: name.into(), declaration: declaration.into(), doc: Some(doc.into()), entry: None }
    }

    pub fn of_option(option: &Argument) -> Result<Self> {
        Ok(forms(option)?.remove(0).parameter(option, true, true))
    }

    /// One for each overload.
    pub fn of_verb(verb: &Verb, place: usize, argument: &Argument) -> Result<Vec<Self>> {
        let key = (verb.name.as_str(), argument.name.as_str());
        let is_labelled = (place > 0 || argument.given == Given::Named) != OTHERWISE_LABELLED.contains(&key);
        let is_optional = argument.given != Given::Required && !REQUIRED.contains(&key);
        // Only the first overload may leave it out, or that call would be ambiguous.
        let parameter =
            |(index, form): (usize, Form)| form.parameter(argument, is_labelled, is_optional && index == 0);
        Ok(forms(argument)?.into_iter().enumerate().map(parameter).collect())
    }
}

/// A name of the table as Swift spells it. A `Duration` needs no unit.
pub fn spelling(name: &str) -> String {
    name.trim_end_matches("Seconds").replace("Url", "URL")
}

/// One of the Swift types that an argument may have.
struct Form {
    ty: String,
    /// The case of UniFFI's `Argument`, and its value with `$0` for the parameter.
    case: String,
    value: String,
    /// Its own name and doc comment, where those of the argument would not tell the overloads apart.
    own: Option<(&'static str, &'static str)>,
}

impl Form {
    fn new(ty: &str, case: &str, value: &str) -> Self {
        Self { ty: ty.into(), case: format!("{case}Value"), value: value.into(), own: None }
    }

    fn named(self, name: &'static str, doc: &'static str) -> Self {
        Self { own: Some((name, doc)), ..self }
    }

    fn parameter(self, argument: &Argument, is_labelled: bool, is_optional: bool) -> Parameter {
        let Self { ty, case, value, own } = self;
        let spelt = own.map_or_else(|| spelling(&argument.name), |(name, _)| name.into());
        // `name` would lower the case of `URL`.
        let spelt = if spelt.contains("URL") { spelt } else { name(&spelt) };
        // A string literal is a `JSONValue` too, so only the label tells that overload from the text's.
        let label = if is_labelled || spelt == "json" { "" } else { "_ " };
        let default = match argument.ty {
            _ if !is_optional => "",
            Type::Flag => " = false",
            Type::Files => " = []",
            Type::Json | Type::Object => "? = .none",
            _ => "? = nil",
        };
        let attempt = if value.contains("Walk") { "try " } else { "" };
        let crossing = format!("{attempt}.{case}(value: {value})");
        let crossing = match default.starts_with('?') {
            true => format!("{attempt}{spelt}.map {{ {crossing} }}"),
            false => crossing.replace("$0", &spelt),
        };
        Parameter {
            declaration: format!("{label}{spelt}: {ty}{default}"),
            doc: own.map(|(_, doc)| doc.into()).or_else(|| argument.doc.clone()),
            entry: Some(format!("{:?}: {crossing}", argument.name)),
            name: spelt,
        }
    }
}

fn forms(argument: &Argument) -> Result<Vec<Form>> {
    let walked_as = |name: &str| format!("Walk.checked($0, as: {name:?})");
    let (walked, card) = (walked_as(&argument.name), walked_as("card"));
    let markdown = || Form::new("String", "text", &walked_as("markdown"));
    let texts = || Form::new("[String]", "texts", &walked);
    Ok(match &argument.ty {
        // A lone string can always cross.
        Type::Text | Type::Path => vec![Form::new("String", "text", "$0")],
        Type::Flag => vec![Form::new("Bool", "flag", "$0")],
        Type::Number => vec![Form::new("Int", "number", "Double($0)")],
        Type::Seconds => vec![Form::new("Duration", "number", "$0.inSeconds")],
        Type::Region => vec![Form::new("Region", "text", "$0.rawValue")],
        Type::Texts => vec![texts()],
        Type::Json | Type::Object => vec![Form::new("JSONValue", "json", &format!("{walked}.text"))],
        Type::Files => vec![Form::new("[OutgoingFile]", "files", &walked)],
        Type::Content => vec![
            markdown().named("markdown", "Text that is not blank."),
            Form::new("Card", "card", &card).named("card", "A card."),
            Form::new("JSONValue", "json", "Walk.checked($0).text")
                .named("json", "A card, as Novu's own JSON."),
        ],
        Type::Prompt => vec![
            markdown().named("prompt", "What to say."),
            Form::new("HumanCard", "humanCard", &card).named("prompt", "Novu's wording, or a whole card."),
        ],
        Type::Choices => vec![texts(), Form::new("[Choice]", "choices", &walked)],
        Type::ApprovalCard => {
            vec![Form::new("ToolApprovalCard", "toolApprovalCard", &card), Form::new("Card", "card", &card)]
        }
        Type::Schema(schema) if schema == "Addressees" => vec![texts()],
        Type::Schema(schema) => {
            // The core's paths name an option, and start inside the record that a verb is about.
            let value = if argument.given == Given::Named { &walked } else { "Walk.checked($0)" };
            vec![Form::new(schema, &schema.to_lower_camel_case(), value)]
        }
        Type::Token | Type::Connector => bail!("Swift has no form for the type of `{}`", argument.name),
    })
}
