//! What the protocol crate's types need for its `schemars` feature.

use anyhow::Result;
use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Output;
use super::model::{Case, Field, Kind, Model, Tag, Ty, TypeDef};
use super::rust_types::rust_type;

/// The derive for a type that users see, with what schemars cannot tell from its declaration.
pub fn derive(def: &TypeDef) -> Option<TokenStream> {
    let options = match &def.kind {
        Kind::Record { tags, .. } if !tags.is_empty() => {
            let tags = tags.iter().map(|Tag { name, value, is_required, .. }| {
                quote!(schemars(transform = crate::schema::tag(#name, #value, #is_required)))
            });
            // Each goes in front of those before it.
            let tags = tags.rev();
            quote!(#(, #tags)*)
        }
        Kind::Set { values, .. } => quote!(, schemars(inline, extend("examples" = [#(#values),*]))),
        _ => quote!(),
    };
    def.is_public().then(|| quote!(#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema) #options)]))
}

/// The JSON of the reply request's hand-written types, whose declarations have another shape.
pub fn wire_forms(model: &Model) -> Result<Output> {
    let forms = model.types.iter().filter(|def| def.is_handwritten && def.topic == "reply").map(|def| {
        let (name, doc, derive) = (format_ident!("{}", def.name), format!(" {}", def.doc), derive(def));
        let item = match &def.kind {
            Kind::Record { fields, .. } => {
                let members = fields.iter().map(member);
                quote!(pub struct #name { #(#members),* })
            }
            Kind::Union { cases } => {
                let variants = cases.iter().map(variant);
                quote!(#[schemars(untagged)] pub enum #name { #(#variants),* })
            }
            Kind::Set { .. } => quote!(pub struct #name(String);),
        };
        quote!(#[doc = #doc] #derive #item)
    });
    let tokens = quote! {
        #![allow(dead_code, reason = "only their schemas are used")]
        use super::*;
        #(#forms)*
    };
    Output::rust("crates/novu-agents-protocol/src/generated/wire_forms.rs", tokens)
}

fn member(Field { name, doc, ty, is_required, .. }: &Field) -> TokenStream {
    let (ident, doc, ty) = (format_ident!("{}", name.to_snake_case()), format!(" {doc}"), rust_type(ty));
    if *is_required {
        quote!(#[doc = #doc] #[schemars(rename = #name)] #ident: #ty)
    } else {
        quote!(#[doc = #doc] #[schemars(rename = #name, skip_serializing_if = "Option::is_none")] #ident: Option<#ty>)
    }
}

fn variant(Case { name, ty }: &Case) -> TokenStream {
    let (name, held) = (format_ident!("{name}"), rust_type(ty));
    match ty {
        Ty::Literal(value) => quote!(#[schemars(extend("enum" = [#value]))] #name(#held)),
        _ => quote!(#name(#held)),
    }
}
