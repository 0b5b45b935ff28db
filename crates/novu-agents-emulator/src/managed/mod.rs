//! Managed agents. The emulator runs no model: each plays the scripts that a test gives it.

pub(crate) mod catalog;
mod play;

pub(crate) use play::{play, queue_script};
