//! The Rust API, from rustdoc's JSON.
//!
//! That format changes with the compiler, so it is read loosely and not through `rustdoc-types`.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use xshell::Shell;

use super::rust_syntax::{Syntax, case};
use super::tools::{self, text};
use crate::spec::elements;
use crate::suites::target_folder;

/// Each crate, and how its lines start.
const LISTED: [(&str, &str); 2] = [("novu_agents", ""), ("novu_agents_emulator", "novu_agents_emulator::")];
/// Only what the others re-export of it is public.
const PROTOCOL: &str = "novu_agents_protocol";

pub fn list(shell: &Shell) -> Result<String> {
    tools::cargo_doc(shell)
        .env("RUSTDOC", crate::root().join("tests/api/tools/rustdoc.sh"))
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json")
        .run()?;
    let read = |name: &str| -> Result<Value> {
        Ok(serde_json::from_str(&shell.read_file(target_folder().join(format!("doc/{name}.json")))?)?)
    };
    let (protocol, mut lines) = (read(PROTOCOL)?, Vec::new());
    for (name, prefix) in LISTED {
        let docs = read(name)?;
        Walk { docs: &docs, protocol: &protocol, lines: &mut lines }.module(prefix, &docs["root"])?;
    }
    Ok(lines.join("\n"))
}

struct Walk<'a> {
    docs: &'a Value,
    protocol: &'a Value,
    lines: &'a mut Vec<String>,
}

impl<'a> Walk<'a> {
    fn get(&self, id: &Value) -> &'a Value {
        &self.docs["index"][id.to_string()]
    }

    fn module(&mut self, prefix: &str, id: &Value) -> Result<()> {
        self.members(prefix, &self.get(id)["inner"]["module"]["items"])
    }

    fn members(&mut self, prefix: &str, ids: &Value) -> Result<()> {
        // A tuple has null in place of a private field.
        for id in elements(ids).filter(|id| !id.is_null()) {
            match case(&self.get(id)["inner"]) {
                ("use", import) => self.re_export(prefix, import)?,
                _ => self.item(&format!("{prefix}{}", text(&self.get(id)["name"])), id)?,
            }
        }
        Ok(())
    }

    fn re_export(&mut self, prefix: &str, import: &Value) -> Result<()> {
        let (name, mut id) = (format!("{prefix}{}", text(&import["name"])), import["id"].clone());
        let mut docs = self.docs;
        if self.get(&id).is_null() {
            let origin = &docs["paths"][id.to_string()]["path"];
            if origin[0] != PROTOCOL {
                self.lines.push(format!("{name}: use {}", text(&import["source"])));
                return Ok(());
            }
            docs = self.protocol;
            let mut paths = docs["paths"].as_object().into_iter().flatten();
            let found = paths.find(|(_, entry)| entry["path"] == *origin);
            id = found.with_context(|| format!("no item {origin}"))?.0.parse()?;
        }
        let mut walk = Walk { docs, protocol: self.protocol, lines: self.lines };
        if import["is_glob"] == true { walk.module(prefix, &id) } else { walk.item(&name, &id) }
    }

    fn item(&mut self, path: &str, id: &Value) -> Result<()> {
        let (item, syntax, prefix) = (self.get(id), Syntax(self.docs), format!("{path}::"));
        let (kind, inner) = case(&item["inner"]);
        let (generics, conditions) = syntax.generics(&inner["generics"])?;
        let (shape, fields) = case(&inner["kind"]);
        let is_opaque = fields["has_stripped_fields"] == true || elements(fields).any(Value::is_null);
        let declaration = match kind {
            "function" => syntax.function(inner)?,
            "struct_field" => syntax.of(inner)?,
            "struct" if is_opaque => format!("struct{generics} {{ .. }}"),
            "struct" | "enum" => format!("{kind}{generics}"),
            "variant" => format!("{shape} variant"),
            "module" => "mod".to_owned(),
            "trait" => format!("trait{generics}{}", syntax.bounds(": ", &inner["bounds"])?),
            "constant" | "assoc_const" => format!("const {}", syntax.of(&inner["type"])?),
            "type_alias" | "assoc_type" => format!("type{generics} = {}", syntax.of(&inner["type"])?),
            _ => bail!("{path} is a `{kind}`, which crates/xtask/src/api/rust.rs cannot list yet"),
        };
        let is_open = item["attrs"].to_string().contains("non_exhaustive");
        let note = if is_open { " [non_exhaustive]" } else { "" };
        self.lines.push(format!("{path}: {declaration}{conditions}{note}"));

        let fields = if shape == "tuple" { fields } else { &fields["fields"] };
        for members in [fields, &inner["variants"], &inner["items"]] {
            self.members(&prefix, members)?;
        }
        for id in elements(&inner["impls"]).chain(elements(&inner["implementations"])) {
            self.implementation(path, &self.get(id)["inner"]["impl"])?;
        }
        Ok(())
    }

    fn implementation(&mut self, path: &str, block: &Value) -> Result<()> {
        if block.is_null() || block["is_synthetic"] == true || !block["blanket_impl"].is_null() {
            return Ok(());
        }
        let syntax = Syntax(self.docs);
        if block["trait"].is_null() {
            let arguments = syntax.arguments(&block["for"]["resolved_path"]["args"])?;
            return self.members(&format!("{path}{arguments}::"), &block["items"]);
        }
        let (name, target) = (syntax.path(&block["trait"])?, syntax.of(&block["for"])?);
        // Unstable markers that derives add.
        if ["StructuralPartialEq", "TrivialClone"].contains(&name.as_str()) {
            return Ok(());
        }
        let (generics, conditions) = syntax.generics(&block["generics"])?;
        let mut line = format!("{path}: impl{generics} {name} for {target}{conditions}");
        for member in elements(&block["items"]).map(|id| self.get(id)) {
            if let ("assoc_type", inner) = case(&member["inner"]) {
                line += &format!("; type {} = {}", text(&member["name"]), syntax.of(&inner["type"])?);
            }
        }
        self.lines.push(line);
        Ok(())
    }
}
