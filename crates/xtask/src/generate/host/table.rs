//! `bindings/api.yaml`, whose header explains each member.

use anyhow::{Context, Result};
use serde::Deserialize;

pub const PATH: &str = "bindings/api.yaml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub verbs: Vec<Verb>,
    pub events: Vec<Event>,
    pub context: Vec<Member>,
    pub management: Vec<Group>,
    pub options: Options,
    pub errors: Vec<ErrorKind>,
}

impl Table {
    pub fn read() -> Result<Self> {
        let text = std::fs::read_to_string(crate::root().join(PATH))?;
        serde_norway::from_str(&text).with_context(|| format!("{PATH} is not a valid table"))
    }

    pub fn verbs_on(&self, receiver: Receiver) -> impl Iterator<Item = &Verb> {
        self.verbs.iter().filter(move |verb| verb.on == receiver)
    }

    /// Every management method, with its name in the core, such as `agents.setBridge`.
    pub fn methods(&self) -> impl Iterator<Item = (String, &Group, &Method)> {
        self.management.iter().flat_map(|group| {
            group.methods.iter().map(move |method| (format!("{}.{}", group.name, method.name), group, method))
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub name: String,
    #[serde(default)]
    pub on: Receiver,
    method: Option<String>,
    pub sent: Sent,
    pub repeat: Repeat,
    pub gives: Option<Gives>,
    pub doc: String,
    /// A verb on a message also has that message's id, as `messageId`.
    #[serde(default)]
    pub arguments: Vec<Argument>,
}

impl Verb {
    /// Its name on its receiver.
    pub fn method(&self) -> &str {
        self.method.as_deref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Receiver {
    #[default]
    Turn,
    Metadata,
    Message,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sent {
    Awaited,
    Queued,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Repeat {
    Read,
    Harmless,
    Deduplicated,
    Doubles,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gives {
    Message,
    RequestId,
}

/// An argument, or an option.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(default)]
    pub given: Given,
    pub doc: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Given {
    #[default]
    Required,
    Optional,
    Named,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Type {
    Text,
    Flag,
    Number,
    Texts,
    Json,
    Object,
    Seconds,
    Path,
    Content,
    Files,
    Prompt,
    Choices,
    ApprovalCard,
    Region,
    Token,
    /// A provider, and the options in [`Options::connector`].
    #[serde(rename = "ConnectorOptions")]
    Connector,
    /// A data type.
    #[serde(untagged)]
    Schema(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Event {
    pub name: String,
    pub wire: Option<String>,
    pub context: Option<String>,
    #[serde(default)]
    pub needs_handler: bool,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    /// Empty for a member of every context.
    #[serde(default, rename = "in")]
    pub contexts: Vec<String>,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub list: bool,
    #[serde(default)]
    pub lazy: bool,
    #[serde(default, rename = "ofTurn")]
    pub of_turn: bool,
    pub doc: String,
}

impl Member {
    /// What tells it from another entry for the same member.
    pub fn unique_name(&self) -> String {
        if self.optional && !self.contexts.is_empty() {
            format!("{}IfAny", self.name)
        } else {
            self.name.clone()
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub doc: String,
    pub methods: Vec<Method>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Method {
    pub name: String,
    pub repeat: Repeat,
    #[serde(default)]
    pub needs_token: bool,
    /// The data type of what it returns, if anything.
    pub result: Option<String>,
    #[serde(default)]
    pub returns: Returns,
    pub doc: String,
    #[serde(default)]
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Returns {
    #[default]
    One,
    Optional,
    List,
    Pages,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    pub connection: Vec<Argument>,
    pub dashboard: Vec<Argument>,
    pub bridge: Vec<Argument>,
    pub turn: Vec<Argument>,
    pub connector: Vec<Argument>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorKind {
    pub name: String,
    pub doc: String,
}
