//! The emulator, driven over HTTP as a client would.

mod bridge;
mod channels;
mod conformance;
mod control;
mod deliveries;
mod faults;
mod humans;
mod idempotency;
mod ingest;
mod pipeline;
mod reply;
mod support;
mod user;
