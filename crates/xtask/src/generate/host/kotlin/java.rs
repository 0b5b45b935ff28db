//! The package `dev.novuagents.java`, which blocks or gives futures. It is written in Kotlin, over the same calls.

mod cards;
mod handlers;
mod options;
mod verbs;

use anyhow::Result;

use crate::generate::Output;
use crate::generate::host::table::Table;
use crate::generate::model::Model;

pub fn generate(table: &Table, model: &Model) -> Result<Vec<Output>> {
    let mut outputs = vec![cards::generate(model), options::generate(table)];
    outputs.extend(verbs::generate(table));
    outputs.extend(handlers::generate(table, model)?);
    Ok(outputs)
}

/// A class of this package hides Kotlin's of the same name.
fn file(name: &str, imports: &[&str], code: &str) -> Output {
    let imports = [imports, &["dev.novuagents.*"]].concat();
    super::file_in("dev.novuagents.java", &format!("server/java/{name}"), &imports, code)
}
