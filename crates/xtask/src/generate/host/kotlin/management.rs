//! `client.agents`, `client.conversations` and `client.skills`.

use anyhow::Result;
use heck::ToUpperCamelCase;

use super::parameters::{Parameter, block, signature, tags};
use super::{file_in, kdoc, members};
use crate::generate::Output;
use crate::generate::host::table::{Group, Method, Returns, Table};

/// The JVM knows this function by its file's class, `SkillsKt`.
const SKILL_FROM_PATH: &str = r#"
/**
 * Reads a `SKILL.md` now, blocking the thread. A byte-order mark, UTF-16 and line ends make no difference.
 *
 * @throws dev.novuagents.NovuException when it cannot be read, is not text or is too long.
 */
fun SkillSource.Companion.fromPath(path: String): SkillSource =
    callNative { nativeSkillFromPath(path.checked("path")) }
"#;

pub fn generate(table: &Table) -> Result<Vec<Output>> {
    Ok(table.management.iter().map(group).collect())
}

fn group(group: &Group) -> Output {
    let (name, class, doc) = (&group.name, group.name.to_upper_camel_case(), kdoc(&group.doc, &[]));
    let methods = members(&Vec::from_iter(group.methods.iter().map(|it| method(name, it))));
    let helper = if name == "skills" { SKILL_FROM_PATH } else { "" };
    let code = format!(
        "{doc}val Client.{name}: {class} get() = {class}(this)

{doc}class {class} internal constructor(private val client: Client) {{
{methods}
}}
{helper}"
    );
    file_in("dev.novuagents.server", &format!("server/{class}"), &["dev.novuagents.*"], &code)
}

fn method(group: &str, method: &Method) -> String {
    let (name, record) = (&method.name, method.result.as_deref().unwrap_or("Unit"));
    let mut parameters = Vec::from_iter(method.arguments.iter().map(Parameter::of));
    let mut doc = method.doc.clone();
    let (mut modifier, mut call) =
        ("suspend ", format!("manage({{ {group}{}(it) }})", name.to_upper_camel_case()));
    let result = match method.returns {
        Returns::One => record.into(),
        Returns::Optional => format!("{record}?"),
        Returns::List => format!("List<{record}>"),
        Returns::Pages => {
            doc += " The flow is cold, and fetches a page when it needs one.";
            let size = "How many rows to fetch at a time, from 1 to 100. The default is 100.";
            let passed = r#"number("pageSize", pageSize)"#.into();
            parameters.push(Parameter { passed, ..Parameter::own("pageSize", "Int? = null", size) });
            (modifier, call) = ("", format!("rows(\"{group}.{name}\", NativePages::next{record}Page)"));
            format!("Flow<{record}>")
        }
    };
    let timeout = "How long one attempt of this call may take. The default is the client's.";
    let passed = r#"seconds("timeout", timeout)"#.into();
    parameters.push(Parameter { passed, ..Parameter::own("timeout", "Duration? = null", timeout) });
    if method.needs_token {
        doc += " Needs the client's `bearerToken`.";
    }
    format!(
        "{}{} =\n{}",
        kdoc(&doc, &tags(&parameters)),
        signature(&format!("{modifier}fun {name}"), &parameters, &format!(": {result}")),
        textwrap::indent(&format!("client.{call} {}", block(&parameters)), "    "),
    )
}
