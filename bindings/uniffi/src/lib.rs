//! The native library under the Swift and Kotlin packages. Users see nothing that it exports.
//!
//! Every export that runs the core returns a `Result`, because only then does Swift get a panic as an error.

mod client;
mod error;
mod files;
mod obstacle;
mod task;

uniffi::setup_scaffolding!();
