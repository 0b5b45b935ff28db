//! The bridge and the test kit, against the emulator and a scripted server.

mod approvals;
mod attachments;
mod closing;
mod conformance;
mod dead_tasks;
mod example;
mod failures;
mod handlers;
mod hosts;
mod inline_files;
mod intake;
mod kit;
mod leniency;
mod llm;
mod ordering;
mod queues;
mod reply_route;
mod rig;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod waiting;
mod warnings;
