//! Turns that a program starts itself, against the emulator.

mod batching;
mod blocking;
mod endings;
mod example;
mod failures;
mod faults;
mod in_flight;
mod keys;
mod long_text;
mod model;
mod no_ingest;
mod people;
mod rig;
mod scenario;
mod streaming;
#[path = "../support/mod.rs"]
mod support;
mod verbs;
