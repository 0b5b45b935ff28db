//! Everything that derives from the table of what the bindings expose.

mod kotlin;
mod node;
mod python;
mod rust;
mod swift;
mod table;
mod uniffi;

use std::path::Path;

use anyhow::Result;

use super::Output;
use super::model::Model;
use table::Table;

/// The connection's options that a chat does not take. It has no key, and Novu skips its repeats.
const NOT_FOR_CHAT: [&str; 2] = ["secretKey", "resendWhenUnsure"];

pub fn generate(model: &Model) -> Result<Vec<Output>> {
    let table = Table::read()?;
    let mut outputs = rust::generate(&table)?;
    for language in [python::generate, node::generate, uniffi::generate, kotlin::generate, swift::generate] {
        outputs.extend(language(&table, model)?);
    }
    Ok(outputs)
}

/// `comment` starts a line comment in the file's language.
fn output(path: impl AsRef<Path>, comment: &str, text: &str) -> Output {
    Output::made_from(table::PATH, path, comment, text)
}

fn rust_output(path: impl AsRef<Path>, tokens: proc_macro2::TokenStream) -> Result<Output> {
    Ok(output(path, "//", &prettyplease::unparse(&syn::parse2(tokens)?)))
}

/// A doc comment with each `camelCase` name spelt as the language does.
fn respelt(doc: &str, spell: impl Fn(&str) -> String) -> String {
    let is_name =
        |text: &str| text.starts_with(char::is_lowercase) && text.chars().all(char::is_alphanumeric);
    let parts = doc.split('`').enumerate();
    let parts =
        parts.map(|(index, part)| if index % 2 == 1 && is_name(part) { spell(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("`")
}
