//! The built command, run as a user would.

mod chat;
mod demo;
mod dev;
mod doctor;
mod emulate;
mod manage;
mod reply;
mod store;
mod support;
mod usage;
mod validate;
