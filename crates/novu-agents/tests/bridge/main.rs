//! The bridge and the test kit, against the emulator and a scripted server.

mod approvals;
mod attachments;
mod closing;
mod conformance;
mod dead_tasks;
mod example;
mod failures;
mod floods;
mod handlers;
mod hosts;
mod inline_files;
mod intake;
mod kit;
mod leniency;
mod llm;
mod observing;
mod ordering;
mod outages;
mod playground;
mod queues;
mod reply_route;
mod rig;
mod runs;
mod steps;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod waiting;
mod warnings;
