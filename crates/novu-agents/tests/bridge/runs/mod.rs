//! A model's runs: what it is given, what the user sees, and how it resumes.

mod cards;
mod events;
mod messages;
pub mod model;
mod remote;
mod scenarios;
pub mod talk;
