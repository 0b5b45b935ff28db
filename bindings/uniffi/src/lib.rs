//! The native library under the Swift and Kotlin packages. Users see nothing that it exports.
//!
//! Every export that runs the core returns a `Result`, because only then does Swift get a panic as an error.

#[cfg(feature = "server")]
mod bridge;
mod chat;
mod client;
mod error;
mod files;
#[cfg(feature = "server")]
mod handler;
mod logs;
#[cfg(feature = "server")]
mod manage;
mod obstacle;
mod reader;
mod stream;
mod task;
mod token;
mod turn;
mod verb;

uniffi::setup_scaffolding!();
