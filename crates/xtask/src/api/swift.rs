//! The Swift API, from the compiler's symbol graphs.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;
use xshell::Shell;

use super::tools::{self, text};
use crate::spec::elements;

/// Conformances that the compiler adds, and not alike in every version.
const IMPLICIT: [&str; 4] = ["BitwiseCopyable", "Copyable", "Escapable", "SendableMetatype"];

pub fn list(shell: &Shell) -> Result<String> {
    let mut lines = Vec::new();
    // Extensions of another module's types have a file of their own.
    for file in shell.read_dir(tools::swift_symbols(shell)?)? {
        lines.extend(items(&serde_json::from_str(&shell.read_file(file)?)?));
    }
    Ok(lines.join("\n"))
}

fn items(graph: &Value) -> Vec<String> {
    let (mut lines, mut paths) = (Vec::new(), HashMap::new());
    for symbol in elements(&graph["symbols"]) {
        let path = Vec::from_iter(elements(&symbol["pathComponents"]).map(text)).join(".");
        let declaration: String =
            elements(&symbol["declarationFragments"]).map(|fragment| text(&fragment["spelling"])).collect();
        let name = path.split('(').next().unwrap_or_default();
        lines.push(format!("{name}: {}", Vec::from_iter(declaration.split_whitespace()).join(" ")));
        paths.insert(text(&symbol["identifier"]["precise"]), path);
    }
    for relation in elements(&graph["relationships"]).filter(|relation| relation["kind"] == "conformsTo") {
        let foreign = text(&relation["targetFallback"]).rsplit('.').next().unwrap_or_default();
        let protocol = paths.get(text(&relation["target"])).map_or(foreign, String::as_str);
        if let Some(path) = paths.get(text(&relation["source"]))
            && !IMPLICIT.contains(&protocol)
        {
            lines.push(format!("{path}: conforms to {protocol}"));
        }
    }
    lines
}
