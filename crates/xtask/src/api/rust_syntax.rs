//! Writes the types in rustdoc's JSON as Rust.

use anyhow::{Result, bail};
use serde_json::Value;

use super::tools::text;
use crate::spec::elements;

/// The name and the content of an enum's case.
pub fn case(value: &Value) -> (&str, &Value) {
    let entry = value.as_object().and_then(|object| object.iter().next());
    entry.map_or((text(value), &Value::Null), |(name, content)| (name, content))
}

fn each_as(list: &Value, write: impl Fn(&Value) -> Result<String>) -> Result<Vec<String>> {
    elements(list).map(write).collect()
}

/// Nothing, if there are no parts.
fn enclosed(start: &str, parts: &[String], separator: &str, end: &str) -> String {
    if parts.is_empty() { String::new() } else { format!("{start}{}{end}", parts.join(separator)) }
}

/// Holds one crate's whole JSON.
pub struct Syntax<'a>(pub &'a Value);

impl Syntax<'_> {
    pub fn of(&self, of: &Value) -> Result<String> {
        Ok(match case(of) {
            ("resolved_path", path) => self.path(path)?,
            ("generic" | "primitive" | "lifetime" | "outlives" | "param", name) => text(name).to_owned(),
            ("type", inner) => self.of(inner)?,
            ("trait_bound", bound) => {
                let maybe = if bound["modifier"] == "maybe" { "?" } else { "" };
                format!("{maybe}{}", self.path(&bound["trait"])?)
            }
            ("use", captures) => format!("use<{}>", self.all(captures)?.join(", ")),
            ("tuple", members) => format!("({})", self.all(members)?.join(", ")),
            ("slice", element) => format!("[{}]", self.of(element)?),
            ("array", array) => format!("[{}; {}]", self.of(&array["type"])?, text(&array["len"])),
            ("impl_trait", bounds) => self.bounds("impl ", bounds)?,
            ("dyn_trait", object) => {
                let mut bounds = each_as(&object["traits"], |bound| self.path(&bound["trait"]))?;
                bounds.extend(object["lifetime"].as_str().map(str::to_owned));
                enclosed("dyn ", &bounds, " + ", "")
            }
            ("borrowed_ref", to) => {
                let lifetime = to["lifetime"].as_str().map(|name| format!("{name} ")).unwrap_or_default();
                let access = if to["is_mutable"] == true { "mut " } else { "" };
                format!("&{lifetime}{access}{}", self.of(&to["type"])?)
            }
            ("qualified_path", path) => format!("{}::{}", self.of(&path["self_type"])?, text(&path["name"])),
            _ => bail!("crates/xtask/src/api/rust_syntax.rs cannot write {of} yet"),
        })
    }

    fn all(&self, types: &Value) -> Result<Vec<String>> {
        each_as(types, |each| self.of(each))
    }

    /// Names no module, since an item may move between private ones. Only a dependency's crate is named.
    pub fn path(&self, path: &Value) -> Result<String> {
        let origin = Vec::from_iter(elements(&self.0["paths"][path["id"].to_string()]["path"]).map(text));
        let name = match origin[..] {
            [] => text(&path["path"]).rsplit("::").next().unwrap_or_default().to_owned(),
            ["std" | "core" | "alloc" | "novu_agents" | "novu_agents_protocol", .., name] => name.to_owned(),
            [library, .., name] => format!("{library}::{name}"),
            [name] => name.to_owned(),
        };
        Ok(name + &self.arguments(&path["args"])?)
    }

    pub fn arguments(&self, arguments: &Value) -> Result<String> {
        let (form, inner) = case(arguments);
        if form == "parenthesized" {
            return Ok(format!("({}){}", self.all(&inner["inputs"])?.join(", "), self.output(inner)?));
        }
        let mut parts = self.all(&inner["args"])?;
        for constraint in elements(&inner["constraints"]) {
            let binding = match case(&constraint["binding"]) {
                ("equality", term) => format!(" = {}", self.of(term)?),
                (_, bounds) => self.bounds(": ", bounds)?,
            };
            parts.push(format!("{}{binding}", text(&constraint["name"])));
        }
        Ok(enclosed("<", &parts, ", ", ">"))
    }

    pub fn bounds(&self, start: &str, bounds: &Value) -> Result<String> {
        Ok(enclosed(start, &self.all(bounds)?, " + ", ""))
    }

    /// The parameters, and the `where` clause.
    pub fn generics(&self, generics: &Value) -> Result<(String, String)> {
        let mut parameters = Vec::new();
        for parameter in elements(&generics["params"]) {
            let inner = case(&parameter["kind"]).1;
            // An `impl Trait` argument is also given as a parameter.
            if inner["is_synthetic"] != true {
                let default = inner.get("default").filter(|default| default.is_object());
                let default = default.map(|default| self.of(default)).transpose()?;
                let default = default.map(|default| format!(" = {default}")).unwrap_or_default();
                let bounds = self.bounds(": ", &inner["bounds"])?;
                parameters.push(format!("{}{bounds}{default}", text(&parameter["name"])));
            }
        }
        let conditions = each_as(&generics["where_predicates"], |predicate| {
            let inner = &predicate["bound_predicate"];
            Ok(self.of(&inner["type"])? + &self.bounds(": ", &inner["bounds"])?)
        })?;
        Ok((enclosed("<", &parameters, ", ", ">"), enclosed(" where ", &conditions, ", ", "")))
    }

    pub fn function(&self, function: &Value) -> Result<String> {
        let is = |word: &&str| function["header"][format!("is_{word}")] == true;
        let words: String =
            ["const", "async", "unsafe"].into_iter().filter(is).flat_map(|w| [w, " "]).collect();
        let inputs = each_as(&function["sig"]["inputs"], |input| {
            let (name, of) = (text(&input[0]), self.of(&input[1])?);
            let receiver = of.strip_suffix("Self").filter(|_| name == "self");
            Ok(receiver.map_or(format!("{name}: {of}"), |access| format!("{access}self")))
        })?;
        let generics = self.generics(&function["generics"])?.0;
        Ok(format!("{words}fn{generics}({}){}", inputs.join(", "), self.output(&function["sig"])?))
    }

    fn output(&self, signature: &Value) -> Result<String> {
        let output = &signature["output"];
        Ok(if output.is_null() { String::new() } else { format!(" -> {}", self.of(output)?) })
    }
}
