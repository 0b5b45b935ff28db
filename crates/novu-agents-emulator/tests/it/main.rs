//! The emulator, driven over HTTP as a client would.

mod agents;
mod approvals;
mod bridge;
mod channels;
mod chat;
mod conformance;
mod control;
mod conversations;
mod deliveries;
mod environments;
mod faults;
mod history;
mod humans;
mod idempotency;
mod ingest;
mod managed;
mod pipeline;
mod release;
mod reply;
mod stalls;
mod support;
mod user;
