//! The built command, run as a user would.

mod chat;
mod demo;
mod dev;
mod dev_ag_ui;
mod doctor;
mod emulate;
mod manage;
mod model;
mod new;
mod openai_example;
mod reply;
mod schema;
mod serve;
mod store;
mod support;
mod usage;
mod validate;
