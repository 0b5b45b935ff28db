//! How a turn ends: the scenarios that every language runs, and the interface that the bindings call.

mod host;
mod link;
mod scenario;
mod stack;
#[path = "../support/mod.rs"]
mod support;
mod typed;
