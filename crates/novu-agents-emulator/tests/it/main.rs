//! The emulator, driven over HTTP as a client would.

mod agents;
mod bridge;
mod channels;
mod chat;
mod conformance;
mod control;
mod conversations;
mod deliveries;
mod faults;
mod humans;
mod idempotency;
mod ingest;
mod managed;
mod pipeline;
mod reply;
mod support;
mod user;
