//! Agents, conversations and skills, against the emulator and a scripted server.

mod agents;
mod conversations;
mod credentials;
mod environments;
mod managed;
#[cfg(feature = "bindings")]
mod methods;
mod paging;
mod refusals;
#[cfg(feature = "bindings")]
mod responses;
mod rig;
mod skills;
#[path = "../support/mod.rs"]
mod support;
mod tokens;
