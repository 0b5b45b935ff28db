//! The UniFFI crate's side of the table. UniFFI has no generics, so each data type that crosses needs
//! a case or a function of its own.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::rust_output;
use super::table::{Argument, Member, Returns, Table, Type};
use crate::generate::Output;
use crate::generate::model::Model;

const FOLDER: &str = "bindings/uniffi/src/generated";
/// The data types that `content`, `prompt` and `approvalCard` stand for.
const CARDS: [&str; 3] = ["Card", "HumanCard", "ToolApprovalCard"];

pub fn generate(table: &Table, _: &Model) -> Result<Vec<Output>> {
    Ok(vec![
        rust_output(format!("{FOLDER}/argument.rs"), argument(table))?,
        rust_output(format!("{FOLDER}/members.rs"), members(table)?)?,
        rust_output(format!("{FOLDER}/management.rs"), management(table))?,
    ])
}

fn schemas<'a>(arguments: impl Iterator<Item = &'a Argument>) -> BTreeSet<&'a str> {
    let schema = |argument: &'a Argument| match &argument.ty {
        Type::Schema(name) => Some(name.as_str()),
        _ => None,
    };
    arguments.filter_map(schema).collect()
}

fn data_type(name: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(novu_agents::#name)
}

/// The data types that verbs take, and the others that management takes, which need the `server` feature.
pub fn argument_types(table: &Table) -> (BTreeSet<&str>, BTreeSet<&str>) {
    let mut of_verbs = schemas(table.verbs.iter().flat_map(|verb| &verb.arguments));
    of_verbs.extend(CARDS);
    let of_management = &schemas(table.methods().flat_map(|(_, _, method)| &method.arguments)) - &of_verbs;
    (of_verbs, of_management)
}

fn argument(table: &Table) -> TokenStream {
    let (of_verbs, of_management) = argument_types(table);
    let (mut cases, mut conversions) = (Vec::new(), Vec::new());
    for name in of_verbs.iter().chain(&of_management) {
        let gate = (!of_verbs.contains(name)).then(|| quote!(#[cfg(feature = "server")]));
        let (case, ty) = (format_ident!("{name}Value"), data_type(name));
        cases.push(quote!(#gate #case { value: #ty },));
        conversions.push(quote!(#gate Self::#case { value } => json!(value),));
    }
    quote! {
        use novu_agents::host::parse_json;
        use serde_json::{Value, json};

        use crate::error::Result;

        /// The value of an argument or an option.
        #[derive(uniffi::Enum)]
        #[allow(clippy::enum_variant_names, reason = "in Kotlin, a case would hide the data type of its name")]
        #[allow(clippy::large_enum_variant, reason = "it is moved once")]
        pub enum Argument {
            TextValue { value: String },
            NumberValue { value: f64 },
            FlagValue { value: bool },
            JsonValue { value: String },
            TextsValue { value: Vec<String> },
            FilesValue { value: Vec<novu_agents::OutgoingFile> },
            ChoicesValue { value: Vec<novu_agents::Choice> },
            #(#cases)*
        }

        impl Argument {
            pub fn into_json(self) -> Result<Value> {
                Ok(match self {
                    Self::TextValue { value } => value.into(),
                    Self::NumberValue { value } => crate::arguments::number(value),
                    Self::FlagValue { value } => value.into(),
                    Self::JsonValue { value } => parse_json(&value)?,
                    Self::TextsValue { value } => value.into(),
                    Self::FilesValue { value } => json!(value),
                    Self::ChoicesValue { value } => json!(value),
                    #(#conversions)*
                })
            }
        }
    }
}

fn members(table: &Table) -> Result<TokenStream> {
    let readers = table.context.iter().map(member).collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        use crate::error::Result;
        use crate::invocation::NativeInvocation;

        #[uniffi::export]
        impl NativeInvocation { #(#readers)* }
    })
}

fn member(member: &Member) -> Result<TokenStream> {
    let (name, function) = (&member.name, format_ident!("read_{}", member.unique_name().to_snake_case()));
    let ty = match &member.ty {
        Type::Object | Type::Json => {
            return Ok(quote!(fn #function(&self) -> Option<String> { self.member_json(#name) }));
        }
        Type::Schema(name) if name == "ToolDecision" => quote!(crate::invocation::NativeDecision),
        Type::Schema(name) => data_type(name),
        Type::Text => quote!(String),
        Type::Flag => quote!(bool),
        Type::Number => quote!(i32),
        _ => bail!("a context's member cannot have the type of `{name}` in UniFFI yet"),
    };
    let ty = if member.list { quote!(Vec<#ty>) } else { ty };
    let ty = if member.optional { quote!(Option<#ty>) } else { ty };
    Ok(quote!(fn #function(&self) -> Result<#ty> { self.member(#name) }))
}

fn management(table: &Table) -> TokenStream {
    let (mut calls, mut rows) = (Vec::new(), BTreeSet::new());
    for (name, _, method) in table.methods() {
        let record = method.result.as_deref().map_or(quote!(()), data_type);
        let result = match method.returns {
            Returns::One => record,
            Returns::Optional => quote!(Option<#record>),
            Returns::List => quote!(Vec<#record>),
            Returns::Pages => {
                rows.extend(method.result.as_deref());
                continue;
            }
        };
        let function = format_ident!("{}", name.to_snake_case());
        calls.push(quote! {
            async fn #function(&self, arguments: Arguments) -> Result<#result> {
                self.manage(#name, arguments).await
            }
        });
    }
    let pages = rows.into_iter().map(|row| {
        let (function, row) = (format_ident!("next_{}_page", row.to_snake_case()), data_type(row));
        quote!(async fn #function(&self) -> Result<Vec<#row>> { self.next_page().await })
    });
    quote! {
        use crate::arguments::Arguments;
        use crate::client::NativeClient;
        use crate::error::Result;
        use crate::manage::NativePages;

        #[uniffi::export]
        impl NativeClient { #(#calls)* }

        #[uniffi::export]
        impl NativePages { #(#pages)* }
    }
}
