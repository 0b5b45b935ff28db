//! The string sets of Swift and Kotlin: the document's, and those of a chat's snapshots.

use anyhow::{Context, Result};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, ExprLit, Ident, Item, Lit, LitStr, Token, braced};

use super::model::TypeDef;

/// A snapshot is not on the wire, so Rust defines its sets.
pub const CHAT_SOURCE: &str = "crates/novu-agents-protocol/src/chat/sets.rs";

pub struct StringSet {
    pub name: String,
    pub doc: String,
    pub constants: Vec<Constant>,
}

pub struct Constant {
    pub value: String,
    pub doc: String,
}

impl StringSet {
    pub fn of_schema(def: &TypeDef, values: &[String]) -> Self {
        let constant = |value: &String| Constant { value: value.clone(), doc: format!("`{value}`") };
        Self {
            name: def.name.clone(),
            doc: def.doc.clone(),
            constants: values.iter().map(constant).collect(),
        }
    }
}

/// Reads the one call of `sets!` in [`CHAT_SOURCE`].
pub fn of_chat() -> Result<Vec<StringSet>> {
    let file = syn::parse_file(&std::fs::read_to_string(crate::root().join(CHAT_SOURCE))?)?;
    let call = file.items.iter().find_map(|item| match item {
        Item::Macro(call) if call.mac.path.is_ident("sets") => Some(&call.mac),
        _ => None,
    });
    Ok(call.with_context(|| format!("{CHAT_SOURCE} has no `sets!`"))?.parse_body_with(all)?)
}

fn all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

impl Parse for StringSet {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (doc, name) = (doc(input)?, input.parse::<Ident>()?.to_string());
        let constants;
        braced!(constants in input);
        Ok(Self { name, doc, constants: all(&constants)? })
    }
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let doc = doc(input)?;
        input.parse::<Ident>()?;
        input.parse::<Token![=]>()?;
        let value = input.parse::<LitStr>()?.value();
        input.parse::<Token![,]>()?;
        Ok(Self { value, doc })
    }
}

fn doc(input: ParseStream) -> syn::Result<String> {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    Ok(String::from_iter(Attribute::parse_outer(input)?.iter().filter_map(line)).trim().into())
}
