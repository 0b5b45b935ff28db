//! The table's arguments as Kotlin's parameters.

use super::WIDTH;
use crate::generate::host::table::{Argument, Given, Type};

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// Its type, and its default if it has one.
    pub declared: String,
    pub doc: Option<String>,
    /// The statement that adds it to `Arguments`. Empty for one that stays in Kotlin.
    pub passed: String,
}

impl Parameter {
    /// One that is not in the table.
    pub fn own(name: &str, declared: &str, doc: &str) -> Self {
        Self { name: name.into(), declared: declared.into(), doc: Some(doc.into()), passed: String::new() }
    }

    /// Its type, without any default.
    pub fn ty(&self) -> &str {
        self.declared.split(" = ").next().unwrap_or_default()
    }

    /// The first form of an argument, for where there are no overloads.
    pub fn of(argument: &Argument) -> Self {
        forms(argument).remove(0)
    }
}

/// One argument, on its way to its forms.
struct Forms<'a>(&'a Argument);

impl Forms<'_> {
    /// `path` is where an error places the value, if that is not at the argument's name.
    fn named(&self, name: &str, declared: &str, function: &str, path: Option<&str>) -> Parameter {
        let path = path.map(|path| format!(", path = {path:?}")).unwrap_or_default();
        let passed = format!("{function}({:?}, {name}{path})", self.0.name);
        Parameter { name: name.into(), declared: declared.into(), doc: self.0.doc.clone(), passed }
    }

    fn exactly(&self, declared: &str, function: &str) -> Parameter {
        self.named(&self.0.name, declared, function, None)
    }

    fn or_null(&self, ty: &str) -> String {
        if self.0.given == Given::Required { ty.into() } else { format!("{ty}? = null") }
    }

    fn plain(&self, ty: &str, function: &str) -> Parameter {
        self.exactly(&self.or_null(ty), function)
    }
}

/// Each form that an argument has in some overload.
pub fn forms(argument: &Argument) -> Vec<Parameter> {
    let (form, name) = (Forms(argument), argument.name.as_str());
    match &argument.ty {
        Type::Text | Type::Path | Type::Token => vec![form.plain("String", "text")],
        Type::Flag if argument.given == Given::Required => vec![form.plain("Boolean", "flag")],
        Type::Flag => vec![form.exactly("Boolean = false", "flag")],
        Type::Number => vec![form.plain("Int", "number")],
        Type::Texts => vec![form.plain("List<String>", "texts")],
        // `JsonNull` says that there is none.
        Type::Json => vec![form.exactly("JsonElement", "json")],
        Type::Object => vec![form.plain("JsonElement", "json")],
        Type::Seconds => {
            vec![form.named(name.trim_end_matches("Seconds"), &form.or_null("Duration"), "seconds", None)]
        }
        Type::Region => vec![form.plain("Region", "region")],
        Type::Files => vec![form.exactly("List<OutgoingFile> = emptyList()", "files")],
        Type::Content => vec![
            form.named("markdown", "String", "text", Some("$.markdown")),
            form.named("card", "Card", "data", Some("$.card")),
            Parameter {
                doc: Some("A card as Novu's own JSON.".into()),
                ..form.named("json", "JsonElement", "json", Some("$"))
            },
        ],
        Type::Prompt => vec![
            form.plain("String", "text"),
            Parameter {
                doc: Some("Novu's wording, or a whole card.".into()),
                ..form.named(name, &form.or_null("HumanCard"), "data", Some("$.card"))
            },
        ],
        Type::Choices => vec![form.plain("List<String>", "texts"), form.plain("List<Choice>", "choices")],
        Type::ApprovalCard => vec![form.plain("ToolApprovalCard", "data"), form.exactly("Card", "data")],
        Type::Connector => {
            vec![Parameter { passed: format!("{name}.addTo(this)"), ..form.plain("ConnectorOptions", "") }]
        }
        Type::Schema(ty) => match (ty.as_str(), argument.given) {
            ("Addressees", _) => vec![form.plain("List<String>", "texts")],
            ("Recipients", _) => vec![form.plain(ty, "data"), form.exactly("String", "text")],
            ("SkillSource", _) => vec![form.named(name, &form.or_null(ty), "data", Some("$.source"))],
            (_, Given::Required) => vec![form.named(name, ty, "data", Some("$"))],
            (_, Given::Optional) => vec![form.named(name, &format!("{ty} = {ty}()"), "data", Some("$"))],
            (_, Given::Named) => vec![form.plain(ty, "data")],
        },
    }
}

/// The first overload has each argument's first form, the second its second, and so on.
pub fn overloads(forms: &[Vec<Parameter>]) -> Vec<Vec<Parameter>> {
    let count = forms.iter().map(Vec::len).max().unwrap_or(1);
    let overload =
        |index: usize| forms.iter().map(|forms| forms[index.min(forms.len() - 1)].clone()).collect();
    (0..count).map(overload).collect()
}

pub fn tags(parameters: &[Parameter]) -> Vec<String> {
    let tag = |parameter: &Parameter| Some(format!("@param {} {}", parameter.name, parameter.doc.as_ref()?));
    parameters.iter().filter_map(tag).collect()
}

/// `head(parameters)tail`, on one line if it fits.
pub fn signature(head: &str, parameters: &[Parameter], tail: &str) -> String {
    let declare = |parameter: &Parameter| format!("{}: {}", parameter.name, parameter.declared);
    let declared = Vec::from_iter(parameters.iter().map(declare));
    let line = format!("{head}({}){tail}", declared.join(", "));
    if line.len() <= WIDTH { line } else { format!("{head}(\n    {},\n){tail}", declared.join(",\n    ")) }
}

/// The block that adds each parameter to `Arguments`.
pub fn block(parameters: &[Parameter]) -> String {
    let passed = parameters.iter().filter(|parameter| !parameter.passed.is_empty());
    let lines = String::from_iter(passed.map(|parameter| format!("    {}\n", parameter.passed)));
    if lines.is_empty() { "{}".into() } else { format!("{{\n{lines}}}") }
}
