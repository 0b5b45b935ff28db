//! Kotlin's typed methods. A class cannot be split between files, so each one that has a member from the
//! table is written whole.

mod handlers;
mod java;
mod management;
mod options;
mod parameters;
mod verbs;

use std::collections::BTreeSet;

use anyhow::Result;
use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::table::Table;
use super::uniffi::argument_types;
use crate::generate::Output;
use crate::generate::kotlin::{FOLDER, comment};
use crate::generate::model::Model;

const WIDTH: usize = 100;
/// What a file imports, if it names it.
const IMPORTS: [&str; 13] = [
    "dev.novuagents.ffi.Argument",
    "dev.novuagents.ffi.NativePages",
    "dev.novuagents.ffi.nativeSkillFromPath",
    "java.util.concurrent.CompletableFuture",
    "java.util.function.Consumer",
    "java.util.logging.Logger",
    "kotlin.coroutines.CoroutineContext",
    "kotlin.coroutines.EmptyCoroutineContext",
    "kotlin.time.Duration",
    "kotlinx.coroutines.Job",
    "kotlinx.coroutines.flow.Flow",
    "kotlinx.serialization.json.JsonElement",
    "kotlinx.serialization.json.JsonObject",
];

pub fn generate(table: &Table, model: &Model) -> Result<Vec<Output>> {
    let (of_verbs, of_management) = argument_types(table);
    let mut outputs = vec![
        file("ErrorKind", &[], &error_kind(table)),
        file("VerbArguments", &[], &data_arguments(&of_verbs)),
        file("server/ManagementArguments", &[], &data_arguments(&of_management)),
    ];
    for part in [verbs::generate, options::generate, handlers::generate, management::generate] {
        outputs.extend(part(table)?);
    }
    outputs.extend(java::generate(table, model)?);
    Ok(outputs)
}

/// The Android library leaves out the folder `server`.
fn file(name: &str, imports: &[&str], code: &str) -> Output {
    file_in("dev.novuagents", name, imports, code)
}

fn file_in(package: &str, name: &str, imports: &[&str], code: &str) -> Output {
    let words = BTreeSet::from_iter(code.split(|letter: char| !letter.is_alphanumeric()));
    let named = IMPORTS.iter().filter(|path| path.rsplit('.').next().is_some_and(|it| words.contains(it)));
    let imports = BTreeSet::from_iter(named.chain(imports).map(|path| format!("import {path}\n")));
    let imports = String::from_iter(imports);
    let parts = [&format!("package {package}"), imports.trim(), code.trim()];
    let text = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n");
    super::output(format!("{FOLDER}/{name}.kt"), "//", &text)
}

/// `tags` are lines such as `@param key …`.
fn kdoc(text: &str, tags: &[String]) -> String {
    let wrap = |text: &str, hanging: &str| {
        let options = textwrap::Options::new(WIDTH).initial_indent(" * ").subsequent_indent(hanging);
        let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(&comment(text), options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)) + "\n"
    };
    if tags.is_empty() && text.chars().count() < WIDTH - 4 {
        return format!("/** {} */\n", comment(text));
    }
    let gap = if tags.is_empty() { "" } else { " *\n" };
    format!(
        "/**\n{}{gap}{} */\n",
        wrap(text, " * "),
        String::from_iter(tags.iter().map(|tag| wrap(tag, " *   ")))
    )
}

/// The members of a class, a blank line apart.
fn members(members: &[String]) -> String {
    textwrap::indent(&members.join("\n\n"), "    ")
}

fn error_kind(table: &Table) -> String {
    let constants = Vec::from_iter(table.errors.iter().map(|kind| {
        let (constant, value) = (kind.name.to_shouty_snake_case(), kind.name.to_snake_case());
        format!("{}val {constant}: ErrorKind = ErrorKind({value:?})", kdoc(&kind.doc, &[]))
    }));
    let constants = textwrap::indent(&members(&constants), "    ");
    format!(
        "/**
 * What sort of thing went wrong. Later versions may add kinds.
 *
 * @property value The name that every language uses, such as `not_found`.
 */
@JvmInline
value class ErrorKind(val value: String) {{
    override fun toString(): String = value

    /** The known values. */
    companion object {{
{constants}
    }}
}}"
    )
}

fn data_arguments(types: &BTreeSet<&str>) -> String {
    let function = |name: &&str| {
        format!(
            "internal fun Arguments.data(name: String, value: {name}?, path: String = pathOf(name)) =
    put(name, value?.also {{ Walk(path).visit(it) }}?.let(Argument::{name}Value))\n\n"
        )
    };
    types.iter().map(function).collect()
}
