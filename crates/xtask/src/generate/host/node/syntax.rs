//! Writes TypeScript.

use std::collections::{BTreeMap, BTreeSet};

use crate::generate::host::table::{Argument, Given, Type};
use crate::generate::model::Model;

const WIDTH: usize = 110;

/// What generated code uses of the hand-written files in `lib/`.
const HAND_WRITTEN: [(&str, &[&str]); 15] = [
    ("addon-types", &["CoreClient"]),
    ("agent", &["Agent"]),
    ("answer", &["Answer", "Handler", "RunHandler", "SUPPRESS"]),
    ("client", &["Client"]),
    ("content", &["MessageContent", "Question"]),
    ("event", &["HandledEvent", "LlmMessage", "ReceivedMessage", "ReceivedReaction", "ToolDecision"]),
    ("link", &["Link"]),
    ("locals", &["Locals"]),
    ("logs", &["Logger"]),
    ("manage", &["Caller", "ListOptions", "ManageOptions"]),
    ("options", &["OptionTypes"]),
    ("report", &["CancelReason", "TurnReport"]),
    ("run-types", &["ModelMessageOptions", "ModelMessages", "RunEvents", "RunInput"]),
    ("stream-writer", &["Writer"]),
    ("verbs", &["Verbs"]),
];

/// A member of an interface.
#[derive(Clone, PartialEq)]
pub struct Property {
    pub name: String,
    pub ty: String,
    pub doc: String,
    pub is_required: bool,
    /// What `readOptions` in `lib/options.ts` requires of it.
    pub check: &'static str,
}

impl Property {
    pub fn optional(name: &str, ty: &str, doc: &str) -> Self {
        Self { name: name.into(), ty: ty.into(), doc: doc.into(), is_required: false, check: "any value" }
    }

    pub fn of(Argument { name, ty, doc, .. }: &Argument) -> Self {
        Self::optional(name, type_name(ty), doc.as_deref().unwrap_or_default()).checked_as(match ty {
            Type::Text | Type::Path | Type::Region => "a string",
            Type::Flag => "true or false",
            Type::Number | Type::Seconds => "a number",
            Type::Token => "a string or a function",
            Type::Texts | Type::Files | Type::Choices => "an array",
            _ => "any value",
        })
    }

    pub fn checked_as(self, check: &'static str) -> Self {
        Self { check, ..self }
    }

    pub fn declaration(&self) -> String {
        let Self { name, ty, .. } = self;
        // An undefined member is absent, also under `exactOptionalPropertyTypes`.
        if self.is_required { format!("{name}: {ty}") } else { format!("{name}?: {ty} | undefined") }
    }

    pub fn check_entry(&self) -> String {
        format!("{}: {:?}", self.name, self.check)
    }
}

pub fn type_name(ty: &Type) -> &str {
    match ty {
        Type::Text | Type::Path => "string",
        Type::Flag => "boolean",
        Type::Number | Type::Seconds => "number",
        Type::Texts => "readonly string[]",
        Type::Json => "unknown",
        Type::Object => "object",
        Type::Content => "MessageContent",
        Type::Files => "readonly OutgoingFile[]",
        Type::Prompt => "Question",
        Type::Choices => "readonly Choice[]",
        Type::ApprovalCard => "ToolApprovalCard | Card",
        Type::Region => r#""us" | "eu""#,
        Type::Token => "string | (() => string | PromiseLike<string>)",
        Type::Connector => "ConnectorProvider",
        Type::Schema(name) if name == "Recipients" => "Recipients | TopicRecipient",
        Type::Schema(name) => name,
    }
}

/// The arguments that are given by position, and the others as an options object's members.
pub fn split(arguments: &[Argument]) -> (Vec<&Argument>, Vec<Property>) {
    let (named, positional): (Vec<_>, _) =
        arguments.iter().partition(|argument| argument.given == Given::Named);
    (positional, named.into_iter().map(Property::of).collect())
}

pub fn parameter(name: &str, argument: &Argument) -> String {
    let mark = if argument.given == Given::Required { "" } else { "?" };
    format!("{name}{mark}: {}", type_name(&argument.ty))
}

/// A doc comment, with each line of `text` wrapped.
pub fn comment(indent: &str, text: &str) -> String {
    let text = text.trim().replace("*/", "*\\/");
    let short = format!("{indent}/** {text} */");
    if short.len() <= WIDTH && !text.contains('\n') {
        return short + "\n";
    }
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = format!("{indent} *");
        for word in paragraph.split_whitespace() {
            if line.len() + 1 + word.len() > WIDTH {
                lines.push(std::mem::replace(&mut line, format!("{indent} *")));
            }
            line = format!("{line} {word}");
        }
        lines.push(line);
    }
    format!("{indent}/**\n{}\n{indent} */\n", lines.join("\n"))
}

/// `items` between `open` and `close`, on one line if they fit.
pub fn list(indent: &str, open: &str, items: &[String], close: &str) -> String {
    let short = format!("{indent}{open}{}{close}\n", items.join(", "));
    if short.len() <= WIDTH + 1 {
        return short;
    }
    let lines: String = items.iter().map(|item| format!("{indent}  {item},\n")).collect();
    format!("{indent}{}\n{lines}{indent}{}\n", open.trim_end(), close.trim_start())
}

pub fn object(members: &[String]) -> String {
    if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join(", ")) }
}

pub fn method(doc: &str, name: &str, parameters: &[String], result: &str, body: &str) -> String {
    let signature = list("  ", &format!("{name}("), parameters, &format!("): {result} {{"));
    format!("\n{}{signature}{body}  }}\n", comment("  ", doc))
}

pub fn interface(doc: &str, name: &str, parent: Option<&str>, members: &[Property]) -> String {
    let member = |member: &Property| format!("{}  {};\n", comment("  ", &member.doc), member.declaration());
    let members: String = members.iter().map(member).collect();
    let parent = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
    format!("{}export interface {name}{parent} {{\n{members}}}\n\n", comment("", doc))
}

/// What `readOptions` checks an options object against.
pub fn check(name: &str, ty: &str, members: &[Property]) -> String {
    let entries: String = members.iter().map(|member| format!("  {},\n", member.check_entry())).collect();
    format!("/** @internal */\nexport const {name}: OptionTypes<{ty}> = {{\n{entries}}};\n\n")
}

/// The options objects of a file's methods.
#[derive(Default)]
pub struct OptionInterfaces(Vec<OptionInterface>);

pub struct OptionInterface {
    pub name: String,
    /// The methods that take it.
    pub users: Vec<String>,
    pub parent: Option<&'static str>,
    pub members: Vec<Property>,
}

impl OptionInterfaces {
    /// Gives the interface's name: `published` if it has these very members, and else its own.
    pub fn add(&mut self, published: Option<&str>, mut wanted: OptionInterface) -> String {
        match self.0.iter_mut().find(|known| Some(known.name.as_str()) == published) {
            Some(known) if known.members == wanted.members => {
                known.users.append(&mut wanted.users);
                return known.name.clone();
            }
            Some(_) => {}
            None => wanted.name = published.map_or(wanted.name, String::from),
        }
        let name = wanted.name.clone();
        self.0.push(wanted);
        name
    }

    /// An interface extends another that holds some of its members.
    pub fn code(&self) -> String {
        let code = |own: &OptionInterface| {
            let base = self.0.iter().find(|base| {
                let is_smaller = base.parent == own.parent && base.members.len() < own.members.len();
                is_smaller && base.members.iter().all(|member| own.members.contains(member))
            });
            let mut members = own.members.clone();
            members.retain(|member| base.is_none_or(|base| !base.members.contains(member)));
            let doc = format!("The options of `{}`.", own.users.join("`, `"));
            interface(&doc, &own.name, base.map(|base| base.name.as_str()).or(own.parent), &members)
        };
        self.0.iter().map(code).collect()
    }
}

/// The names that `code` declares with `export`.
fn exports(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| words(line.strip_prefix("export ")?).nth(1))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// What the file `own`, which holds `code`, must import from data types, hand-written files and its `siblings`.
pub fn imports(model: &Model, siblings: &[(&str, String)], own: &str, code: &str) -> String {
    let data_types = model.types.iter().filter(|def| def.is_public());
    let mut homes = BTreeMap::from_iter(data_types.map(|def| (def.name.as_str(), "../index".to_owned())));
    for (file, names) in HAND_WRITTEN {
        homes.extend(names.iter().map(|name| (*name, format!("../../{file}"))));
    }
    for (file, code) in siblings {
        homes.extend(exports(code).map(|name| (name, format!("./{file}"))));
    }
    let mut modules = BTreeMap::<&str, BTreeSet<&str>>::new();
    let is_comment = |line: &str| line.trim_start().starts_with(['/', '*']);
    // Every other piece between quotes is a string.
    let pieces = code.lines().filter(|line| !is_comment(line)).flat_map(|line| line.split('"').step_by(2));
    for word in pieces.flat_map(words) {
        if let Some(home) = homes.get(word).filter(|home| **home != format!("./{own}")) {
            modules.entry(home).or_default().insert(word);
        }
    }
    let is_value = |name: &str| {
        let uses = [format!("new {name}("), format!("class Context extends {name} ")];
        uses.iter().any(|text| code.contains(text))
    };
    let import = |(module, names): (&str, BTreeSet<&str>)| {
        let has_values = names.iter().any(|name| is_value(name));
        let item =
            |name: &str| if has_values && !is_value(name) { format!("type {name}") } else { name.into() };
        let open = if has_values { "import { " } else { "import type { " };
        list("", open, &Vec::from_iter(names.into_iter().map(item)), &format!(" }} from \"{module}.js\";"))
    };
    modules.into_iter().map(import).collect()
}
