//! The emulator, driven over HTTP as a client would.

mod channels;
mod conformance;
mod control;
mod faults;
mod humans;
mod idempotency;
mod ingest;
mod pipeline;
mod reply;
mod support;
