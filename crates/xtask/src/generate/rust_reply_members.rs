//! The members of a reply request and the kinds of signal, as types that the protocol crate's `replay`
//! takes apart exhaustively. A new one does not compile until `replay` says whether it is safe to repeat.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use heck::{ToSnakeCase, ToUpperCamelCase};
use quote::{format_ident, quote};

use super::Output;
use super::model::{Kind, Model};

pub fn generate(model: &Model) -> Result<Output> {
    let (Kind::Record { fields, .. }, Kind::Union { cases }) =
        (&model.get("ReplyRequest").kind, &model.get("Signal").kind)
    else {
        bail!("ReplyRequest must be an object, and Signal a oneOf");
    };
    let keys = fields.iter().map(|field| &field.name);
    let members: Vec<_> = keys.clone().map(|key| format_ident!("{}", key.to_snake_case())).collect();
    let tags = cases.iter().flat_map(|case| model.tags(&case.ty)).filter(|tag| tag.name == "type");
    let kinds: BTreeSet<_> = tags.map(|tag| &tag.value).collect();
    let variants: Vec<_> = kinds.iter().map(|kind| format_ident!("{}", kind.to_upper_camel_case())).collect();
    let tokens = quote! {
        use serde_json::Value;
        /// Each member of a reply request. One that is left out is null.
        pub struct ReplyMembers<'a> { #(pub #members: &'a Value),* }
        impl<'a> ReplyMembers<'a> {
            pub fn of(request: &'a Value) -> Self { Self { #(#members: &request[#keys]),* } }
        }
        /// A signal's `type`.
        pub enum SignalKind { #(#variants),* }
        impl SignalKind {
            pub fn of(signal: &Value) -> Option<Self> {
                match signal["type"].as_str()? { #(#kinds => Some(Self::#variants),)* _ => None }
            }
        }
    };
    Output::rust("crates/novu-agents-protocol/src/generated/reply_members.rs", tokens)
}
