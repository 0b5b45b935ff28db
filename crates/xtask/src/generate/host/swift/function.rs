//! Lays out a public method and its doc comment.

use std::fmt;

use super::super::respelt;
use super::parameter::{Parameter, spelling};

const WIDTH: usize = 110;

pub struct Function<'a> {
    pub doc: &'a str,
    pub returns: Option<&'a str>,
    pub is_discardable: bool,
    /// What stands between `public` and the parameters.
    pub head: &'a str,
    pub parameters: Vec<Parameter>,
    /// The effects and the result.
    pub tail: &'a str,
    pub body: String,
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { doc, returns, is_discardable, head, parameters, tail, body } = self;
        out.write_str(&doc_comment(doc, "", ""))?;
        let documented =
            parameters.iter().filter_map(|parameter| Some((&parameter.name, parameter.doc.as_ref()?)));
        let mut notes =
            Vec::from_iter(documented.map(|(name, doc)| (format!("- Parameter {name}: "), doc.as_str())));
        notes.extend(returns.map(|doc| ("- Returns: ".into(), doc)));
        if !notes.is_empty() {
            writeln!(out, "    ///")?;
        }
        for (lead, doc) in notes {
            out.write_str(&doc_comment(doc, &lead, "  "))?;
        }
        if *is_discardable {
            writeln!(out, "    @discardableResult")?;
        }
        let declarations = Vec::from_iter(parameters.iter().map(|parameter| parameter.declaration.as_str()));
        let one_line = format!("    public {head}({}) {tail} {{", declarations.join(", "));
        if one_line.len() <= WIDTH {
            writeln!(out, "{one_line}")?;
        } else {
            writeln!(
                out,
                "    public {head}(\n        {}\n    ) {tail} {{",
                declarations.join(",\n        ")
            )?;
        }
        for line in body.lines() {
            writeln!(out, "        {line}")?;
        }
        out.write_str("    }")
    }
}

/// The wrapped lines of a member's comment. `lead` starts the first, and `indent` each of the others.
pub fn doc_comment(doc: &str, lead: &str, indent: &str) -> String {
    let mut comment = String::new();
    for paragraph in format!("{lead}{}", respelt(doc, spelling)).lines() {
        let mut line = String::from("    ///");
        for word in paragraph.split_whitespace() {
            if line.len() + 1 + word.len() > WIDTH {
                comment += &format!("{line}\n");
                line = format!("    ///{indent}");
            }
            line += &format!(" {word}");
        }
        comment += &format!("{line}\n");
    }
    comment
}
