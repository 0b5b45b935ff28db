//! The table that the rules walk: the members and types of everything that a caller can send.

use anyhow::Result;
use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Output;
use super::model::{Field, Kind, Model, Tag, Ty, TypeDef};

pub fn generate(model: &Model) -> Result<Output> {
    // Events are put together from parts that have been checked.
    let shapes = model.types.iter().filter(|def| def.is_sent && def.topic != "events").map(|def| {
        let (name, shape) = (static_name(&def.name), named_shape(def));
        quote!(pub(crate) static #name: Shape = #shape;)
    });
    let tokens = quote! {
        use crate::rules::checks;
        use crate::rules::shape::{Member, Record, Shape, Tag};
        #(#shapes)*
    };
    Output::rust("crates/novu-agents-protocol/src/generated/shapes.rs", tokens)
}

fn named_shape(def: &TypeDef) -> TokenStream {
    let shape = match &def.kind {
        Kind::Set { is_open: true, .. } => quote!(Shape::Id),
        Kind::Set { values, .. } => quote!(Shape::OneOf(&[#(#values),*])),
        Kind::Union { cases } => {
            let cases = cases.iter().map(|case| shape(&case.ty));
            quote!(Shape::Union(&[#(#cases),*]))
        }
        Kind::Record { tags, fields } => {
            let tags = tags.iter().map(|Tag { name, value, is_required, rule }| {
                let rule = optional(rule.as_ref().map(|rule| quote!(#rule)));
                quote!(Tag::new(#name, #value, #is_required, #rule))
            });
            let members = fields.iter().map(member);
            let check = def.check.as_ref().map(|check| format_ident!("{check}"));
            let check = optional(check.map(|check| quote!(checks::#check)));
            quote!(Shape::Record(Record { tags: &[#(#tags),*], members: &[#(#members),*], check: #check }))
        }
    };
    match &def.rule {
        Some(rule) => quote!(Shape::Ruled(#rule, &#shape)),
        None => shape,
    }
}

fn member(Field { name, ty, is_required, rule, .. }: &Field) -> TokenStream {
    let shape = shape(ty);
    let shape = rule.as_ref().map(|rule| quote!(&Shape::Ruled(#rule, #shape))).unwrap_or(shape);
    let constructor = if *is_required { quote!(required) } else { quote!(optional) };
    quote!(Member::#constructor(#name, #shape))
}

fn shape(ty: &Ty) -> TokenStream {
    match ty {
        Ty::Text { non_empty: true } => quote!(&Shape::Id),
        Ty::Text { non_empty: false } => quote!(&Shape::Text),
        Ty::Literal(value) => quote!(&Shape::OneOf(&[#value])),
        Ty::Integer => quote!(&Shape::Integer),
        Ty::Number => quote!(&Shape::Number),
        Ty::Bool => quote!(&Shape::Bool),
        Ty::Json => quote!(&Shape::Json),
        Ty::JsonObject => quote!(&Shape::JsonObject),
        Ty::List(element) => {
            let element = shape(element);
            quote!(&Shape::List(#element))
        }
        Ty::Named(name) => {
            let name = static_name(name);
            quote!(&#name)
        }
    }
}

fn static_name(name: &str) -> Ident {
    format_ident!("{}", name.to_shouty_snake_case())
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
