//! The built command, run as a user would.

mod demo;
mod emulate;
mod reply;
mod support;
mod usage;
mod validate;
