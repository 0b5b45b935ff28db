//! The protocol crate's types: progenitor's structs, given room to grow, and the sets and unions.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use heck::{ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemStruct, parse_quote};

use super::model::{Case, Field, Kind, Model, Tag, Ty, TypeDef};
use super::{Output, rust_schemas};

const FOLDER: &str = "crates/novu-agents-protocol/src/generated";

pub fn generate(model: &Model, structs: &[ItemStruct]) -> Result<Vec<Output>> {
    let (mut outputs, mut modules) = (Vec::new(), Vec::new());
    for (topic, defs) in model.topics() {
        let items = defs.iter().filter(|def| is_generated(def)).map(|def| item(model, def, structs));
        let items = items.collect::<Result<Vec<_>>>()?;
        if items.is_empty() {
            continue;
        }
        let tokens = quote! { use super::*; #(#items)* };
        outputs.push(Output::rust(format!("{FOLDER}/{topic}.rs"), tokens)?);
        modules.push(format_ident!("{topic}"));
    }
    let index = quote! {
        #![allow(missing_docs, unused_imports, clippy::all)]
        pub(crate) mod reply_members;
        pub(crate) mod shapes;
        pub mod verbs;
        #[cfg(feature = "schemars")]
        pub(crate) mod wire_forms;
        #(pub mod #modules;)*
        use ::serde::ser::SerializeMap;
        use ::serde::{Deserialize, Deserializer, Serialize, Serializer};
        use ::serde_json::Value;
        use crate::types::Content;
        #(use #modules::*;)*
    };
    outputs.push(Output::rust(format!("{FOLDER}/mod.rs"), index)?);
    Ok(outputs)
}

/// An internal request stays JSON, which the rules check, and so needs no type. Only events are built.
fn is_generated(def: &TypeDef) -> bool {
    !def.is_handwritten && (def.is_public() || def.is_read || def.topic == "events")
}

fn item(model: &Model, def: &TypeDef, structs: &[ItemStruct]) -> Result<TokenStream> {
    Ok(match &def.kind {
        Kind::Record { tags, fields } => {
            let generated = structs.iter().find(|generated| generated.ident == def.name);
            record(def, tags, fields, generated.with_context(|| format!("progenitor made no {}", def.name))?)
        }
        Kind::Set { values, .. } if def.is_public() => set(def, values),
        Kind::Set { .. } => internal_set(def),
        Kind::Union { cases } => union(model, def, cases),
    })
}

/// The UniFFI derive for a type that Swift and Kotlin see.
fn ffi(def: &TypeDef, attribute: TokenStream) -> Option<TokenStream> {
    let feature = ffi_feature(def);
    def.is_public().then(|| quote!(#[cfg_attr(feature = #feature, #attribute)]))
}

fn ffi_feature(def: &TypeDef) -> &'static str {
    if def.is_server_only() { "server" } else { "uniffi" }
}

fn record(def: &TypeDef, tags: &[Tag], fields: &[Field], generated: &ItemStruct) -> TokenStream {
    let (name, doc) = (&generated.ident, format!(" {}", def.doc));
    // Progenitor sorts members by name; the document's order is the one that stays stable.
    let members: Vec<_> = fields.iter().map(|field| (field, member(def, field, generated))).collect();
    let declarations = members.iter().map(|(_, member)| member);
    let default =
        fields.iter().all(|field| !field.is_required || field.is_defaulted).then(|| quote!(Default,));
    let ffi = ffi(def, quote!(derive(uniffi::Record)));
    let schema = rust_schemas::derive(def);
    let (derive_serialize, serialize) = match tags {
        [] => (Some(quote!(Serialize)), None),
        _ => (None, Some(serialize_with_tags(name, tags, &members))),
    };
    let constructors = def.is_public().then(|| constructors(def, &members));
    quote! {
        #[doc = #doc]
        #[derive(Clone, Debug, #default PartialEq, Deserialize, #derive_serialize)]
        #ffi
        #schema
        #[non_exhaustive]
        pub struct #name { #(#declarations),* }
        #constructors
        #serialize
    }
}

fn member(def: &TypeDef, field: &Field, generated: &ItemStruct) -> syn::Field {
    let snake = field.name.to_snake_case();
    let is_named = |ident: &Ident| ident.to_string().trim_end_matches('_') == snake;
    let found = generated.fields.iter().find(|member| member.ident.as_ref().is_some_and(is_named));
    let mut member = found.expect("progenitor keeps every member").clone();
    let doc = format!(" {}", field.doc);
    member.attrs.insert(0, parse_quote!(#[doc = #doc]));
    member.attrs.extend(field.alias.iter().map(|alias| parse_quote!(#[serde(alias = #alias)])));
    let lenient = match field.ty {
        Ty::List(_) => "crate::lenient::list",
        Ty::JsonObject if field.is_defaulted => "crate::lenient::object",
        _ => "crate::lenient::or_default",
    };
    if field.is_defaulted {
        let default = if matches!(field.ty, Ty::JsonObject) {
            quote!(= "crate::lenient::empty_object")
        } else {
            quote!()
        };
        member.attrs.push(parse_quote!(#[serde(default #default, deserialize_with = #lenient)]));
    }
    if !field.is_required {
        if def.is_read {
            // Progenitor has given a plain list its default.
            let default = (!matches!(field.ty, Ty::List(_)) || field.keeps_empty).then(|| quote!(default,));
            member.attrs.push(parse_quote!(#[serde(#default deserialize_with = #lenient)]));
        }
        if def.is_public() {
            let feature = ffi_feature(def);
            member.attrs.push(parse_quote!(#[cfg_attr(feature = #feature, uniffi(default))]));
        }
    }
    member
}

fn serialize_with_tags(name: &Ident, tags: &[Tag], members: &[(&Field, syn::Field)]) -> TokenStream {
    let tags = tags.iter().map(|Tag { name, value, .. }| quote!(map.serialize_entry(#name, #value)?;));
    let entries = members.iter().map(|(field, member)| {
        let (key, ident) = (&field.name, &member.ident);
        let entry = quote!(map.serialize_entry(#key, &self.#ident)?;);
        match field.ty {
            _ if field.is_required => entry,
            Ty::List(_) if !field.keeps_empty => quote!(if !self.#ident.is_empty() { #entry }),
            _ => quote!(if self.#ident.is_some() { #entry }),
        }
    });
    quote! {
        impl Serialize for #name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(None)?;
                #(#tags)*
                #(#entries)*
                map.end()
            }
        }
    }
}

/// `new` takes the required members. What callers send also gets a `with_…` for each of the others.
fn constructors(def: &TypeDef, members: &[(&Field, syn::Field)]) -> TokenStream {
    let (mut parameters, mut initialisers, mut setters) = (Vec::new(), Vec::new(), Vec::new());
    for (field, member) in members {
        let ident = &member.ident;
        let (parameter, value) = (parameter_type(&field.ty), convert(&field.ty, quote!(#ident)));
        if field.is_required {
            parameters.push(quote!(#ident: #parameter));
            initialisers.push(quote!(#ident: #value));
            continue;
        }
        initialisers.push(quote!(#ident: Default::default()));
        if def.is_sent {
            let (setter, doc) =
                (format_ident!("with_{}", field.name.to_snake_case()), format!(" {}", field.doc));
            let value = if matches!(field.ty, Ty::List(_)) && !field.keeps_empty {
                value
            } else {
                quote!(Some(#value))
            };
            setters.push(quote! {
                #[doc = #doc]
                #[must_use]
                pub fn #setter(mut self, #ident: #parameter) -> Self { self.#ident = #value; self }
            });
        }
    }
    let name = format_ident!("{}", def.name);
    quote! {
        impl #name {
            /// Makes one from its required members.
            pub fn new(#(#parameters),*) -> Self { Self { #(#initialisers),* } }
            #(#setters)*
        }
    }
}

fn set(def: &TypeDef, values: &[String]) -> TokenStream {
    let (name, feature) = (format_ident!("{}", def.name), ffi_feature(def));
    let newtype = string_newtype(def, values);
    quote! {
        #newtype
        crate::string_set::conversions!(#name);
        #[cfg(feature = #feature)]
        crate::ffi::string_backed!(#name);
    }
}

fn internal_set(def: &TypeDef) -> TokenStream {
    let (name, doc) = (format_ident!("{}", def.name), format!(" {}", def.doc));
    if def.constants.is_empty() {
        return quote!(#[doc = #doc] pub type #name = String;);
    }
    let newtype = string_newtype(def, &def.constants);
    let conversions = def.is_read.then(|| quote!(crate::string_set::conversions!(#name);));
    quote!(#newtype #conversions)
}

fn string_newtype(def: &TypeDef, constants: &[String]) -> TokenStream {
    let (name, doc) = (format_ident!("{}", def.name), format!(" {}", def.doc));
    let constants = constants.iter().map(|value| {
        let (constant, doc) = (format_ident!("{}", value.to_shouty_snake_case()), format!(" `{value}`"));
        quote!(#[doc = #doc] pub const #constant: Self = Self(::std::borrow::Cow::Borrowed(#value));)
    });
    let schema = rust_schemas::derive(def);
    quote! {
        #[doc = #doc]
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
        #schema
        pub struct #name(::std::borrow::Cow<'static, str>);
        impl #name { #(#constants)* }
    }
}

fn union(model: &Model, def: &TypeDef, cases: &[Case]) -> TokenStream {
    let (name, doc) = (format_ident!("{}", def.name), format!(" {}", def.doc));
    let ffi = ffi(def, quote!(derive(uniffi::Enum)));
    let schema = rust_schemas::derive(def);
    let (mut variants, mut conversions, mut tagged, mut untagged) = (vec![], vec![], vec![], vec![]);
    // A case without tags must not take in a newer case that has them.
    let tag_names: BTreeSet<_> =
        cases.iter().flat_map(|case| model.tags(&case.ty)).map(|tag| &tag.name).collect();
    let tag = |name: &str| format_ident!("{}_tag", name.to_snake_case());
    let tags = Vec::from_iter(tag_names.iter().map(|name| tag(name)));
    for case in cases {
        let (variant, ty) = (format_ident!("{}", case.name), rust_type(&case.ty));
        variants.push(quote!(#variant(#ty)));
        conversions
            .push(quote!(impl From<#ty> for #name { fn from(value: #ty) -> Self { Self::#variant(value) } }));
        if matches!(case.ty, Ty::Text { .. }) {
            conversions.push(quote!(impl From<&str> for #name {
                fn from(value: &str) -> Self { Self::#variant(value.into()) }
            }));
        }
        let attempt =
            quote!(if let Ok(case) = <#ty>::deserialize(&value) { return Ok(Self::#variant(case)); });
        let conditions = model.tags(&case.ty).iter().map(|Tag { name, value, is_required, .. }| {
            let tag = tag(name);
            if *is_required { quote!(#tag == #value) } else { quote!((#tag == #value || #tag.is_null())) }
        });
        match conditions.len() {
            0 if tag_names.is_empty() => untagged.push(attempt),
            0 => untagged.push(quote!(if #(#tags.is_null())&&* { #attempt })),
            _ => tagged.push(quote!(if #(#conditions)&&* { #attempt })),
        }
    }
    let conversions = def.is_public().then(|| quote!(#(#conversions)*));
    let types = (def.is_read && !def.is_public()).then(|| {
        let values = cases.iter().flat_map(|case| model.tags(&case.ty)).map(|tag| &tag.value);
        quote!(impl #name {
            /// The tag of each case. An `Unknown` with one of these is malformed, and not new.
            pub const TYPES: &[&str] = &[#(#values),*];
        })
    });
    quote! {
        #[doc = #doc]
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #ffi
        #schema
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum #name {
            #(#variants,)*
            /// Anything else, as its JSON.
            Unknown(Value),
        }
        #types
        #conversions
        impl<'de> Deserialize<'de> for #name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = Value::deserialize(deserializer)?;
                #(let #tags = &value[#tag_names];)*
                #(#tagged)*
                #(#untagged)*
                Ok(Self::Unknown(value))
            }
        }
    }
}

pub fn rust_type(ty: &Ty) -> TokenStream {
    match ty {
        Ty::Text { .. } | Ty::Literal(_) => quote!(String),
        Ty::Integer => quote!(i64),
        Ty::Number => quote!(f64),
        Ty::Bool => quote!(bool),
        Ty::Json | Ty::JsonObject => quote!(Value),
        Ty::List(element) => {
            let element = rust_type(element);
            quote!(Vec<#element>)
        }
        Ty::Named(name) => {
            let name = format_ident!("{name}");
            quote!(#name)
        }
    }
}

fn parameter_type(ty: &Ty) -> TokenStream {
    let exact = rust_type(ty);
    match ty {
        Ty::Integer | Ty::Number | Ty::Bool => exact,
        Ty::List(element) => {
            let element = parameter_type(element);
            quote!(impl IntoIterator<Item = #element>)
        }
        _ => quote!(impl Into<#exact>),
    }
}

fn convert(ty: &Ty, value: TokenStream) -> TokenStream {
    match ty {
        Ty::Integer | Ty::Number | Ty::Bool => value,
        Ty::List(element) => {
            let element = convert(element, quote!(element));
            quote!(#value.into_iter().map(|element| #element).collect())
        }
        _ => quote!(#value.into()),
    }
}
