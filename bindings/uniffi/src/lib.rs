//! The native library under the Swift and Kotlin packages. Users see nothing that it exports.
//!
//! Every export that runs the core returns a `Result`, because only then does Swift get a panic as an error.

mod arguments;
#[cfg(feature = "server")]
mod bridge;
mod chat;
mod client;
#[cfg(feature = "server")]
mod delivery;
mod error;
mod files;
mod invalid_json;
#[cfg(feature = "server")]
mod invocation;
#[cfg(feature = "server")]
mod link;
mod logs;
#[cfg(feature = "server")]
mod manage;
#[cfg(feature = "server")]
mod runs;
mod stream;
mod task;
#[cfg(feature = "server")]
mod testing;
mod token;
mod turn;

#[rustfmt::skip]
mod generated {
    pub mod argument;
    #[cfg(feature = "server")]
    mod management;
    #[cfg(feature = "server")]
    mod members;
}

uniffi::setup_scaffolding!();
