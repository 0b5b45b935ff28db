//! The core's side of the table: its sets, what is safe to repeat, and the dispatch by name.

use anyhow::{Result, bail};
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::table::{Argument, Given, Receiver, Repeat, Returns, Table, Type};
use super::{respelt, rust_output};
use crate::generate::Output;

const CORE: &str = "crates/novu-agents/src/generated";

pub fn generate(table: &Table) -> Result<Vec<Output>> {
    Ok(vec![
        rust_output("crates/novu-agents-protocol/src/generated/verbs.rs", verbs(table))?,
        rust_output(format!("{CORE}/error_kind.rs"), error_kind(table))?,
        rust_output(format!("{CORE}/event.rs"), event(table))?,
        rust_output(format!("{CORE}/repeat.rs"), repeat_of_methods(table))?,
        rust_output(format!("{CORE}/dispatch.rs"), dispatch(table)?)?,
        rust_output(format!("{CORE}/options.rs"), options(table)?)?,
    ])
}

fn snake(name: &str) -> Ident {
    format_ident!("{}", name.to_snake_case())
}

fn camel(name: &str) -> Ident {
    format_ident!("{}", name.to_upper_camel_case())
}

fn doc(text: &str) -> TokenStream {
    let text = format!(" {}", respelt(text, str::to_snake_case));
    quote!(#[doc = #text])
}

fn repeat(repeat: Repeat) -> TokenStream {
    let name = format_ident!("{repeat:?}");
    quote!(Repeat::#name)
}

fn verbs(table: &Table) -> TokenStream {
    let cases = Vec::from_iter(table.verbs.iter().map(|verb| camel(&verb.name)));
    let docs = table.verbs.iter().map(|verb| doc(&verb.doc));
    let repeats = table.verbs.iter().map(|verb| repeat(verb.repeat));
    let labels = table.verbs.iter().map(|verb| match verb.on {
        Receiver::Metadata => format!("metadata.{}", verb.method()),
        _ => verb.name.to_snake_case(),
    });
    quote! {
        use crate::replay::Repeat;

        /// Something that a turn's code can do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Verb { #(#docs #cases,)* }

        impl Verb {
            /// What ingest does with a second copy.
            pub fn repeat(self) -> Repeat {
                match self { #(Self::#cases => #repeats,)* }
            }

            /// Its name in errors and logs.
            pub fn label(self) -> &'static str {
                match self { #(Self::#cases => #labels,)* }
            }
        }
    }
}

fn error_kind(table: &Table) -> TokenStream {
    let cases = Vec::from_iter(table.errors.iter().map(|kind| camel(&kind.name)));
    let docs = table.errors.iter().map(|kind| doc(&kind.doc));
    let names = table.errors.iter().map(|kind| kind.name.to_snake_case());
    quote! {
        /// What sort of thing went wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind { #(#docs #cases,)* }

        impl ErrorKind {
            /// The name that every language uses, such as `not_found`.
            pub fn as_str(self) -> &'static str {
                match self { #(Self::#cases => #names,)* }
            }
        }
    }
}

fn event(table: &Table) -> TokenStream {
    let case = |name: &str| camel(name.trim_start_matches("on"));
    let cases = Vec::from_iter(table.events.iter().map(|event| case(&event.name)));
    let docs = table.events.iter().map(|event| doc(&event.doc));
    let names = table.events.iter().map(|event| &event.name);
    let needs_handler = table.events.iter().map(|event| event.needs_handler);
    let wires = table.events.iter().filter_map(|event| {
        let (wire, case) = (event.wire.as_ref()?, case(&event.name));
        Some(quote!(#wire => Some(Self::#case),))
    });
    quote! {
        /// Which handler an event is for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Event { #(#docs #cases,)* }

        impl Event {
            /// Every event.
            #[cfg(feature = "bindings")]
            pub const ALL: &[Self] = &[#(Self::#cases),*];

            /// The event with this name in a delivery.
            pub fn from_wire(name: &str) -> Option<Self> {
                match name { #(#wires)* _ => None }
            }

            /// Its handler's name, such as `onMessage`.
            pub fn handler(self) -> &'static str {
                match self { #(Self::#cases => #names,)* }
            }

            /// Whether it starts no turn unless the agent has its handler.
            pub fn needs_handler(self) -> bool {
                match self { #(Self::#cases => #needs_handler,)* }
            }
        }
    }
}

fn repeat_of_methods(table: &Table) -> TokenStream {
    let constants = table.methods().map(|(name, _, method)| {
        let (name, repeat) = (format_ident!("{}", name.to_shouty_snake_case()), repeat(method.repeat));
        quote!(pub const #name: Repeat = #repeat;)
    });
    quote! {
        use novu_agents_protocol::replay::Repeat;

        #(#constants)*
    }
}

fn dispatch(table: &Table) -> Result<TokenStream> {
    let verbs = table.verbs.iter().map(|verb| {
        let (name, function) = (&verb.name, snake(&verb.name));
        let receiver = (verb.on == Receiver::Message).then_some("messageId");
        let arguments =
            receiver.into_iter().chain(verb.arguments.iter().map(|argument| argument.name.as_str()));
        quote!(#name => calls::#function(turn, #(arguments.json(#arguments)),*).map(Started::from),)
    });
    let (mut calls, mut lists) = (Vec::new(), Vec::new());
    for (name, group, method) in table.methods() {
        let (group, function) = (snake(&group.name), snake(&method.name));
        let arguments = method.arguments.iter().map(read_argument).collect::<Result<Vec<_>>>()?;
        let call = quote!(client.#group().#function(#(#arguments),*));
        match method.returns {
            Returns::Pages => lists.push(quote!(#name => pages(#call, page_size),)),
            _ => calls.push(quote!(#name => json(#call.await?),)),
        }
    }
    let mut names = std::collections::HashSet::new();
    let context = Vec::from_iter(table.context.iter().filter(|member| names.insert(&member.name)));
    let members = Vec::from_iter(context.iter().map(|member| {
        let (name, field) = (&member.name, snake(&member.name));
        let events = table.events.iter().filter(|event| event.context.as_ref() == member.contexts.first());
        let wires = Vec::from_iter(events.filter_map(|event| event.wire.as_ref()));
        match member.name.as_str() {
            "decision" => quote!(#name => json(payload.tool_decision()),),
            _ if member.of_turn && member.list => quote!(#name => json(&context.#field[..]),),
            _ if member.of_turn => quote!(#name => json(context.#field),),
            _ if member.optional || member.contexts.is_empty() => quote!(#name => json(&payload.#field),),
            _ => quote!(#name => subject(&payload.#field, matches!(payload.event.as_str(), #(#wires)|*)),),
        }
    }));
    let eager = context.iter().filter(|member| !member.lazy).map(|member| &member.name);
    Ok(quote! {
        use serde_json::Value;

        use super::arguments::{Arguments, json, subject, unknown};
        use super::pages::{Pages, pages};
        use super::turn::Started;
        use crate::turn::calls;
        use crate::{Client, Context, Result, Turn};

        /// The members of a context that are short enough to convert before they are read.
        pub const EAGER_MEMBERS: &[&str] = &[#(#eager),*];

        pub fn verb(turn: &Turn, name: &str, arguments: &mut Arguments) -> Result<Started> {
            match name { #(#verbs)* _ => Err(unknown(name)) }
        }

        pub fn context_member(context: &Context, name: &str) -> Value {
            let payload = &context.payload;
            match name { #(#members)* _ => Value::Null }
        }

        pub async fn manage(client: &Client, name: &str, arguments: &mut Arguments) -> Result<Value> {
            Ok(match name { #(#calls)* _ => return Err(unknown(name)) })
        }

        pub fn list(client: &Client, name: &str, arguments: &mut Arguments) -> Result<Box<dyn Pages>> {
            let page_size = arguments.get("pageSize")?;
            Ok(match name { #(#lists)* _ => return Err(unknown(name)) })
        }
    })
}

/// The expression that passes an argument to the typed method.
fn read_argument(Argument { name, ty, given, .. }: &Argument) -> Result<TokenStream> {
    Ok(match (ty, given) {
        (Type::Text, Given::Required) => quote!(&arguments.get::<String>(#name)?),
        (Type::Text, _) => quote!(arguments.get::<Option<String>>(#name)?.as_deref()),
        (Type::Flag, _) => quote!(arguments.get::<Option<bool>>(#name)?.unwrap_or(false)),
        (Type::Texts, _) => quote!(arguments.get::<Vec<String>>(#name)?),
        (Type::Connector, _) => quote!(&arguments.connector()?),
        (Type::Schema(_) | Type::Json | Type::Object, _) => quote!(arguments.json(#name)),
        _ => bail!("a management method cannot take the type of `{name}` yet"),
    })
}

fn options(table: &Table) -> Result<TokenStream> {
    let sets = &table.options;
    let structs = [
        ("ConnectionOptions", &sets.connection),
        ("DashboardOptions", &sets.dashboard),
        ("BridgeOptions", &sets.bridge),
        ("TurnOptions", &sets.turn),
    ];
    let structs = structs.into_iter().map(|(name, options)| {
        let fields = options.iter().map(|option| {
            let ty = match option.ty {
                Type::Text | Type::Region | Type::Token => quote!(String),
                Type::Path => quote!(std::path::PathBuf),
                Type::Texts => quote!(Vec<String>),
                Type::Flag => quote!(bool),
                Type::Number | Type::Seconds => quote!(f64),
                _ => bail!("an option cannot have the type of `{}` yet", option.name),
            };
            let (doc, name) = (option.doc.as_deref().map(doc), snake(&option.name));
            Ok(quote!(#doc pub #name: Option<#ty>,))
        });
        let (name, fields) = (format_ident!("{name}"), fields.collect::<Result<Vec<_>>>()?);
        Ok(quote! {
            /// Options as a host language has them, before any is checked. Times are in seconds.
            #[derive(Default, serde::Deserialize)]
            #[serde(rename_all = "camelCase")]
            pub struct #name { #(#fields)* }
        })
    });
    structs.collect()
}
