//! Agents, conversations and skills, against the emulator and a scripted server.

mod agents;
mod conversations;
mod credentials;
mod environments;
mod managed;
mod methods;
mod paging;
mod refusals;
mod responses;
mod rig;
mod skills;
#[path = "../support/mod.rs"]
mod support;
mod tokens;
