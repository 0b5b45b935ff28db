//! `_native.pyi`, from the signatures in the native module's source.

use anyhow::{Result, bail};
use quote::ToTokens;
use syn::{Attribute, FnArg, GenericArgument, ImplItem, Item, PathArguments, ReturnType, Signature, Type};

use super::syntax::bracketed;
use crate::generate::Output;

const SOURCE: &str = "bindings/python/src";
const HEAD: &str = "from os import PathLike\nfrom typing import Any, TypeAlias, final\n\nVERSION: str\n";
/// The type aliases that signatures use.
const ALIASES: [&str; 4] = ["Response", "Received", "Handlers", "PerCall"];

pub fn generate() -> Result<Output> {
    let shell = xshell::Shell::new()?;
    let (mut aliases, mut classes, mut functions) = (String::new(), String::new(), String::new());
    for path in shell.read_dir(crate::root().join(SOURCE))?.iter().filter(|path| path.is_file()) {
        for item in syn::parse_file(&shell.read_file(path)?)?.items {
            match item {
                Item::Type(item) if ALIASES.iter().any(|name| item.ident == name) => {
                    aliases += &format!("_{}: TypeAlias = {}\n", item.ident, annotation(&item.ty, "")?);
                }
                Item::Impl(item) if has(&item.attrs, "pymethods") => {
                    let class = item.self_ty.to_token_stream().to_string();
                    classes += &format!("\n@final\nclass {class}:\n");
                    for member in &item.items {
                        if let ImplItem::Fn(method) = member {
                            classes += &function(4, &method.attrs, &method.sig, &class)?;
                        }
                    }
                }
                Item::Fn(item) if has(&item.attrs, "pyfunction") && !has(&item.attrs, "cfg") => {
                    functions += &function(0, &item.attrs, &item.sig, "")?;
                }
                _ => {}
            }
        }
    }
    let text = format!("{HEAD}\n{aliases}{classes}\n{functions}");
    Ok(Output::made_from(SOURCE, "bindings/python/python/novu_agents/_native.pyi", "#", &text))
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

fn function(indent: usize, attributes: &[Attribute], signature: &Signature, class: &str) -> Result<String> {
    let is_new = has(attributes, "new");
    let mut parameters = Vec::from_iter(is_new.then(|| "cls".to_owned()));
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(_) => parameters.push("self".into()),
            FnArg::Typed(input) => {
                let name = input.pat.to_token_stream().to_string();
                if name == "slf" {
                    parameters.push("self".into());
                } else if name != "py" {
                    parameters.push(format!("{name}: {}", annotation(&input.ty, class)?));
                }
            }
        }
    }
    let returns = match &signature.output {
        ReturnType::Default => "None".into(),
        ReturnType::Type(_, ty) => annotation(ty, class)?,
    };
    let decorators = [("getter", "property"), ("staticmethod", "staticmethod")].into_iter();
    let decorators = decorators.filter(|(attribute, _)| has(attributes, attribute));
    let decorators = String::from_iter(decorators.map(|(_, decorator)| format!("    @{decorator}\n")));
    let name = if is_new { "__new__".into() } else { signature.ident.to_string() };
    let head = bracketed(indent, &format!("def {name}("), &parameters, &format!(") -> {returns}: ..."));
    Ok(format!("{decorators}{head}\n"))
}

fn annotation(ty: &Type, class: &str) -> Result<String> {
    let segment = match ty {
        Type::Reference(reference) => return annotation(&reference.elem, class),
        Type::Slice(_) => return Ok("bytes".into()),
        Type::Tuple(tuple) if tuple.elems.is_empty() => return Ok("None".into()),
        Type::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(|part| annotation(part, class));
            return Ok(format!("tuple[{}]", parts.collect::<Result<Vec<_>>>()?.join(", ")));
        }
        Type::Path(path) => &path.path.segments[path.path.segments.len() - 1],
        _ => bail!("`{}` has no Python type", ty.to_token_stream()),
    };
    let inner = match &segment.arguments {
        PathArguments::AngleBracketed(arguments) => match arguments.args.last() {
            Some(GenericArgument::Type(inner)) => annotation(inner, class)?,
            _ => String::new(),
        },
        _ => String::new(),
    };
    Ok(match segment.ident.to_string().as_str() {
        "Result" | "PyResult" | "Bound" | "Py" => inner,
        "Option" if inner == "Any" => inner,
        "Option" => format!("{inner} | None"),
        "Vec" if segment.to_token_stream().to_string() == "Vec < u8 >" => "bytes".into(),
        "Vec" => format!("list[{inner}]"),
        "str" | "String" | "OsString" | "PyString" | "Text" => "str".into(),
        "u8" | "u16" | "u64" | "usize" => "int".into(),
        "f64" => "float".into(),
        "PyBackedBytes" => "bytes".into(),
        "PathBuf" => "str | PathLike[str]".into(),
        "PyAny" | "Json" | "Verb" => "Any".into(),
        "Keywords" => "dict[str, Any]".into(),
        "Self" => class.into(),
        alias if ALIASES.contains(&alias) => format!("_{alias}"),
        name => name.into(),
    })
}
