//! The client, against a scripted server and the emulator.

mod blocking;
mod connections;
mod errors;
mod example;
mod never_twice;
mod options;
mod raw;
mod release_3_19;
mod requests;
mod resend;
mod responses;
#[path = "../support/mod.rs"]
mod support;
mod tls;
